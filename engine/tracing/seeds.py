"""Where tracing starts: Han et al., section II-A."""

import numpy as np

from engine.arrays import Bytes, Ints
from engine.kernels import kernel, subkernel

GRID = 10
"""Pixels between grid lines, and the length of the pieces in which each line is searched."""
ALPHA, BETA = 112, 5
"""A seed is darker than ALPHA, on a piece of line whose variance is above BETA."""
WIDEST = 24
"""No vessel is wider, in pixels."""


def grid_seeds(image: Bytes) -> Ints:
    """(n, 2) seeds (x, y), the darkest first."""
    seeds = np.vstack([_darkest_on_rows(image[::GRID]), _darkest_on_rows(image.T[::GRID])[:, ::-1]])
    return seeds[np.argsort(image[seeds[:, 1], seeds[:, 0]], kind="stable")]


@kernel
def _darkest_on_rows(lines: Bytes) -> Ints:
    count, length = lines.shape
    seeds = np.empty((count * (length // GRID), 2), np.int32)
    found = 0
    for line in range(count):
        for start in range(0, length - GRID + 1, GRID):
            darkest, total, squares = 256 * GRID, 0, 0  # a gray level and its place, as one number
            for x in range(GRID):
                gray = int(np.int64(lines[line, np.uint64(start + x)]))
                darkest, total, squares = min(darkest, gray * GRID + x), total + gray, squares + gray * gray
            if darkest < ALPHA * GRID and squares / GRID - (total / GRID) ** 2 > BETA:
                seeds[found, 0], seeds[found, 1] = start + darkest % GRID, line * GRID
                found += 1
    return seeds[:found]


@subkernel
def gray_at(image: Bytes, x: float, y: float) -> float:
    """Bilinear. Outside the image there is only background."""
    if not (0 <= x < image.shape[1] - 1 and 0 <= y < image.shape[0] - 1):
        return 255.0
    column, row = int(x), int(y)
    right, down = x - column, y - row
    upper = image[row, column] * (1 - right) + image[row, column + 1] * right
    lower = image[row + 1, column] * (1 - right) + image[row + 1, column + 1] * right
    return float(upper * (1 - down) + lower * down)


@subkernel
def _to_boundary(image: Bytes, x: float, y: float, dx: float, dy: float, level: float) -> float:
    """Eq. 2: how far along (dx, dy) the gray level first rises above `level`."""
    previous = gray_at(image, x, y)
    for step in range(1, WIDEST):
        gray = gray_at(image, x + step * dx, y + step * dy)
        if gray > level:
            return step - min(1.0, (gray - level) / max(gray - previous, 1e-3))
        previous = gray
    return float(WIDEST)


@subkernel
def span_across(image: Bytes, x: float, y: float, dx: float, dy: float) -> tuple[float, float]:
    """The shift along (dx, dy) to the middle of the fiber (Eq. 4), and its extent that way at half depth."""
    darkest = min(gray_at(image, x, y), gray_at(image, x + dx / 2, y + dy / 2))
    level = (min(darkest, gray_at(image, x - dx / 2, y - dy / 2)) + 255) / 2
    ahead, behind = _to_boundary(image, x, y, dx, dy, level), _to_boundary(image, x, y, -dx, -dy, level)
    return (ahead - behind) / 2, ahead + behind


@subkernel
def center_seed(image: Bytes, x: float, y: float) -> tuple[float, float, float]:
    """Eqs. 1 to 4: move a seed to the medial axis along the shorter of its two spans. Returns x, y, width."""
    right, wide = span_across(image, x, y, 1.0, 0.0)
    down, tall = span_across(image, x, y, 0.0, 1.0)
    return (x + right, y, wide) if wide <= tall else (x, y + down, tall)
