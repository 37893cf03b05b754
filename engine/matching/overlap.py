"""Where two views would overlap if they were of one eye, and whether that is enough to judge by."""

import cmath

import numpy as np

from engine.arrays import Mask
from engine.disc.locate import USUAL_RADIUS
from engine.kernels import kernel
from engine.matching.about_disc import propose_about_disc
from engine.matching.fitting import Fit, Maps, refined
from engine.matching.poses import UPRIGHT, ways_are_known
from engine.matching.proposals import PROPOSAL
from engine.matching.samples import Samples, place_of, strength_of
from engine.matching.scoring import shows
from engine.matching.template import Template
from engine.matching.warp import MIDDLE, RADIUS

ENOUGH, ENOUGH_IN_DOUBT = 60, 250
"""Clear samples of each view that the other must show: with two sure discs, and when that is a guess."""
ARCADES = (-170 - 120j, -170 + 120j)
"""Where the two arcades run, in pixels from the disc toward the nose and across."""
PROPOSALS, RINGS = 10, 3
"""An unseen disc's place is a guess, so shifts of over 100 pixels are tried, and many are refined."""
BEYOND_RIM = 2 * USUAL_RADIUS
"""A disc that is not in view is taken to lie this far outside the field, toward the nose."""


def share_enough(first: Template, second: Template) -> bool:
    """The views are laid disc on disc, with their noses the same way."""
    ways = first.landmarks.nasal, second.landmarks.nasal
    known = ways_are_known(first.landmarks, second.landmarks)
    if not ((first.disc and second.disc) or known):
        return False
    zoom = second.disc.radius / first.disc.radius if first.disc and second.disc else 1.0
    factor = cmath.rect(zoom, cmath.phase(ways[1] / ways[0]) if known else 0.0)
    ours, theirs = _disc_place(first), _disc_place(second)
    enough = ENOUGH if first.landmarks.sure and second.landmarks.sure else ENOUGH_IN_DOUBT
    return _shows_enough(first.samples, second.visible, ours, theirs, factor, enough) and _shows_enough(
        second.samples, first.visible, theirs, ours, 1 / factor, enough
    )


def overlap_fits(fixed: Maps, moving: Maps) -> list[Fit]:
    """A view without its disc may share few branches with another. So every shift of the overlap is tried."""
    pair = fixed.template, moving.template
    ways = [each.landmarks.nasal for each in pair]
    known = ways_are_known(fixed.template.landmarks, moving.template.landmarks)
    if all(each.disc for each in pair) or not known or (ways[0] / ways[1]).real < 0:
        return []
    nasal, proposals = cmath.rect(1, cmath.phase(sum(ways))), np.zeros(PROPOSALS, PROPOSAL)
    for aside in ARCADES:
        target, anchor = (_disc_place(each) + nasal * aside for each in pair)
        propose_about_disc(fixed.coarse, pair[1].samples, anchor, target, 1.0, RINGS, UPRIGHT, proposals)
    return refined(fixed, moving, proposals, UPRIGHT)


def _disc_place(template: Template) -> complex:
    if template.disc:
        return template.disc.center
    return MIDDLE + cmath.rect(RADIUS + BEYOND_RIM, cmath.phase(template.landmarks.nasal))


@kernel
def _shows_enough(
    samples: Samples, visible: Mask, anchor: complex, target: complex, factor: complex, enough: int
) -> bool:
    total = 0.0
    for sample in samples:
        x, y = place_of(sample)
        moved = target + factor * (complex(x, y) - anchor)
        total += strength_of(sample) ** 2 * shows(visible, moved.real, moved.imag)
        if total >= enough:
            return True
    return False
