"""Fits a circle, or the oval of a squashed picture, to the rim of the camera's field."""

import math
from dataclasses import dataclass

import numpy as np

from engine.arrays import Bytes, Doubles
from engine.kernels import kernel, subkernel

RAYS = 120
"""Along which the rim is sought. A fifth of them, the least that must show, still fit a circle well."""
TRIALS = 48
"""Circles or ovals tried through a few points. Some then avoid any notch, text or shadow."""
CLEAR = 0.6
"""The support of a rim that needs no second opinion. A field cut above and below shows about this much."""
ROUND = 0.85
"""If less of an outline than this lies on a circle, an oval is tried too."""
LEAST_OVAL, OVAL_ADVANTAGE = 0.35, 1.25
"""An oval has more freedom than a circle, so it needs this support, and this many times the circle's."""
MOST_SQUASHED = 2.6
"""A picture of 21:9 pressed into a square, and a little more."""


@dataclass(frozen=True, eq=False)
class Rim:
    """In the pixels that it was fitted to."""

    x: float
    y: float
    radius: float
    """Across."""
    stretch: float
    """Its height over its width."""
    edges: Doubles
    """The (x, y) points at which it shows."""

    @property
    def support(self) -> float:
        """The share of it that shows."""
        return len(self.edges) / RAYS

    @property
    def center(self) -> Doubles:
        return np.array([self.x, self.y])

    @property
    def radii(self) -> Doubles:
        return np.array([self.radius, self.radius * self.stretch])

    def reach_of(self, points: Doubles) -> Doubles:
        """How far points lie from the center: 1 on the rim."""
        return np.asarray(np.hypot(*((points - self.center) / self.radii).T))


NO_RIM = Rim(0, 0, 1, 1, np.empty((0, 2)))


def fit_rim(pixels: Bytes, outline: Doubles, step: int) -> Rim:
    """The rim near a region's outline, whose points are good to `step` pixels."""
    low, high = outline.min(axis=0), outline.max(axis=0)
    curved = outline[((outline > low) & (outline < high)).all(axis=1)]
    if len(curved) < 16:
        return NO_RIM
    circle, on_circle = _fit_stretched(pixels, curved, low, high, step, 1.0)
    if circle.support >= (CLEAR if on_circle >= ROUND else 1 / OVAL_ADVANTAGE):
        return circle
    oval, _ = _fit_stretched(pixels, curved, low, high, step, _stretch_of(curved, 0.8 * step))
    return oval if oval.support > max(LEAST_OVAL, OVAL_ADVANTAGE * circle.support) else circle


def _fit_stretched(
    pixels: Bytes, curved: Doubles, low: Doubles, high: Doubles, step: int, stretch: float
) -> tuple[Rim, float]:
    """The rim of about this stretch, and the share of the outline that lies on it."""
    low, high = low / (1, stretch), high / (1, stretch)
    x, y, radius, agreeing = _consensus_circle(curved / (1, stretch), 0.8 * step)
    half, on_circle = max(high - low) / 2, agreeing / len(curved)
    widest = math.dist(low, high) if on_circle > 0.7 else 1.1 * half
    if not 0.9 * half < radius < widest:
        (x, y), radius = (low + high) / 2, half
    rim = refine_rim(pixels, x, y * stretch, radius, stretch, step)
    return rim if 0.85 * half < rim.radius < 1.1 * widest else NO_RIM, on_circle


def refine_rim(pixels: Bytes, x: float, y: float, radius: float, stretch: float, step: int) -> Rim:
    """The rim that the photograph's own edges show, near a guess that is good to a few steps."""
    for reach in (3 * step + 2, 4):
        edges, tolerance = _steepest_edges(pixels, x, y, radius, stretch, reach), max(0.6, radius / 300)
        stretch = 1.0 if stretch == 1 else _stretch_of(edges, tolerance)
        x, y, radius, _ = _consensus_circle(edges / (1, stretch), tolerance)
        y *= stretch
    on_rim = np.abs(np.hypot(edges[:, 0] - x, (edges[:, 1] - y) / stretch) - radius) <= tolerance
    return Rim(x, y, radius, stretch, edges[on_rim]) if radius > step else NO_RIM


def _stretch_of(outline: Doubles, reach: float) -> float:
    """Of the upright oval that most points of an ordered outline lie on: x² + ay² + bx + cy + d = 0."""
    if len(outline) < 16:
        return 1.0
    x, y = (outline - outline.mean(axis=0)).T
    terms, trials = np.column_stack([y * y, x, y, np.ones_like(x)]), np.arange(TRIALS)[:, None]
    chosen = (trials * len(x) // TRIALS + np.arange(4) * (len(x) // (4 + trials % 4))) % len(x)
    # The small diagonal keeps four points in a line from having no solution.
    ovals = np.linalg.solve(terms[chosen] + 1e-6 * np.eye(4), -np.square(x[chosen])[..., None])[..., 0]
    a, b, c, _ = ovals.T[..., None]
    near = np.abs(x * x + ovals @ terms.T) < reach * np.hypot(2 * x + b, 2 * a * y + c)
    best = near[np.argmax(near.sum(axis=1) * (a[:, 0] > 0))]
    squash = np.linalg.lstsq(terms[best], -np.square(x[best]))[0][0]
    return float(squash**-0.5) if MOST_SQUASHED**-2 < squash < MOST_SQUASHED**2 else 1.0


@subkernel
def _fit_circle(points: Doubles, x: float, y: float, radius: float, reach: float) -> tuple[float, ...]:
    """The x, y and radius of the least-squares circle through the points near a circle, and their count."""
    n = sx = sy = sxx = sxy = syy = sz = sxz = syz = 0.0
    least, most = max(radius - reach, 0.0) ** 2, (radius + reach) ** 2
    for i in range(len(points)):
        u, v = points[i, 0] - x, points[i, 1] - y
        z = u * u + v * v
        if least <= z <= most:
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
def _consensus_circle(outline: Doubles, reach: float) -> tuple[float, ...]:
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
        if best[3] == len(outline):
            break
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
def _steepest_edges(pixels: Bytes, x: float, y: float, radius: float, stretch: float, reach: int) -> Doubles:
    """On each ray that has one, the steepest edge within `reach` of a rim, to a fraction of a pixel."""
    edges, found = np.empty((RAYS, 2)), 0
    slopes = np.empty(2 * reach + 1)
    height, width, _ = pixels.shape
    for ray in range(RAYS):
        dx, dy = math.cos(2 * math.pi * ray / RAYS), stretch * math.sin(2 * math.pi * ray / RAYS)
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
