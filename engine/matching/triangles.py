"""Proposes alignments from triangles of ranked branches, taken without their order.

A triangle is known by Han et al.'s features 3 and 4, freed of size: the ratio of the two distances from
its apex, and the inner product there over the square of the first.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bytes, Floats
from engine.kernels import kernel, subkernel
from engine.matching.maps import VOTER, Voters, enlist, place_voters
from engine.matching.proposals import Proposals, Turns, is_plausible, offer, samples_between, squared
from engine.matching.samples import Samples

NEIGHBORS = 5
"""Of each branch. With five, some triangle survives when two or three of them are missed."""
NEAREST_NEIGHBOR = 18
"""Pixels. A shorter side says too little about turn and scale."""
SHAPES = 14
"""Bins for each of the two features."""
BUCKET = 64
"""Triangles kept of one shape. A shape that is commoner says little, and costs most."""
WITNESSES, WITNESS_REACH, WITNESS_POOL = 24, 85, 400
"""A match of triangles is tested on this many centerline samples, within this many pixels of the apex,
which are drawn from the first so many of the template."""
BY_CHANCE = 0.7
"""The level, of 3, that a witness must find on average before a match of triangles has any merit."""

TRIANGLE = np.dtype([("apex", "c16"), ("side", "c16"), ("inner", "f8"), ("outer", "f8")])
"""`side` leads from the apex to the farther corner. `inner` and `outer` are the inner and outer products
of the two sides over that one's square, which together give the ratio of the distances and the triangle's
handedness."""
Triangles = NDArray[Any]
Buckets = NDArray[np.int16]


@kernel
def triangles_of(branches: Floats) -> Triangles:
    """Each branch, with every two of its nearest neighbors."""
    count = len(branches)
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
def index_triangles(triangles: Triangles) -> Buckets:
    """For each shape, a count and then the numbers of the triangles near it."""
    buckets = np.zeros((SHAPES, SHAPES, BUCKET), np.int16)
    for i in range(len(triangles)):
        inner, outer, slack = triangles[i].inner, triangles[i].outer, 1 / SHAPES
        for row in range(_shape_bin(inner - slack), _shape_bin(inner + slack) + 1):
            for column in range(_shape_bin(outer - slack), _shape_bin(outer + slack) + 1):
                if buckets[row, column, 0] < BUCKET - 1:
                    buckets[row, column, 0] += 1
                    buckets[row, column, buckets[row, column, 0]] = i
    return buckets


@subkernel
def _support(coarse: Bytes, witnesses: Voters, count: int, target: complex, factor: complex) -> int:
    place_voters(witnesses, WITNESSES, target, factor, 1)
    support = 0
    for i in range(count):
        support += coarse[witnesses.cell[i]] & 3
    return support


@kernel
def propose_by_triangles(
    known: Triangles,
    buckets: Buckets,
    coarse: Bytes,
    triangles: Triangles,
    samples: Samples,
    turns: Turns,
    proposals: Proposals,
) -> None:
    """Lay the moving `triangles` on the `known` ones of like shape, and test the vessels nearby."""
    chosen, witnesses, count, least = np.empty(WITNESSES, np.uint32), np.zeros(1, VOTER), 0, 0.0
    fitting = np.empty(BUCKET, np.uint16)
    for i in range(len(triangles)):
        ours = triangles[i]
        if i == 0 or ours.apex != triangles[i - 1].apex:
            count = samples_between(samples[:WITNESS_POOL], ours.apex, 10.0, float(WITNESS_REACH), chosen)
            enlist(chosen[:count], ours.apex, witnesses[0])
        row, column = _shape_bin(ours.inner), _shape_bin(ours.outer)
        inverse = ours.side.conjugate() * (1 / squared(ours.side))
        bucket, found = buckets[row, column], np.uint64(0)
        for entry in range(bucket[0]):
            theirs, fitting[found] = known[np.uint16(bucket[entry + 1])], bucket[entry + 1]
            alike = abs(ours.inner - theirs.inner) + abs(ours.outer - theirs.outer) < 2 / SHAPES
            found += np.uint64(alike & is_plausible(theirs.side * inverse, turns))
        for entry in range(np.int64(found)):
            theirs = known[fitting[entry]]
            factor = theirs.side * inverse
            support = _support(coarse, witnesses[0], count, theirs.apex, factor) - BY_CHANCE * count
            merit = support * math.sqrt(math.sqrt(min(1.0, squared(factor)))) if support > least else 0.0
            if merit > least:
                least = offer(proposals, merit, ours.apex, theirs.apex, factor)
