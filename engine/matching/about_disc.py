"""Proposes alignments that lay one disc on the other, trying every turn, small shift and likely scale."""

import math

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bytes
from engine.kernels import kernel, subkernel
from engine.kernels.lanes import load_word
from engine.matching.maps import (
    COARSE,
    COARSE_SIDE,
    MOST_VOTERS,
    STACKED,
    VOTER,
    Voters,
    enlist,
    place_voters,
)
from engine.matching.proposals import LARGEST_SCALE, Proposals, Turns, offer, samples_between
from engine.matching.samples import COSINES, SINES, Samples

Words = NDArray[np.uint64]

INNER, OUTER = 15, 150
"""The voters' distance from the fixed disc's center, in pixels. Farther out, a step of turn moves them
too far."""
TURNS = 9
"""Steps of direction (2.8°) each way."""
SCALE_STEP = 0.07
"""In log scale. Half a step moves the outermost voter by about one coarse cell."""
SCALES = int(math.log(LARGEST_SCALE) / SCALE_STEP)
UNDERSTATED = 1.9
"""Outlines lean toward the usual size, so a clear difference in size may stand for up to this many times
more."""
SHIFTS = 8
"""Coarse cells on each side of the square of shifts. A row of them fills a 64-bit word."""
SQUARE = SHIFTS * SHIFTS


@subkernel
def _row(cells: np.uint64, below: int) -> np.uint64:
    return cells >> np.uint64(2 * below) & np.uint64(0x0303030303030303)


@subkernel
def _vote(coarse: Bytes, voters: Voters, count: int, rows: Words) -> None:
    """Add up the square of levels about each voter, a row of them in each word."""
    for i in range(count):
        at = np.intp(voters.cell[i])
        voters.upper[i], voters.lower[i] = (
            load_word(coarse, at),
            load_word(coarse, at + STACKED * COARSE_SIDE),
        )
    a = b = c = d = e = f = g = h = np.uint64(0)
    for i in range(count):
        upper, lower = voters.upper[i], voters.lower[i]
        a, b, c, d = a + _row(upper, 0), b + _row(upper, 1), c + _row(upper, 2), d + _row(upper, 3)
        e, f, g, h = e + _row(lower, 0), f + _row(lower, 1), g + _row(lower, 2), h + _row(lower, 3)
    rows[0], rows[1], rows[2], rows[3], rows[4], rows[5], rows[6], rows[7] = a, b, c, d, e, f, g, h


@subkernel
def _try_turns(
    coarse: Bytes, voters: Voters, count: int, anchor: complex, target: complex, base: complex,
    rows: Words, votes: Bytes, proposals: Proposals,
) -> None:  # fmt: skip
    """Offer the best shift at each turn about the factor `base`. `votes` is `rows`, seen as bytes."""
    least = 0.0
    for turn in range(-TURNS, TURNS + 1):
        factor = base * complex(COSINES[abs(turn)], math.copysign(SINES[abs(turn)], turn))
        place_voters(voters, count, target, factor, SHIFTS)
        _vote(coarse, voters, count, rows)
        best = total = np.int16(0)
        for i in range(SQUARE):
            best, total = max(best, np.int16(votes[i] * SQUARE + i)), np.int16(total + votes[i])
        merit = (best // SQUARE - total / SQUARE) / math.sqrt(total / SQUARE + 20)
        if merit > least:
            shift = complex(best % SHIFTS - SHIFTS // 2, best % SQUARE // SHIFTS - SHIFTS // 2) * COARSE
            least = offer(proposals, merit, anchor, target + shift, factor)


@kernel
def propose_about_disc(
    coarse: Bytes, samples: Samples, anchor: complex, target: complex, size_ratio: float, doubt: int,
    turns: Turns, proposals: Proposals,
) -> None:  # fmt: skip
    """`anchor` and `target` are the discs' centers in the moving template and the fixed one.

    Scale 1, for the same camera, is always tried, and so are the scales nearest to the ratio of the
    discs' sizes. `doubt` adds that many rings of squares of shifts around the first: at most one for
    another camera.
    """
    chosen, rows = np.empty(MOST_VOTERS, np.uint32), np.empty(SHIFTS, np.uint64)
    room, votes = np.empty(1, VOTER), rows.view(np.uint8)
    hinted = math.log(size_ratio) / SCALE_STEP
    farthest = hinted * UNDERSTATED if abs(hinted) > 2 else hinted
    for step in range(-SCALES, SCALES + 1):
        if step == 0 or min(hinted, farthest) - 1 < step < max(hinted, farthest) + 1:
            scale, rings = math.exp(step * SCALE_STEP), min(doubt, 1) if step else doubt
            count = samples_between(samples, anchor, INNER / scale, OUTER / scale, chosen)
            enlist(chosen[:count], anchor, room[0])
            for down in range(-rings, rings + 1):
                for right in range(-rings, rings + 1):
                    middle = target + complex(right, down) * (SHIFTS * COARSE)
                    for turn in turns:
                        _try_turns(
                            coarse, room[0], count, anchor, middle, scale * turn, rows, votes, proposals
                        )
