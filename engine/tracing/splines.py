"""Cubic tangential trace splines (CTTS), and the connections made along them: Han et al., section II-D."""

import math

import numpy as np

from engine.arrays import Bytes, Floats, Indices, Ints
from engine.kernels import kernel, subkernel
from engine.tracing.records import Records
from engine.tracing.seeds import gray_at

SPACING = 2.0
"""Pixels between the samples of a centerline."""
LEAST_SPREAD = 40.0
"""Eq. 8 divides by half the difference of its ends' gray levels, which may be zero."""


@subkernel
def _hermite(start: float, leaving: float, end: float, arriving: float, t: float) -> tuple[float, float]:
    """One coordinate of the cubic with these ends and tangents, and its derivative."""
    square = 3 * (end - start) - 2 * leaving - arriving
    cube = leaving + arriving - 2 * (end - start)
    return start + t * (leaving + t * (square + t * cube)), leaving + t * (2 * square + 3 * t * cube)


@subkernel
def connection(image: Bytes, x: float, y: float, dx: float, dy: float, to_x: float, to_y: float) -> float:
    """Eq. 8: how well the spline that leaves (x, y) along (dx, dy) keeps to the gray level of its ends."""
    first, last = gray_at(image, x, y), gray_at(image, to_x, to_y)
    middle, spread = (first + last) / 2, max(abs(first - last) / 2, LEAST_SPREAD)
    length = math.sqrt((to_x - x) ** 2 + (to_y - y) ** 2)
    samples = int(length) + 1
    total = 0.0
    for i in range(samples):
        u, _ = _hermite(x, dx * length, to_x, to_x - x, (i + 0.5) / samples)
        v, _ = _hermite(y, dy * length, to_y, to_y - y, (i + 0.5) / samples)
        total += math.exp(-((gray_at(image, u, v) - middle) ** 2) / (2 * spread**2))
    return total / samples


@subkernel
def distance(points: Records, i: int, j: int) -> float:
    return math.sqrt((points[i].x - points[j].x) ** 2 + (points[i].y - points[j].y) ** 2)


@subkernel
def heading(points: Records, source: int, target: int) -> tuple[float, float]:
    length = max(distance(points, source, target), 1e-6)
    return (points[target].x - points[source].x) / length, (points[target].y - points[source].y) / length


@kernel
def sample_splines(
    image: Bytes, points: Records, bounds: Indices
) -> tuple[Floats, Floats, Floats, Floats, Ints]:
    """Points, directions, widths, strengths and starts of the splines through the control points."""
    room = len(bounds)
    for i in range(1, len(points)):
        room += 1 + int(distance(points, i - 1, i) / SPACING)
    places, starts = np.empty((room, 2), np.float32), np.zeros(len(bounds), np.int32)
    directions, widths = np.empty(room, np.float32), np.empty(room, np.float32)
    strengths = np.empty(room, np.float32)
    count = 0
    for vessel in range(len(bounds) - 1):
        first, last = bounds[vessel], bounds[vessel + 1] - 1
        for i in range(first, last):
            length = distance(points, i, i + 1)
            out_x, out_y = heading(points, max(first, i - 1), i + 1)
            in_x, in_y = heading(points, i, min(last, i + 2))
            steps = max(1, int(length / SPACING + 0.5))
            for step in range(steps + (i == last - 1)):
                t = step / steps
                x, dx = _hermite(points[i].x, out_x * length, points[i + 1].x, in_x * length, t)
                y, dy = _hermite(points[i].y, out_y * length, points[i + 1].y, in_y * length, t)
                places[count, 0], places[count, 1] = x, y
                directions[count] = math.atan2(dy, dx) % math.pi
                widths[count] = points[i].width * (1 - t) + points[i + 1].width * t
                strengths[count] = 1 - gray_at(image, x, y) / 255
                count += 1
        starts[vessel + 1] = count
    return places[:count], directions[:count], widths[:count], strengths[:count], starts
