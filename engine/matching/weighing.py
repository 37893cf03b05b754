"""Weighs what agrees against what contradicts it, and picks the alignment that is left with most."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.matching.alignment import UNPROMISING_SCORE
from engine.matching.contradiction import OTHER_ALIGNMENT, Shares, agreeing_shares, curvature
from engine.matching.fitting import (
    THOROUGH,
    Fit,
    Maps,
    distinct,
    efforts_for,
    turned_fits,
    upright_fits,
    zoomed_fits,
)
from engine.matching.overlap import overlap_fits

CERTAIN = 5.0
"""About twice the default threshold. With this, no other alignment need be sought."""
AT_THE_LIMIT, TENFOLD = 1.5, 0.115
"""The most that a fit may score when a share is at its limit, and the share by which that grows tenfold."""

LEAST_OVERALL = 0.64
"""Half of a spliced picture and some chance come to less."""
LEAST_LESSER = 0.43
"""A poor picture's few vessels may fit a stranger's by luck, but then most of the stranger's are missing."""
LEAST_TRUNK = ((5.0, 16.0), (0.40, 0.48))
"""By the agreement. The more that agrees elsewhere, the more must agree about the disc."""
FOR_EACH_RADIUS = 0.3
"""Added to that for the gap between the discs."""
LEAST_WITHOUT_DISCS, TRUNK_SLACK, DISCS_APART = 0.59, 0.15, 0.15
"""Where no two discs vouch for a fit: the limit for the picture that agrees less, how far a lone disc's trunk
may fall short of it, and what is added if two sure discs lie apart."""
COINCIDING = 0.3
"""Radii. Discs this far apart vouch for nothing."""
WITHOUT_DISCS = 0.9
"""A fit that nothing vouches for keeps this share of its agreement, since it was picked from many more."""
SUSPECT_TRUNK, SUSPECT_WITHOUT_DISCS = 0.1, 0.33
"""Added to the limits for a fit that marks could explain."""
WORTH_SUSPECTING = 0.5
"""Lower scores are far from any threshold, whatever the suspicion."""
FLAT = ((0.25, 0.6), (1.0, 0.0))
"""By the curvature. Marks are flat, and a retina that has moved is not."""
UNTURNED = ((0.15, 0.6), (1.0, 0.0))
"""By the degrees from a quarter turn. Marks keep their angle, and a head does not."""
RIVALED = ((0.4, 0.7), (0.0, 1.0))
"""By the next fit's share of this one's agreement. A grid or a ring fits itself in many ways."""


@dataclass(frozen=True)
class Weighed:
    score: float = 0.0
    fit: Fit | None = None
    unsuspecting: float = 0.0
    """The score if there were no such thing as marks."""


def best_fit(fixed: Maps, moving: Maps) -> Weighed:
    effort, turned_effort = efforts_for(fixed.template, moving.template)
    fits = distinct(upright_fits(fixed, moving, effort) + overlap_fits(fixed, moving))
    if any(each.agreement > OTHER_ALIGNMENT for each in fits):
        if (best := _weigh(fixed, fits, suspicion=1.0)).score >= CERTAIN:
            return replace(best, score=best.unsuspecting)
        # Marks may be what agrees, or what contradicts. Their other alignments would give them away.
        fits += upright_fits(fixed, moving, THOROUGH) if effort is not THOROUGH else []
    else:  # a long shot counts only if it is far beyond chance, so it gives no stranger another try
        fits += [each for each in zoomed_fits(fixed, moving) if each.agreement >= CERTAIN]
    return _weigh(fixed, distinct(fits + turned_fits(fixed, moving, turned_effort)))


def _weigh(fixed: Maps, fits: list[Fit], suspicion: float | None = None) -> Weighed:
    best = Weighed()
    for fit in sorted(fits, key=lambda each: -each.agreement):
        score = unsuspecting = fit.agreement
        if score > max(best.score, UNPROMISING_SCORE):
            others = [each for each in fits if each is not fit]
            shares = agreeing_shares(fixed, fit, others)
            sure = fixed.template.landmarks.sure and fit.moving.template.landmarks.sure
            score = unsuspecting = _score(fit.agreement, shares, 0.0, sure)
            if score > WORTH_SUSPECTING:
                score = _score(fit.agreement, shares, suspicion or _suspicion(fixed, fit, others), sure)
        if score > best.score:
            best = Weighed(score, fit, unsuspecting)
    return best


def _suspicion(fixed: Maps, fit: Fit, others: Sequence[Fit]) -> float:
    """From 0 to 1: how well marks on both pictures would explain a fit."""
    rival = max((each.agreement for each in others if each.agreement > OTHER_ALIGNMENT), default=0.0)
    turn = abs((math.degrees(cmath.phase(fit.warp[1])) + 45) % 90 - 45)
    unturned = np.interp(turn, *UNTURNED)
    fixed_in_place = unturned * np.interp(curvature(fixed, fit), *FLAT) if unturned else 0.0
    return float(max(fixed_in_place, np.interp(rival / fit.agreement, *RIVALED)))


def _score(agreement: float, shares: Shares, suspicion: float, sure_discs: bool) -> float:
    """The agreement, or less if a share is near or below its limit. Either of two sets of limits will do."""

    def ceiling(margin: float) -> float:
        least = min(margin, shares.overall - LEAST_OVERALL, shares.lesser - LEAST_LESSER)
        return UNPROMISING_SCORE + AT_THE_LIMIT * math.pow(10, least / TENFOLD)

    # Two discs that coincide vouch for a fit even if a picture is too poor to show the vessels about them.
    apart = (
        min(1.0, shares.disc_gap / COINCIDING)
        if shares.trunk is None and shares.disc_gap is not None
        else 1.0
    )
    limit = LEAST_WITHOUT_DISCS + SUSPECT_WITHOUT_DISCS * suspicion + DISCS_APART * sure_discs * apart
    score = min(
        WITHOUT_DISCS**apart * agreement,
        ceiling(min(shares.lesser, (shares.trunk or 1) + TRUNK_SLACK) - limit),
    )
    if shares.trunk is not None and shares.disc_gap is not None:
        limit = (
            np.interp(agreement, *LEAST_TRUNK) + SUSPECT_TRUNK * suspicion + FOR_EACH_RADIUS * shares.disc_gap
        )
        score = max(score, min(agreement, ceiling(shares.trunk - float(limit))))
    return max(score, UNPROMISING_SCORE)
