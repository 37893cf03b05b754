"""Lookup maps of a template's centerlines, on which another's are laid."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bytes
from engine.kernels import kernel, subkernel
from engine.kernels.lanes import LANES, raise_to
from engine.matching.samples import (
    COSINES,
    DIRECTIONS,
    SINES,
    SIZE,
    Samples,
    direction_of,
    place_of,
    steps_of,
)

FINE, FINE_REACH = 2, 3
"""Pixels for each cell of the map of nearest samples, and how many cells a sample reaches."""
FINE_SIDE = SIZE // FINE + LANES
COARSE, BORDER, BEARINGS = 4, 16, 8
"""Pixels for each cell of the coarse map, the empty cells around it, and its directions."""
COARSE_SIDE = SIZE // COARSE + 2 * BORDER
MOST_VOTERS = 80
"""Each adds up to 3 to a byte."""
STACKED = 4
"""A coarse cell holds its level in its two lowest bits, and above them the levels of the next rows."""
NONE = 0
NUMBERS = 2048
"""A fine cell holds a sample's number, plus this many times its closeness, which is below 32."""


class Nearest(NamedTuple):
    cells: NDArray[np.uint16]
    """FINE_SIDE rows of as many, in one line."""
    numbered: Samples
    """NONE, and then the samples."""


def _fine_stamps() -> NDArray[np.uint16]:
    """By a sample's quarter pixel down and right in its cell, then by row and column: its closeness."""
    offsets = (np.arange(LANES) - FINE_REACH + 0.5) * FINE - np.arange(4 * FINE)[:, None] / 4
    distances = np.hypot(offsets[:, None, :, None], offsets[None, :, None, :])
    return np.ascontiguousarray((31 - 3.5 * distances).clip(0), np.uint16) * np.uint16(NUMBERS)


def _coarse_stamps() -> Bytes:
    """By a sample's direction and its pixel down and right in its cell, then by row and column: the level."""
    offsets = (np.arange(LANES) - 0.5) * COARSE - (np.arange(COARSE)[:, None] + 0.375)
    down, right = offsets[:, None, :3, None], offsets[None, :, None, :]
    across = np.multiply.outer(COSINES, down) - np.multiply.outer(SINES, right)
    return np.ascontiguousarray((5.2 - np.abs(across)).clip(0, 3) * (np.arange(LANES) < 3), np.uint8)


FINE_STAMPS, COARSE_STAMPS = _fine_stamps(), _coarse_stamps()


def nearest_map(samples: Samples) -> Nearest:
    return Nearest(_nearest_cells(samples, FINE_STAMPS), np.concatenate([np.zeros(1, np.uint32), samples]))


@kernel
def _nearest_cells(samples: Samples, stamps: NDArray[np.uint16]) -> NDArray[np.uint16]:
    cells = np.zeros((FINE_SIDE, FINE_SIDE), np.uint16)
    for i in range(len(samples)):
        x, y = place_of(samples[i])
        column, right = divmod(int(4 * x), 4 * FINE)
        row, down = divmod(int(4 * y), 4 * FINE)
        for v in range(2 * FINE_REACH + 1):
            stamp = ((down * 4 * FINE + right) * LANES + v) * LANES
            raise_to(cells, (row + v) * FINE_SIDE + column, stamps, stamp, i + 1)
    return cells.ravel()


@subkernel
def bearing_of(direction: Any) -> Any:
    return (direction & (DIRECTIONS - 1)) // (DIRECTIONS // BEARINGS)


def coarse_map(samples: Samples) -> Bytes:
    """Cells by bearing, row and column: level 3 on a centerline that runs that way, to 0 four pixels off."""
    return _coarse_cells(samples, COARSE_STAMPS)


@kernel
def _coarse_cells(samples: Samples, stamps: Bytes) -> Bytes:
    coarse = np.zeros((BEARINGS, COARSE_SIDE, COARSE_SIDE), np.uint8)
    for sample in samples:
        x, y = place_of(sample)
        (column, right), (row, down) = divmod(int(x), COARSE), divmod(int(y), COARSE)
        direction = int(np.int64(direction_of(sample)))
        stamp = ((direction * COARSE + down) * COARSE + right) * 3 * LANES
        for bearing in (bearing_of(direction - 4), bearing_of(direction + 4)):
            at = (bearing * COARSE_SIDE + row - 1 + BORDER) * COARSE_SIDE + column - 1 + BORDER
            for v in range(3):
                raise_to(coarse, at + v * COARSE_SIDE, stamps, stamp + v * LANES, 0)
    cells = coarse.ravel()
    words, row = cells.view(np.uint64), COARSE_SIDE // LANES
    for at in range(len(words) - STACKED * row):
        for below in range(1, STACKED):
            words[at] |= words[at + below * row] << np.uint64(2 * below)
    return cells


VOTER = np.dtype(
    [(name, "f4", MOST_VOTERS) for name in ("x", "y")]
    + [(name, "u4", MOST_VOTERS) for name in ("way", "cell")]
    + [(name, "u8", MOST_VOTERS) for name in ("upper", "lower")]
)
"""Samples about an anchor: each one's place from there, its direction, its cell in the coarse map, and
the eight cells from there on and those STACKED rows below."""
Voters = Any
"""One record of VOTER."""


@subkernel
def enlist(samples: Samples, anchor: complex, voters: Voters) -> None:
    for i in range(len(samples)):
        x, y = place_of(samples[i])
        voters.x[i], voters.y[i] = x - np.float32(anchor.real), y - np.float32(anchor.imag)
        voters.way[i] = direction_of(samples[i])


@subkernel
def place_voters(voters: Voters, count: int, target: complex, factor: complex, side: int) -> None:
    """Each one's cell: the first of a square of `side` cells about its place, or else of an empty one."""
    corner, turn, last = BORDER - side // 2, np.int32(steps_of(factor)), np.uint32(COARSE_SIDE - side)
    right, down = np.float32(target.real / COARSE + corner), np.float32(target.imag / COARSE + corner)
    along, across = np.float32(factor.real / COARSE), np.float32(factor.imag / COARSE)
    for i in range(count):
        column = np.int32(right + along * voters.x[i] - across * voters.y[i])
        row = np.int32(down + across * voters.x[i] + along * voters.y[i])
        cell = (bearing_of(np.int32(voters.way[i]) + turn) * COARSE_SIDE + row) * COARSE_SIDE + column
        voters.cell[i] = cell if (np.uint32(column) <= last) & (np.uint32(row) <= last) else 0
