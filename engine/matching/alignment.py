"""Refines proposals, cheaply at first, and spends the full fit on one that shows promise."""

import numpy as np

from engine.arrays import Doubles, Mask
from engine.kernels import kernel, subkernel
from engine.matching.maps import Nearest
from engine.matching.proposals import Proposals, is_plausible, samples_between
from engine.matching.samples import Samples
from engine.matching.scoring import final_score, promise
from engine.matching.warp import CURVED, RADIUS, RIGID, Warp, improve, start_warp

SCREENING = ((120.0, 64, 6.0), (120.0, 64, 4.0), (200.0, 100, 3.5))
FITTING = (
    (200.0, 250, 4.0),
    (260.0, 300, 4.0),
    (340.0, 300, 4.0),
    (450.0, 300, 3.5),
    (800.0, 400, 3.0),
    (800.0, 800, 2.0),
)
"""For each step: the reach from the anchor, the samples used, and the slack. The fit grows from where it
holds."""
SCREENED = 160
PROMISING = 3.5
"""Nine impostors in ten stay below this."""
UNPROMISING_SCORE = 0.3
"""They share the scores below this, far from any threshold, in the order of their promise."""


@subkernel
def _fit(
    nearest: Nearest, samples: Samples, anchor: complex, warp: Warp, terms: int,
    steps: tuple[tuple[float, int, float], ...], chosen: Samples, system: Doubles,
) -> None:  # fmt: skip
    for reach, most, slack in steps:
        count = samples_between(samples, anchor, 0.0, reach, chosen[:most])
        improve(nearest, chosen[:count], warp, terms, slack, system)


@kernel
def align(
    nearest: Nearest,
    probe: Samples,
    probe_visible: Mask,
    reference: Samples,
    reference_visible: Mask,
    proposals: Proposals,
    best: Warp,
) -> float:
    """Write the best alignment to `best` and return its score. With no proposal, `best` is left alone."""
    warp, system = np.empty(CURVED, np.complex128), np.empty((2 * CURVED + 1, 2 * CURVED + 1))
    chosen, most, anchor = np.empty(FITTING[-1][1], np.uint32), 0.0, 0j
    for i in range(len(proposals)):
        proposal = proposals[i]
        if proposal.merit > 0:
            start_warp(warp, proposal.anchor, proposal.target, proposal.factor)
            _fit(nearest, reference, proposal.anchor, warp, RIGID, SCREENING, chosen, system)
            count = samples_between(reference, proposal.anchor, 0.0, SCREENING[-1][0], chosen[:SCREENED])
            merit = promise(nearest, probe_visible, chosen[:count], warp)
            if merit > most and is_plausible(warp[1] * (1 / RADIUS)):
                most, anchor = merit, proposal.anchor
                for term in range(CURVED):
                    best[term] = warp[term]
    if most < PROMISING:
        return most / PROMISING * UNPROMISING_SCORE
    _fit(nearest, reference, anchor, best, CURVED, FITTING, chosen, system)
    return max(
        UNPROMISING_SCORE, final_score(nearest, probe, probe_visible, reference, reference_visible, best)
    )
