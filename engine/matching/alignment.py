"""Refines proposals, cheaply at first, and spends the full fit on one that shows promise."""

import numpy as np

from engine.arrays import Mask
from engine.kernels import kernel
from engine.matching.maps import Nearest
from engine.matching.proposals import Proposals
from engine.matching.samples import Samples
from engine.matching.scoring import final_score, promise
from engine.matching.warp import CURVED, RIGID, Warp, improve, start_warp

SCREENING_SAMPLES, FITTING_SAMPLES = 240, 700
SCREENING = ((110.0, 6.0), (150.0, 4.0), (200.0, 3.5))
FITTING = ((200.0, 4.0), (260.0, 4.0), (340.0, 4.0), (450.0, 3.5), (800.0, 3.0), (800.0, 2.5))
"""For each step, the reach from the anchor and the slack. The fit grows outward from where it holds."""
PROMISING = 4.0
"""Nine impostors in ten stay below this, and are scored as they lie."""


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
    few, most, anchor = reference[:SCREENING_SAMPLES], 0.0, 0j
    for i in range(len(proposals)):
        proposal = proposals[i]
        if proposal.merit > 0:
            start_warp(warp, proposal.anchor, proposal.target, proposal.factor)
            for reach, slack in SCREENING:
                improve(nearest, few, warp, RIGID, proposal.anchor, reach, slack, system)
            merit = promise(nearest, probe_visible, few, warp)
            if merit > most:
                most, anchor = merit, proposal.anchor
                for term in range(CURVED):
                    best[term] = warp[term]
    if most > PROMISING:
        for reach, slack in FITTING:
            improve(nearest, reference[:FITTING_SAMPLES], best, CURVED, anchor, reach, slack, system)
    return final_score(nearest, probe, probe_visible, reference, reference_visible, best) if most else 0.0
