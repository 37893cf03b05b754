"""Turns a score into an estimated false match rate (FMR), and that into a decision."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

import numpy as np

from engine.models import load_model
from engine.quality import Quality

if TYPE_CHECKING:  # the settings need this module, and should not wait for numba
    from engine.matching.comparison import Comparison
    from engine.matching.poses import Pose

DEFAULT_FMR = 1e-6
"""For a whole 1:1 attempt."""
FREE_CAPTURES = 100
"""A search among more captures than this tightens its threshold in proportion, so that its rate of wrong
names stops growing."""
LITTLE_SHARED = "The two views share too little to judge. Take it again with the optic disc near the middle."


class Decision(StrEnum):
    """The engine gives the first three. The others need a store, and only the Registry gives them."""

    MATCH = "match"
    NO_MATCH = "no_match"
    RETAKE = "retake"
    DENIED = "denied"
    ERROR = "error"


@dataclass(frozen=True)
class MatchResult:
    decision: Decision
    score: float
    fmr: float
    """The chance that another eye scores as high against one enrolled eye, over the whole attempt."""
    reason: str | None
    message: str
    pose: Pose | None = None
    """How the probe lies against the reference, if they match."""
    poor: tuple[int, ...] = ()
    """Which of the qualities that were given are the cause of a retake."""


def wrong_name_rate(threshold: float = DEFAULT_FMR) -> float:
    """At most this share of searches names the wrong person, whatever the gallery's size."""
    return threshold * FREE_CAPTURES


def estimated_fmr(score: float) -> float:
    """For one comparison. The curve ends at a floor, which stands for anything rarer."""
    curve = load_model("calibration")
    return 10 ** float(np.interp(score, curve["scores"], curve["log_fmrs"]))


@functools.lru_cache
def passing_score(threshold: float = DEFAULT_FMR, chances: int = 1, gallery: int = 0) -> float:
    """The lowest score that matches.

    An impostor gets `chances` comparisons in a 1:1 attempt, or that many frames against `gallery`
    captures.
    """
    allowed = min(threshold, wrong_name_rate(threshold) / max(gallery, 1))
    curve = load_model("calibration")
    rarity = math.log10(max(chances, 1) / allowed)
    return float(np.interp(rarity, -curve["log_fmrs"], curve["scores"], right=math.inf))


def decide(
    comparisons: Sequence[Comparison],
    *qualities: Quality,
    threshold: float = DEFAULT_FMR,
    chances: int = 1,
    gallery: int = 0,
) -> MatchResult:
    """The result for a probe, from its comparisons with each of the captures that it may be.

    A convincing score matches however poor the captures are. "No match" needs fit captures, and every
    comparison to be conclusive.
    """
    best = max(comparisons, key=lambda each: each.score, default=None)
    score = best.score if best else 0.0
    fmr = min(1.0, estimated_fmr(score) * max(chances, 1))
    views = sorted({each.note for each in qualities})
    if (
        best
        and score >= passing_score(threshold, chances, gallery)
        and all(each.usable for each in qualities)
    ):
        message = _sentences("The vessels match.", best.pose.message, *views, describe_fmr(fmr))
        return MatchResult(Decision.MATCH, score, fmr, None, message, best.pose)
    if poor := [i for i, each in enumerate(qualities) if not each.fit_to_check]:
        worst = min(poor, key=lambda i: (qualities[i].usable, qualities[i].score))
        return MatchResult(
            Decision.RETAKE, score, fmr, qualities[worst].reason, qualities[worst].message, poor=tuple(poor)
        )
    if not all(each.conclusive for each in comparisons):
        return MatchResult(Decision.RETAKE, score, fmr, "little_shared", LITTLE_SHARED)
    return MatchResult(
        Decision.NO_MATCH, score, fmr, "different_eye", _sentences("The vessels do not match.", *views)
    )


def _sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))


def describe_fmr(fmr: float) -> str:
    """A sentence for an operator. Odds are rounded toward doubt, and none beyond a billion are claimed."""
    odds = 1.000001 / max(fmr, 1e-12)
    if odds < 10:
        return "A stranger's eye often looks this alike."
    if odds > 2e9:
        return "A stranger's eye would look this alike less than once in a billion tries."
    magnitude = 10 ** int(math.log10(odds))
    rounded = int(odds / magnitude) * magnitude
    unit, name = next(
        pair for pair in ((10**9, " billion"), (10**6, " million"), (1, "")) if rounded >= pair[0]
    )
    return f"A stranger's eye would look this alike about once in {rounded // unit:,}{name} tries."
