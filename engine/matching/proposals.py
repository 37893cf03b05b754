"""Rough alignments of a reference on a probe, and the short list that keeps the best."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.kernels import subkernel

LARGEST_TURN = math.radians(30)
SMALLEST_SCALE, LARGEST_SCALE = 0.5, 2.0

PROPOSAL = np.dtype([("merit", "f8"), ("anchor", "c16"), ("target", "c16"), ("factor", "c16")])
"""Takes the point z = x + iy of the reference to target + factor × (z − anchor). It holds best near the anchor."""
Proposals = NDArray[Any]


@subkernel
def offer(proposals: Proposals, merit: float, anchor: complex, target: complex, factor: complex) -> None:
    """Keep a proposal in place of a worse one that says the same, or else of the worst."""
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


@subkernel
def squared(z: complex) -> float:
    return z.real * z.real + z.imag * z.imag
