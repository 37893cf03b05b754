"""Fits a circle to the rim of the camera's field. A fit is (x, y, radius, count of the points on it)."""

import math

import numpy as np

from engine.arrays import Bytes, Doubles
from engine.kernels import kernel, subkernel

RAYS = 120
TRIALS = 48


@subkernel
def _fit_circle(points: Doubles, x: float, y: float, radius: float, reach: float) -> tuple[float, ...]:
    """The least-squares circle through the points within `reach` of a circle, and how many those are."""
    n = sx = sy = sxx = sxy = syy = sz = sxz = syz = 0.0
    for i in range(len(points)):
        u, v = points[i, 0] - x, points[i, 1] - y
        z = u * u + v * v
        if abs(math.sqrt(z) - radius) <= reach:
            n, sx, sy, sz = n + 1, sx + u, sy + v, sz + z
            sxx, sxy, syy, sxz, syz = sxx + u * u, sxy + u * v, syy + v * v, sxz + u * z, syz + v * z
    if n < 3:
        return x, y, radius, 0.0
    sxx, sxy, syy = sxx - sx * sx / n, sxy - sx * sy / n, syy - sy * sy / n
    sxz, syz = sxz - sx * sz / n, syz - sy * sz / n
    determinant = 2 * (sxx * syy - sxy * sxy)
    if determinant < 1e-6:
        return x, y, radius, 0.0
    u, v = (sxz * syy - syz * sxy) / determinant, (syz * sxx - sxz * sxy) / determinant
    return x + u, y + v, math.sqrt(max(0.0, (sz - 2 * (u * sx + v * sy)) / n + u * u + v * v)), n


@kernel
def consensus_circle(outline: Doubles, reach: float) -> tuple[float, ...]:
    """The circle that most points of an ordered outline lie on, whatever notches and shadows do."""
    best: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0)
    triple = np.empty((3, 2))
    for trial in range(TRIALS if len(outline) >= 3 else 0):
        gap = len(outline) // (3 + 2 * (trial % 4))
        for corner in range(3):
            at = (trial * len(outline) // TRIALS + corner * gap) % len(outline)
            triple[corner, 0], triple[corner, 1] = outline[at, 0], outline[at, 1]
        x, y, radius, _ = _fit_circle(triple, 0.0, 0.0, 0.0, np.inf)
        circle = _fit_circle(outline, x, y, radius, reach)
        if circle[3] > best[3]:
            best = circle
    return _fit_circle(outline, best[0], best[1], best[2], reach)


@subkernel
def _brightness(pixels: Bytes, x: float, y: float) -> float:
    column, row = int(x), int(y)
    total = 0.0
    for down in range(2):
        for right in range(2):
            share = abs(1 - down - (y - row)) * abs(1 - right - (x - column))
            for channel in range(3):
                total += share * pixels[row + down, column + right, channel]
    return total


@kernel
def steepest_edges(pixels: Bytes, x: float, y: float, radius: float, reach: int) -> Doubles:
    """On each ray that has one, the steepest edge within `reach` of a circle, to a fraction of a pixel."""
    edges, found = np.empty((RAYS, 2)), 0
    slopes = np.empty(2 * reach + 1)
    height, width, _ = pixels.shape
    for ray in range(RAYS):
        dx, dy = math.cos(2 * math.pi * ray / RAYS), math.sin(2 * math.pi * ray / RAYS)
        steepest, previous = 0, -1.0
        for i in range(2 * reach + 1):
            u, v = x + (radius - reach + i) * dx, y + (radius - reach + i) * dy
            level = _brightness(pixels, u, v) if 0 <= u < width - 1 and 0 <= v < height - 1 else -1.0
            slopes[i] = abs(level - previous) if min(level, previous) >= 0 else 0.0
            steepest = i if slopes[i] > slopes[steepest] else steepest
            previous = level
        if 0 < steepest < 2 * reach and slopes[steepest] >= 3:
            before, peak, after = slopes[steepest - 1], slopes[steepest], slopes[steepest + 1]
            distance = radius - reach + steepest - 0.5 + (after - before) / (before + peak + after)
            edges[found, 0], edges[found, 1] = x + distance * dx, y + distance * dy
            found += 1
    return edges[:found]
