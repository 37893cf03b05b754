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


@kernel
def nearest_map(samples: Samples) -> Nearest:
    """For each cell, the nearest sample within reach, or NONE."""
    side = SIZE // FINE
    nearest = np.zeros((side, side), np.uint32)
    gaps = np.zeros((side, side), np.uint8)
    for sample in samples:
        x, y = place_of(sample)
        column, row = int(x / FINE), int(y / FINE)
        for v in range(max(0, row - FINE_REACH), min(side, row + FINE_REACH + 1)):
            down = ((v + 0.5) * FINE - y) ** 2
            for u in range(max(0, column - FINE_REACH), min(side, column + FINE_REACH + 1)):
                closeness = np.uint8(255 - 2 * (down + ((u + 0.5) * FINE - x) ** 2))
                nearer = closeness > gaps[v, u]
                nearest[v, u] = sample if nearer else nearest[v, u]
                gaps[v, u] = max(closeness, gaps[v, u])
    return nearest


@subkernel
def nearest_sample(nearest: Nearest, x: float, y: float) -> int:
    return int(nearest[int(y / FINE), int(x / FINE)]) if 0 <= x < SIZE and 0 <= y < SIZE else NONE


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
