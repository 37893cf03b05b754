"""Finds traces that keep to one straight line or one circle, more exactly and for longer than vessels do.

A curve is the set of points where a(u² + v²) + bu + c = v, with u and v measured along and across a stretch
of trace. That form holds circles, and straight lines as a = 0.
"""

import math

import numpy as np

from engine.arrays import Doubles, Floats, Ints, Mask
from engine.kernels import kernel, subkernel
from engine.kernels.lanes import LANES, load_word

STRETCH, SMOOTH = 20, 0.25
"""Traced points, about 40 pixels of them, that suggest a curve if they stray less than this from it."""
GROWTH = ((60.0, 1.2), (120.0, 1.2), (240.0, 1.2), (800.0, 1.0), (800.0, 0.8))
"""For each step in following a curve: the reach from its stretch, and how far across it a point may lie."""
ALONG = 0.2
"""The sine of the largest angle between a point's direction and the curve's."""


Frame = tuple[np.float32, np.float32, np.float32, np.float32]
"""The x and y of a stretch's middle, and of the unit vector along it."""


@subkernel
def _in_frame(x: np.float32, y: np.float32, frame: Frame) -> tuple[np.float32, np.float32]:
    return x * frame[2] + y * frame[3], y * frame[2] - x * frame[3]


@subkernel
def _select(
    lines: Floats, first: int, frame: Frame, curve: Doubles, reach: float, slack: float, on_it: Mask
) -> None:
    """Which points, from `first` on, lie along the curve. In single precision, which is twice as fast."""
    a, b, c = np.float32(curve[0]), np.float32(curve[1]), np.float32(curve[2])
    farthest, widest, steepest = np.float32(reach * reach), np.float32(slack * slack), np.float32(ALONG**2)
    for i in range(len(on_it)):
        at = np.uint64(first + i)
        u, v = _in_frame(lines[0, at] - frame[0], lines[1, at] - frame[1], frame)
        way_u, way_v = _in_frame(lines[2, at], lines[3, at], frame)
        z, across_u, across_v = u * u + v * v, (a + a) * u + b, (a + a) * v - np.float32(1)
        off, slope = a * z + b * u + c - v, across_u * across_u + across_v * across_v
        slant = across_u * way_u + across_v * way_v
        on_it[i] = (z < farthest) & (off * off < widest * slope) & (slant * slant < steepest * slope)


@subkernel
def _fit(
    lines: Floats, first: int, frame: Frame, curve: Doubles, reach: float, slack: float, on_it: Mask
) -> tuple[int, float]:
    """Refit a curve to the points near it. Returns their count, and how far they strayed."""
    _select(lines, first, frame, curve, reach, slack, on_it)
    a, b, c = curve[0], curve[1], curve[2]
    n = sz = su = sv = szz = szu = suu = szv = suv = strays = 0.0
    for run in range(0, len(on_it), LANES):
        if run + LANES <= len(on_it) and not load_word(on_it, run):
            continue
        for i in range(run, min(run + LANES, len(on_it))):
            if on_it[i]:
                along, aside = _in_frame(
                    lines[0, first + i] - frame[0], lines[1, first + i] - frame[1], frame
                )
                u, v = np.float64(along), np.float64(aside)
                z = u * u + v * v
                off, slope = a * z + b * u + c - v, (2 * a * u + b) ** 2 + (2 * a * v - 1) ** 2
                n, sz, su, sv, strays = n + 1, sz + z, su + u, sv + v, strays + off * off / slope
                szz, szu, suu, szv, suv = szz + z * z, szu + z * u, suu + u * u, szv + z * v, suv + u * v
    if n < 3:
        return 0, np.inf
    szz, szu, suu, szv, suv = (
        szz - sz * sz / n,
        szu - sz * su / n,
        suu - su * su / n,
        szv - sz * sv / n,
        suv - su * sv / n,
    )
    determinant = szz * suu - szu * szu
    curve[0], curve[1] = (szv * suu - suv * szu) / determinant, (suv * szz - szv * szu) / determinant
    curve[2] = (sv - curve[0] * sz - curve[1] * su) / n
    return int(n), math.sqrt(strays / n)


@kernel
def drawn_points(lines: Floats, starts: Ints, fewest: int, exact: float) -> Mask:
    """Which points lie on a curve with `fewest` of them, to `exact` pixels.

    The rows of `lines` are the points' x and y, and those of their directions' unit vectors.
    """
    drawn, on_it, curve = np.zeros(lines.shape[1], np.bool_), np.empty(lines.shape[1], np.bool_), np.empty(3)
    for vessel in range(len(starts) - 1):
        for first in range(starts[vessel], starts[vessel + 1] - STRETCH + 1, STRETCH):
            last, middle = first + STRETCH - 1, first + STRETCH // 2
            right, down = lines[0, last] - lines[0, first], lines[1, last] - lines[1, first]
            chord = np.sqrt(right * right + down * down)
            frame = lines[0, middle], lines[1, middle], right / chord, down / chord
            _, sag = _in_frame(lines[0, first] - frame[0], lines[1, first] - frame[1], frame)
            curve[0], curve[1], curve[2] = 4 * sag / chord**2, 0.0, 0.0
            _fit(lines, first, frame, curve, np.inf, 2.0, on_it[:STRETCH])
            count, strays = _fit(lines, first, frame, curve, np.inf, 1.0, on_it[:STRETCH])
            if drawn[middle] or count < STRETCH - 2 or strays > SMOOTH:
                continue
            for reach, slack in GROWTH:
                count, strays = _fit(lines, 0, frame, curve, reach, slack, on_it)
                if count < min(reach / 3, fewest):
                    break
            if count >= fewest and strays < exact:
                _select(lines, 0, frame, curve, np.inf, 1.5, on_it)
                for i in range(len(drawn)):
                    drawn[i] |= on_it[i]
    return drawn
