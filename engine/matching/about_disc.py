"""Proposes alignments that lay one disc on the other, trying every turn, small shift and likely scale."""

import math

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bytes
from engine.kernels import kernel, subkernel
from engine.kernels.lanes import load_word
from engine.matching.maps import BORDER, COARSE, COARSE_SIDE, bearing_of
from engine.matching.proposals import LARGEST_SCALE, Proposals, Turns, offer, samples_between
from engine.matching.samples import COSINES, SINES, Samples, direction_of, place_of, steps_of

Words = NDArray[np.uint64]

VOTERS = 80
"""Samples that vote. Each adds up to 3 to a byte."""
INNER, OUTER = 15, 150
"""Their distance from the fixed disc's center, in pixels. Farther out, a step of turn moves them
too far."""
TURNS = 9
"""Steps of direction (2.8°) each way."""
SCALE_STEP = 0.07
SCALES = int(math.log(LARGEST_SCALE) / SCALE_STEP)
UNDERSTATED = 1.9
"""Outlines lean toward the usual size, so a clear difference in size may stand for up to this many times
more."""
SHIFTS = 8
"""Coarse cells on each side of the square of shifts. A row of them fills a 64-bit word."""
SQUARE = SHIFTS * SHIFTS


@subkernel
def _vote(
    coarse: Bytes, voters: Samples, anchor: complex, target: complex, factor: complex, turn: int, rows: Words
) -> None:
    a = b = c = d = e = f = g = h = np.uint64(0)
    corner = BORDER - SHIFTS // 2
    for sample in voters:
        x, y = place_of(sample)
        moved = (target + factor * (complex(x, y) - anchor)) * (1 / COARSE)
        column, row = int(moved.real + corner), int(moved.imag + corner)
        if 0 < column <= COARSE_SIDE - SHIFTS and 0 < row <= COARSE_SIDE - SHIFTS:
            at = (bearing_of(direction_of(sample) + turn) * COARSE_SIDE + row) * COARSE_SIDE + column
            a += load_word(coarse, at)
            b += load_word(coarse, at + COARSE_SIDE)
            c += load_word(coarse, at + 2 * COARSE_SIDE)
            d += load_word(coarse, at + 3 * COARSE_SIDE)
            e += load_word(coarse, at + 4 * COARSE_SIDE)
            f += load_word(coarse, at + 5 * COARSE_SIDE)
            g += load_word(coarse, at + 6 * COARSE_SIDE)
            h += load_word(coarse, at + 7 * COARSE_SIDE)
    rows[0], rows[1], rows[2], rows[3], rows[4], rows[5], rows[6], rows[7] = a, b, c, d, e, f, g, h


@subkernel
def _try_turns(
    coarse: Bytes, voters: Samples, anchor: complex, target: complex, base: complex, rows: Words,
    votes: Bytes, proposals: Proposals,
) -> None:  # fmt: skip
    """Offer the best shift at each turn about the factor `base`. `votes` is `rows`, seen as bytes."""
    least = 0.0
    for turn in range(-TURNS, TURNS + 1):
        factor = base * complex(COSINES[abs(turn)], math.copysign(SINES[abs(turn)], turn))
        _vote(coarse, voters, anchor, target, factor, steps_of(factor), rows)
        best, total = 0, 0
        for i in range(SQUARE):
            best, total = max(best, votes[i] * SQUARE + i), total + votes[i]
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
    voters, rows = np.empty(VOTERS, np.uint32), np.empty(SHIFTS, np.uint64)
    votes = rows.view(np.uint8)
    hinted = math.log(size_ratio) / SCALE_STEP
    farthest = hinted * UNDERSTATED if abs(hinted) > 2 else hinted
    for step in range(-SCALES, SCALES + 1):
        if step == 0 or min(hinted, farthest) - 1 < step < max(hinted, farthest) + 1:
            scale, rings = math.exp(step * SCALE_STEP), min(doubt, 1) if step else doubt
            count = samples_between(samples, anchor, INNER / scale, OUTER / scale, voters)
            for down in range(-rings, rings + 1):
                for right in range(-rings, rings + 1):
                    middle = target + complex(right, down) * (SHIFTS * COARSE)
                    for turn in turns:
                        _try_turns(
                            coarse, voters[:count], anchor, middle, scale * turn, rows, votes, proposals
                        )
