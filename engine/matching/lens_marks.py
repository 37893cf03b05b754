"""Keeps marks that are fixed to the camera, such as hairs and scratches, from making two eyes match."""

import numpy as np

from engine.matching.maps import Nearest
from engine.matching.samples import place_of
from engine.matching.scoring import agreeing_samples
from engine.matching.template import Template
from engine.matching.warp import MIDDLE, RADIUS, Warp, warped

UNMOVED = 6.0
"""Pixels. Marks on the lens agree only under an alignment that moves nothing farther than this."""
TRUNK = 2.0
"""Disc radii within which the vessels are too large for marks to outweigh."""
STILL_EYE = 0.45
"""The share of those vessels that must then agree, or of all if there is no disc. Strangers reach 0.39."""
APART = 1.5
"""Disc radii between two aligned discs at which one is misplaced, or something else was aligned."""
CREDIT_IF_MARKS, CREDIT_IF_APART = 0.2, 0.6


def credit(nearest: Nearest, probe: Template, reference: Template, warp: Warp) -> float:
    """The share of its score that an alignment keeps."""
    unmoved = max(abs(warp[0] - MIDDLE), abs(warp[1] - RADIUS)) < UNMOVED
    if unmoved and _trunk_agreement(nearest, reference, warp) < STILL_EYE:
        return CREDIT_IF_MARKS
    ours, theirs = probe.disc, reference.disc
    if ours and theirs:
        gap = abs(warped(warp, complex(theirs.x, theirs.y)) - complex(ours.x, ours.y))
        return CREDIT_IF_APART if gap > APART * ours.radius else 1.0
    return 1.0


def _trunk_agreement(nearest: Nearest, reference: Template, warp: Warp) -> float:
    samples = reference.samples
    if disc := reference.disc:
        x, y = place_of(samples)
        samples = samples[np.hypot(x - disc.x, y - disc.y) < TRUNK * disc.radius]
    return int(agreeing_samples(nearest, samples, warp).sum()) / max(len(samples), 1)
