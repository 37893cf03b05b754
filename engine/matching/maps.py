"""Lookup maps of a probe's centerlines, built once for all its comparisons."""

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bytes
from engine.kernels import kernel, subkernel
from engine.matching.samples import COSINES, DIRECTIONS, SINES, SIZE, Samples, direction_of, place_of

Nearest = NDArray[np.uint32]

FINE, FINE_REACH = 2, 3
"""Pixels for each cell of the map of nearest samples, and how many cells a sample reaches."""
COARSE, BORDER, BEARINGS = 4, 16, 8
"""Pixels for each cell of the coarse map, the empty cells around it, and its directions."""
COARSE_SIDE = SIZE // COARSE + 2 * BORDER
NONE = 0

STAMP = 2 * FINE_REACH + 1
QUARTERS = 4 * FINE
"""The places that a sample can take along a cell's side."""
_ACROSS = (np.arange(STAMP) - FINE_REACH + 0.5) * FINE - np.arange(QUARTERS)[:, None] / 4
CLOSENESS = (1024 - 8 * (_ACROSS[:, None, :, None] ** 2 + _ACROSS[None, :, None, :] ** 2)).astype(
    np.uint32
) << 16
"""By a sample's quarter down and right in its cell, then row and column: larger for the cells nearer to
it."""


@kernel
def nearest_map(samples: Samples) -> Nearest:
    """For each cell, the nearest sample within reach, or NONE. FINE_REACH spare cells lie all round."""
    side = SIZE // FINE + 2 * FINE_REACH
    nearest, numbered = np.zeros(side * side, np.uint32), np.zeros(len(samples) + 1, np.uint32)
    for i in range(len(samples)):
        numbered[i + 1] = samples[i]
        x, y = place_of(samples[i])
        column, right = divmod(int(4 * x), QUARTERS)
        row, down = divmod(int(4 * y), QUARTERS)
        for v in range(STAMP):
            for u in range(STAMP):
                at = np.uint64((row + v) * side + column + u)
                nearest[at] = max(nearest[at], np.uint32(CLOSENESS[down, right, v, u] + i + 1))
    for cell in range(len(nearest)):
        nearest[cell] = numbered[np.uint16(nearest[cell])]
    return nearest.reshape(side, side)


@subkernel
def nearest_sample(nearest: Nearest, x: float, y: float) -> int:
    return (
        int(nearest[int(y / FINE) + FINE_REACH, int(x / FINE) + FINE_REACH])
        if 0 <= x < SIZE and 0 <= y < SIZE
        else NONE
    )


@subkernel
def bearing_of(direction: int) -> int:
    return (direction & (DIRECTIONS - 1)) // (DIRECTIONS // BEARINGS)


@kernel
def coarse_map(samples: Samples) -> Bytes:
    """(bearing, row, column): from 3 on a centerline that runs that way, to 0 some four pixels off."""
    coarse = np.zeros((BEARINGS, COARSE_SIDE, COARSE_SIDE), np.uint8)
    for sample in samples:
        x, y = place_of(sample)
        direction = direction_of(sample)
        first, second = bearing_of(direction - 4), bearing_of(direction + 4)
        for v in range(int(y / COARSE) - 1, int(y / COARSE) + 2):
            for u in range(int(x / COARSE) - 1, int(x / COARSE) + 2):
                across = ((v + 0.5) * COARSE - y) * COSINES[direction] - ((u + 0.5) * COARSE - x) * SINES[
                    direction
                ]
                level = np.uint8(max(0.0, min(3.0, 5.2 - abs(across))))
                coarse[first, v + BORDER, u + BORDER] = max(level, coarse[first, v + BORDER, u + BORDER])
                coarse[second, v + BORDER, u + BORDER] = max(level, coarse[second, v + BORDER, u + BORDER])
    return coarse
