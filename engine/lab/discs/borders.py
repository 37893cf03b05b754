"""How far one border lies from another (sections 2.2.1 and 3.3)."""

import numpy as np

from engine.arrays import Floats
from engine.kernels import kernel


def two_way_error(border: Floats, truth: Floats) -> float:
    """The mean distance from each border to the other."""
    return float(distances_to(border, truth).mean() + distances_to(truth, border).mean()) / 2


@kernel
def distances_to(points: Floats, border: Floats) -> Floats:
    """From each point to the nearest side of a closed polygon."""
    distances = np.empty(len(points), np.float32)
    for i in range(len(points)):
        least = np.inf
        for j in range(len(border)):
            x, y = points[i, 0] - border[j, 0], points[i, 1] - border[j, 1]
            dx, dy = border[j - 1, 0] - border[j, 0], border[j - 1, 1] - border[j, 1]
            along = min(1.0, max(0.0, (x * dx + y * dy) / (dx * dx + dy * dy + 1e-12)))
            least = min(least, (x - along * dx) ** 2 + (y - along * dy) ** 2)
        distances[i] = np.sqrt(least)
    return distances
