"""Finds traces that keep to one straight line or one circle, more exactly and for longer than vessels do.

A curve is the set of points where a(u² + v²) + bu + c = v, with u and v measured along and across a stretch
of trace. That form holds circles, and straight lines as a = 0.
"""

import math

import numpy as np

from engine.arrays import Doubles, Floats, Ints, Mask
from engine.kernels import kernel, subkernel

STRETCH, SMOOTH = 20, 0.25
"""Traced points, about 40 pixels of them, that suggest a curve if they stray less than this from it."""
GROWTH = ((60.0, 1.2), (120.0, 1.2), (240.0, 1.2), (800.0, 1.0), (800.0, 0.8))
"""For each step in following a curve: the reach from its stretch, and how far across it a point may lie."""
ALONG = 0.2
"""The sine of the largest angle between a point's direction and the curve's."""


@subkernel
def _fit(
    places: Doubles, ways: Doubles, curve: Doubles, reach: float, slack: float, on_it: Mask
) -> tuple[int, float]:
    """Refit a curve to the points near it. Returns their count, and how far they strayed."""
    a, b, c = curve[0], curve[1], curve[2]
    n = sz = su = sv = szz = szu = suu = szv = suv = strays = 0.0
    for i in range(len(places)):
        u, v = places[i, 0], places[i, 1]
        z, across_u, across_v = u * u + v * v, 2 * a * u + b, 2 * a * v - 1
        off, slope = a * z + b * u + c - v, across_u * across_u + across_v * across_v
        slant = across_u * ways[i, 0] + across_v * ways[i, 1]
        on_it[i] = (
            (z < reach * reach) & (off * off < slack * slack * slope) & (slant * slant < ALONG**2 * slope)
        )
        if on_it[i]:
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


@subkernel
def _in_frame(points: Floats, x: float, y: float, dx: float, dy: float, framed: Doubles) -> None:
    for i in range(len(points)):
        right, down = points[i, 0] - x, points[i, 1] - y
        framed[i, 0], framed[i, 1] = right * dx + down * dy, down * dx - right * dy


@kernel
def drawn_points(points: Floats, ways: Floats, starts: Ints, fewest: int, exact: float) -> Mask:
    """Which points lie on a curve with `fewest` of them, to `exact` pixels. `ways` are unit vectors."""
    drawn, on_it = np.zeros(len(points), np.bool_), np.empty(len(points), np.bool_)
    places, turned, curve = np.empty((len(points), 2)), np.empty((len(points), 2)), np.empty(3)
    for vessel in range(len(starts) - 1):
        for first in range(starts[vessel], starts[vessel + 1] - STRETCH + 1, STRETCH):
            end, middle = first + STRETCH, first + STRETCH // 2
            x, y = float(points[middle, 0]), float(points[middle, 1])
            chord = complex(points[end - 1, 0] - points[first, 0], points[end - 1, 1] - points[first, 1])
            dx, dy = chord.real / abs(chord), chord.imag / abs(chord)
            _in_frame(points[first:end], x, y, dx, dy, places)
            _in_frame(ways[first:end], 0.0, 0.0, dx, dy, turned)
            curve[0], curve[1], curve[2] = (
                (places[0, 1] + places[STRETCH - 1, 1]) / abs(chord) ** 2 * 2,
                0.0,
                0.0,
            )
            _fit(places[:STRETCH], turned, curve, np.inf, 2.0, on_it)
            count, strays = _fit(places[:STRETCH], turned, curve, np.inf, 1.0, on_it)
            if drawn[middle] or count < STRETCH - 2 or strays > SMOOTH:
                continue
            _in_frame(points, x, y, dx, dy, places)
            _in_frame(ways, 0.0, 0.0, dx, dy, turned)
            for reach, slack in GROWTH:
                count, strays = _fit(places, turned, curve, reach, slack, on_it)
                if count < min(reach / 3, fewest):
                    break
            if count >= fewest and strays < exact:
                _fit(places, turned, curve, np.inf, 1.5, on_it)
                for i in range(len(points)):
                    drawn[i] |= on_it[i]
    return drawn
