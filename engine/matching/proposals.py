"""Rough alignments of the moving template on the fixed one, and the short list that keeps the best."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.kernels import subkernel
from engine.matching.samples import Samples, place_of

LARGEST_TURN = math.radians(30)
SMALLEST_SCALE, LARGEST_SCALE = 0.52, 1.92
"""With LARGEST_TURN, what two cameras may differ by: a field of 30° against one of 55°, and a tilted head."""

PROPOSAL = np.dtype([("merit", "f8"), ("anchor", "c16"), ("target", "c16"), ("factor", "c16")])
"""Takes the point z = x + iy of the moving template to target + factor × (z − anchor). It holds best near the
anchor."""
Proposals = NDArray[Any]
Turns = NDArray[np.complex128]
"""Factors of size 1. A head's tilt and a camera's come on top of one of them."""


@subkernel
def offer(proposals: Proposals, merit: float, anchor: complex, target: complex, factor: complex) -> float:
    """Keep a proposal in place of a worse one that says the same, or else of the worst.

    Returns the merit that the next one must beat.
    """
    slot = 0
    for i in range(len(proposals)):
        kept = proposals[i]
        if kept.merit > 0:
            apart, turned = kept.target + kept.factor * (anchor - kept.anchor) - target, kept.factor - factor
            if squared(apart) < 6**2 and squared(turned) < 0.09**2:
                slot = i
                break
        slot = i if kept.merit < proposals[slot].merit else slot
    kept = proposals[slot]
    if merit > kept.merit:
        kept.merit, kept.anchor, kept.target, kept.factor = merit, anchor, target, factor
    for i in range(len(proposals)):
        merit = min(merit, proposals[i].merit)
    return max(merit, 0.0)


@subkernel
def squared(z: complex) -> float:
    return z.real * z.real + z.imag * z.imag


@subkernel
def is_plausible(factor: complex, turns: Turns) -> bool:
    """Whether two cameras could differ by this turn and scale, besides one of the picture's `turns`."""
    size, along = squared(factor), 0.0
    for turn in turns:
        along = max(along, factor.real * turn.real + factor.imag * turn.imag)
    near = along * along > math.cos(LARGEST_TURN) ** 2 * size
    return near & (size > SMALLEST_SCALE**2) & (size < LARGEST_SCALE**2)


@subkernel
def samples_between(samples: Samples, center: complex, inner: float, outer: float, chosen: Samples) -> int:
    """Fill `chosen` with the first samples in a ring about `center`, and return how many there were."""
    count, across, down = np.uint64(0), np.float32(center.real), np.float32(center.imag)
    least, most = np.float32(inner * inner), np.float32(outer * outer)
    for i in range(len(samples)):
        x, y = place_of(samples[i])
        gap = (x - across) * (x - across) + (y - down) * (y - down)
        chosen[count] = samples[i]
        count += np.uint64((gap > least) & (gap < most))
        if count == np.uint64(len(chosen)):
            break
    return int(np.int64(count))
