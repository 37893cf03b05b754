"""Which vessel covers each pixel, so that none is traced twice: Han et al.'s stopping rule 4."""

import math

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bytes
from engine.kernels import subkernel
from engine.tracing.records import NOBODY, Records
from engine.tracing.splines import distance

Owners = NDArray[np.uint16]
CLEARANCE = 0.7
"""Pixels beyond its edge that a vessel claims."""


@subkernel
def owner_at(owners: Owners | Bytes, x: float, y: float) -> int:
    column, row = int(x + 0.5), int(y + 0.5)
    return (
        int(owners[row, column]) if 0 <= column < owners.shape[1] and 0 <= row < owners.shape[0] else NOBODY
    )


@subkernel
def _along(points: Records, i: int, x: float, y: float) -> tuple[float, float]:
    """The point nearest to (x, y) on the segment from point i to the next."""
    dx, dy = points[i + 1].x - points[i].x, points[i + 1].y - points[i].y
    share = ((x - points[i].x) * dx + (y - points[i].y) * dy) / (dx * dx + dy * dy + 1e-9)
    share = max(0.0, min(1.0, share))
    return points[i].x + share * dx, points[i].y + share * dy


@subkernel
def repaint(owners: Owners, points: Records, i: int, old: int, new: int) -> None:
    """Hand the pixels under the segment from point i to the next from one owner to another."""
    a, b = points[i], points[i + 1]
    steep = abs(b.y - a.y) > abs(b.x - a.x)
    start, end, level, rise = (a.y, b.y, a.x, b.x - a.x) if steep else (a.x, b.x, a.y, b.y - a.y)
    long_side, short_side = (
        (owners.shape[0], owners.shape[1]) if steep else (owners.shape[1], owners.shape[0])
    )
    slope = rise / (end - start) if end != start else 0.0
    reach = ((a.width + b.width) / 4 + CLEARANCE) * math.sqrt(1 + slope * slope)
    for along in range(max(0, int(min(start, end))), min(long_side, int(max(start, end)) + 2)):
        middle = level + slope * (along - start)
        for across in range(max(0, int(middle - reach) + 1), min(short_side, int(middle + reach) + 1)):
            row, column = (
                (np.uint32(along), np.uint32(across)) if steep else (np.uint32(across), np.uint32(along))
            )
            owners[row, column] = new if owners[row, column] == old else owners[row, column]


@subkernel
def first_other_owner(owners: Owners, vessel: int, x: float, y: float, to_x: float, to_y: float) -> int:
    """The first other vessel on the straight way from (x, y) to (to_x, to_y)."""
    steps = int(max(abs(to_x - x), abs(to_y - y))) + 1
    for step in range(1, steps + 1):
        owner = owner_at(owners, x + (to_x - x) * step / steps, y + (to_y - y) * step / steps)
        if owner != NOBODY and owner != vessel:
            return owner
    return NOBODY


@subkernel
def narrowest(points: Records, first: int, end: int) -> float:
    """A vessel's own width along a stretch: where others join it, it only looks wider."""
    width = np.inf
    for i in range(first, end):
        width = min(width, points[i].width)
    return width


@subkernel
def meeting_point(points: Records, first: int, end: int, x: float, y: float) -> tuple[float, float, float]:
    """The point nearest to (x, y) on the vessel of points[first:end], and that vessel's width there.

    The width is zero at either end of the vessel, where a connection continues it and makes no branch.
    """
    least, best_x, best_y, nearest = np.inf, x, y, first
    for i in range(first, end - 1):
        u, v = _along(points, i, x, y)
        gap = (u - x) ** 2 + (v - y) ** 2
        if gap < least:
            least, best_x, best_y, nearest = gap, u, v, i
    width = narrowest(points, max(first, nearest - 2), min(end, nearest + 4))
    for tip in (first, end - 1):
        if points[tip].window > 0 and abs(points[tip].x - best_x) + abs(points[tip].y - best_y) < 1.5:
            width = 0.0
    return best_x, best_y, width


@subkernel
def vessel_length(points: Records, first: int, end: int) -> float:
    length = 0.0
    for i in range(first + 1, end):
        length += distance(points, i - 1, i)
    return length
