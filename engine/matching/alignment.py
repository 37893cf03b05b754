"""Refines proposals, cheaply at first, and spends the full fit on those that show promise."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Doubles, Mask
from engine.kernels import kernel, subkernel
from engine.matching.maps import Nearest
from engine.matching.partners import LAID, Laid
from engine.matching.proposals import Proposals, Turns, is_plausible, samples_between, squared
from engine.matching.samples import Samples
from engine.matching.scoring import final_score, promise
from engine.matching.warp import CURVED, FIT, MOST_IN_FIT, RADIUS, RIGID, Warp, improve, start_warp, warped

STEP = np.dtype([("reach", "f8"), ("samples", "i8"), ("slack", "f8")])
"""Of a fit: how far from the anchor it reaches, the samples used, and how far off one may lie."""
SCREENING = np.array([(120, 64, 6), (120, 64, 4), (200, 100, 3.5)], STEP)
FITTING = np.array(
    [(200, 250, 4), (260, 300, 4), (340, 300, 4), (450, 300, 3.5), (800, 400, 3), (800, MOST_IN_FIT, 2)], STEP
)
"""Both grow from the anchor, where the proposal holds."""
POLISHING = np.array(
    [(800, 400, 7), (800, 400, 7), (800, 400, 6), (800, 400, 5), (800, 400, 3.5), (800, MOST_IN_FIT, 2)], STEP
)
WORTH_POLISHING = 2.0
"""A fit that scores this gets the wide slack that draws in a far part of the field, which would otherwise
contradict it."""
SCREENED = 160
"""Samples on which a proposal's promise is judged: a tenth of a rich template, since most lead nowhere."""
PROMISING = 4.0
"""Nine impostors in ten stay below this."""
MOST_FITTED = 3
"""Marks that both pictures carry may align better than the eye does, and in more than one way."""
SAME_PLACE, SAME_FACTOR = 3.0, 0.05 * RADIUS
"""Pixels by which two warps may differ, at the anchor and in turn and scale, and still say the same."""
UNPROMISING_SCORE = 0.3
"""They share the scores below this, far from any threshold, in the order of their promise."""


@subkernel
def _fit(
    nearest: Nearest, samples: Samples, anchor: complex, warp: Warp, terms: int,
    steps: NDArray[Any], chosen: Samples, laid: Laid, fit: Any,
) -> None:  # fmt: skip
    for i in range(len(steps)):
        count = samples_between(samples, anchor, 0.0, steps[i].reach, chosen[: steps[i].samples])
        improve(nearest, chosen[:count], warp, terms, steps[i].slack, laid, fit)


@kernel
def align(
    nearest: Nearest,
    fixed: Samples,
    fixed_visible: Mask,
    moving: Samples,
    moving_visible: Mask,
    proposals: Proposals,
    turns: Turns,
) -> tuple[Doubles, Warp]:
    """A score and a warp for each proposal. One that repeats a better one, or leads nowhere, scores zero."""
    warps, laid, fit = np.zeros((len(proposals), CURVED), np.complex128), np.empty(1, LAID), np.empty(1, FIT)
    chosen, promises = np.empty(MOST_IN_FIT, np.uint32), np.zeros(len(proposals))
    for i in range(len(proposals)):
        proposal = proposals[i]
        if proposal.merit > 0:
            start_warp(warps[i], proposal.anchor, proposal.target, proposal.factor)
            _fit(nearest, moving, proposal.anchor, warps[i], RIGID, SCREENING, chosen, laid[0], fit[0])
            count = samples_between(moving, proposal.anchor, 0.0, SCREENING[-1].reach, chosen[:SCREENED])
            if is_plausible(warps[i, 1] * (1 / RADIUS), turns):
                promises[i] = promise(nearest, fixed_visible, chosen[:count], warps[i], laid[0])
    scores = np.zeros(len(proposals))
    for _ in range(MOST_FITTED):
        i = _take_best(promises, warps, scores, proposals)
        if i >= 0 and scores[i] == UNPROMISING_SCORE:
            _fit(nearest, moving, proposals[i].anchor, warps[i], CURVED, FITTING, chosen, laid[0], fit[0])
            scores[i] = max(
                scores[i],
                final_score(nearest, fixed, fixed_visible, moving, moving_visible, warps[i], laid[0]),
            )
            if scores[i] > WORTH_POLISHING:
                _fit(
                    nearest, moving, proposals[i].anchor, warps[i], CURVED, POLISHING, chosen, laid[0], fit[0]
                )
                scores[i] = max(
                    UNPROMISING_SCORE,
                    final_score(nearest, fixed, fixed_visible, moving, moving_visible, warps[i], laid[0]),
                )
    return scores, warps


@subkernel
def _take_best(promises: Doubles, warps: Warp, scores: Doubles, proposals: Proposals) -> int:
    """Give the most promising proposal that says something new a first score. Returns its index, or -1."""
    best = -1
    for i in range(len(promises)):
        for taken in range(len(scores)):
            gap = warped(warps[taken], proposals[i].anchor) - warped(warps[i], proposals[i].anchor)
            if (
                scores[taken] > 0
                and squared(gap) < SAME_PLACE**2
                and squared(warps[taken, 1] - warps[i, 1]) < SAME_FACTOR**2
            ):
                promises[i] = 0
        if promises[i] > (promises[best] if best >= 0 else 0):
            best = i
    if best >= 0:
        scores[best] = min(1.0, promises[best] / PROMISING) * UNPROMISING_SCORE
    return best
