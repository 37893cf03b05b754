"""Proposes alignments that lay one disc on the other, trying every turn, small shift and likely scale."""

import math

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bytes
from engine.kernels import kernel, subkernel
from engine.kernels.lanes import load_word
from engine.matching.maps import BORDER, COARSE, COARSE_SIDE, bearing_of
from engine.matching.proposals import LARGEST_SCALE, SMALLEST_SCALE, Proposals, offer, squared
from engine.matching.samples import DIRECTIONS, Samples, direction_of, place_of

Words = NDArray[np.uint64]

VOTERS = 80
"""Samples that vote. Each adds up to 3 to a byte."""
INNER, OUTER = 15, 150
"""Their distance from the disc's center in the probe, in pixels. Farther out, a step of turn moves them too far."""
TURNS = 9
"""Steps of π / DIRECTIONS (2.8°) each way."""
SCALE_STEP = 0.07
SHIFTS = 8
"""Coarse cells on each side of the square of shifts. A row of them fills a 64-bit word."""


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
def _choose_voters(samples: Samples, anchor: complex, scale: float, voters: Samples) -> int:
    count = 0
    for sample in samples:
        x, y = place_of(sample)
        if INNER**2 < squared(complex(x, y) - anchor) * scale**2 < OUTER**2:
            voters[count] = sample
            count += 1
            if count == len(voters):
                break
    return count


@kernel
def propose_about_disc(
    coarse: Bytes, samples: Samples, anchor: complex, target: complex, size_ratio: float, proposals: Proposals
) -> None:
    """`anchor` and `target` are the discs' centers in the reference and the probe.

    Scale 1, for the same camera, is always tried, and so are the scales nearest to the ratio of the discs' sizes.
    """
    voters, rows = np.empty(VOTERS, np.uint32), np.empty(SHIFTS, np.uint64)
    votes = rows.view(np.uint8)
    hinted = math.log(size_ratio) / SCALE_STEP
    for step in range(
        int(math.log(SMALLEST_SCALE) / SCALE_STEP), int(math.log(LARGEST_SCALE) / SCALE_STEP) + 1
    ):
        if step != 0 and abs(step - hinted) > 1.5:
            continue
        scale = math.exp(step * SCALE_STEP)
        count = _choose_voters(samples, anchor, scale, voters)
        for turn in range(-TURNS, TURNS + 1):
            angle = turn * math.pi / DIRECTIONS
            factor = complex(scale * math.cos(angle), scale * math.sin(angle))
            _vote(coarse, voters[:count], anchor, target, factor, turn, rows)
            best, total = 0, 0
            for i in range(SHIFTS * SHIFTS):
                best, total = max(best, votes[i] * 64 + i), total + votes[i]
            shift = complex(best % SHIFTS - SHIFTS // 2, best % 64 // SHIFTS - SHIFTS // 2) * COARSE
            merit = (best // 64 - total / 64) / math.sqrt(total / 64 + 20)
            offer(proposals, merit, anchor, target + shift, factor)
