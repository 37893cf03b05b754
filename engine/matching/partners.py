"""Finds, for each of one template's samples, the other's sample that lies at its place and runs its way.

The steps are loops of their own, without branches, so that the compiler can take many samples at once.
"""

from typing import Any

import numpy as np

from engine.kernels import subkernel
from engine.matching.maps import FINE, FINE_REACH, FINE_SIDE, NONE, NUMBERS, Nearest
from engine.matching.samples import COSINES, DIRECTIONS, MOST_SAMPLES, SINES, SIZE, direction_of, place_of

SAME_WAY = 7
"""Steps of direction (20°) within which two samples may be of one vessel."""
NOWHERE = np.float32(1000)
"""How far across a missing partner lies."""

LAID = np.dtype(
    [(name, "f4", MOST_SAMPLES) for name in ("x", "y", "weight", "across", "cosine", "sine")]
    + [(name, "u4", MOST_SAMPLES) for name in ("way", "partner")]
)
"""Samples laid on the fixed template: each one's place, weight and direction there, its partner, how far
across the partner's line it lies, and the cosine and sine of that line."""
Laid = Any
"""One record of LAID."""


@subkernel
def find_partners(nearest: Nearest, laid: Laid, count: int) -> None:
    """From the first `count` places and ways, fill in the rest."""
    for i in range(count):
        x, y = laid.x[i], laid.y[i]
        column, row = np.int32(x / np.float32(FINE)), np.int32(y / np.float32(FINE))
        cell = (row + FINE_REACH) * FINE_SIDE + column + FINE_REACH
        laid.partner[i] = cell if is_inside(x, y) else FINE_SIDE**2 - 1  # no sample reaches the last cell
    for i in range(count):
        other = nearest.numbered[np.uint32(nearest.cells[laid.partner[i]] & NUMBERS - 1)]
        way = np.uint32(direction_of(other))
        laid.partner[i], laid.cosine[i], laid.sine[i] = other, COSINES[way], SINES[way]
    for i in range(count):
        other, (x, y) = laid.partner[i], place_of(laid.partner[i])
        across = (y - laid.y[i]) * laid.cosine[i] - (x - laid.x[i]) * laid.sine[i]
        laid.across[i] = (
            across if (other != NONE) & (abs(turned(other, laid.way[i])) <= SAME_WAY) else NOWHERE
        )


@subkernel
def is_inside(x: np.float32, y: np.float32) -> bool:
    return bool((x >= np.float32(0)) & (x < np.float32(SIZE)) & (y >= np.float32(0)) & (y < np.float32(SIZE)))


@subkernel
def turned(sample: int, way: int) -> np.int32:
    """The steps from a direction to a sample's, the shorter way round."""
    return np.int32(
        (direction_of(sample) - np.int32(way) + DIRECTIONS // 2 & DIRECTIONS - 1) - DIRECTIONS // 2
    )
