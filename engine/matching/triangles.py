"""Proposes alignments from triangles of ranked branches, taken without their order.

A triangle is known by Han et al.'s features 3 and 4, freed of size: the ratio of the two distances from its apex,
and the inner product there over the square of the first.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bytes, Floats
from engine.kernels import kernel, subkernel
from engine.matching.proposals import LARGEST_SCALE, LARGEST_TURN, SMALLEST_SCALE, Proposals, offer, squared
from engine.matching.samples import SIZE

APEXES, NEIGHBORS = 48, 5
NEAREST_NEIGHBOR = 18
"""Pixels. A shorter side says too little about turn and scale."""
SHAPES = 14
"""Bins for each of the two features."""
BUCKET = 16
CELL = 4
"""Pixels for each cell of the map of branch points."""

TRIANGLE = np.dtype([("apex", "c16"), ("side", "c16"), ("inner", "f8"), ("outer", "f8")])
"""`side` leads from the apex to the farther corner. `inner` and `outer` are the inner and outer products of the
two sides over that one's square, which together give the ratio of the distances and the triangle's handedness."""
Triangles = NDArray[Any]
Buckets = NDArray[np.int16]


@kernel
def triangles_of(branches: Floats) -> Triangles:
    """Each of the highest ranked branches, with every two of its nearest neighbors among them."""
    count = min(len(branches), APEXES)
    triangles = np.empty(count * NEIGHBORS * (NEIGHBORS - 1) // 2, TRIANGLE)
    sides = np.empty(NEIGHBORS + 1, np.complex128)
    made = 0
    for i in range(count):
        apex, found = complex(branches[i, 0], branches[i, 1]), 0
        for j in range(count):
            side, at = complex(branches[j, 0], branches[j, 1]) - apex, found
            if squared(side) >= NEAREST_NEIGHBOR**2:
                while at and squared(sides[at - 1]) > squared(side):
                    sides[at], at = sides[at - 1], at - 1
                sides[at], found = side, min(found + 1, NEIGHBORS)
        for far in range(found):
            for near in range(far):
                products = sides[near] * sides[far].conjugate() * (1 / squared(sides[far]))
                triangle = triangles[made]
                triangle.apex, triangle.side = apex, sides[far]
                triangle.inner, triangle.outer = products.real, products.imag
                made += 1
    return triangles[:made]


@subkernel
def _shape_bin(product: float) -> int:
    return max(0, min(SHAPES - 1, int((product + 1) * SHAPES / 2)))


@kernel
def index_triangles(triangles: Triangles, branches: Floats) -> tuple[Buckets, Bytes]:
    """The triangles near each shape (a count, then their numbers), and a map of the cells near a branch point."""
    buckets = np.zeros((SHAPES, SHAPES, BUCKET), np.int16)
    for i in range(len(triangles)):
        inner, outer, slack = triangles[i].inner, triangles[i].outer, 1 / SHAPES
        for row in range(_shape_bin(inner - slack), _shape_bin(inner + slack) + 1):
            for column in range(_shape_bin(outer - slack), _shape_bin(outer + slack) + 1):
                if buckets[row, column, 0] < BUCKET - 1:
                    buckets[row, column, 0] += 1
                    buckets[row, column, buckets[row, column, 0]] = i
    near = np.zeros((SIZE // CELL, SIZE // CELL), np.uint8)
    for i in range(len(branches)):
        column, row = int(branches[i, 0] / CELL), int(branches[i, 1] / CELL)
        for v in range(max(0, row - 1), min(len(near), row + 2)):
            for u in range(max(0, column - 1), min(len(near), column + 2)):
                near[v, u] = 1
    return buckets, near


@subkernel
def _branches_met(near: Bytes, branches: Floats, anchor: complex, target: complex, factor: complex) -> int:
    met = 0
    for i in range(min(len(branches), APEXES)):
        moved = target + factor * (complex(branches[i, 0], branches[i, 1]) - anchor)
        if 0 <= moved.real < SIZE and 0 <= moved.imag < SIZE:
            met += near[int(moved.imag / CELL), int(moved.real / CELL)]
    return met


@kernel
def propose_by_triangles(
    known: Triangles,
    buckets: Buckets,
    near: Bytes,
    triangles: Triangles,
    branches: Floats,
    proposals: Proposals,
) -> None:
    """Lay each of the reference's `triangles` on the probe's `known` ones of its shape, and count who else meets."""
    for i in range(len(triangles)):
        ours = triangles[i]
        row, column = _shape_bin(ours.inner), _shape_bin(ours.outer)
        inverse = ours.side.conjugate() * (1 / squared(ours.side))
        for entry in range(buckets[row, column, 0]):
            theirs = known[buckets[row, column, entry + 1]]
            factor = theirs.side * inverse
            if (
                abs(factor.imag) < math.tan(LARGEST_TURN) * factor.real
                and SMALLEST_SCALE**2 < squared(factor) < LARGEST_SCALE**2
                and abs(ours.inner - theirs.inner) + abs(ours.outer - theirs.outer) < 2 / SHAPES
            ):
                met = _branches_met(near, branches, ours.apex, theirs.apex, factor)
                offer(proposals, met - 2.0, ours.apex, theirs.apex, factor)
