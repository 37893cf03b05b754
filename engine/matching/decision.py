"""Turns a score into an estimated false match rate (FMR), and that into a verdict."""

import functools
import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from engine.models import load_model
from engine.quality import Quality

DEFAULT_FMR = 1e-6
"""For a whole 1:1 attempt."""
WRONG_NAME_RATE = 1e-4
"""At most this share of searches may name the wrong person, whatever the gallery's size."""


class Outcome(StrEnum):
    MATCH = "match"
    NO_MATCH = "no_match"
    RETAKE = "retake"


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    score: float
    fmr: float
    """The chance that another eye scores as high against one enrolled eye, over the whole attempt."""
    reason: str | None
    message: str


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
    allowed = min(threshold, WRONG_NAME_RATE / max(gallery, 1)) if gallery else threshold
    curve = load_model("calibration")
    rarity = math.log10(max(chances, 1) / allowed)
    return float(np.interp(rarity, -curve["log_fmrs"], curve["scores"], right=math.inf))


def decide(
    score: float, *qualities: Quality, threshold: float = DEFAULT_FMR, chances: int = 1, gallery: int = 0
) -> Verdict:
    """A convincing score matches however poor the captures are. Otherwise a poor capture is a retake."""
    fmr = min(1.0, estimated_fmr(score) * max(chances, 1))
    if score >= passing_score(threshold, chances, gallery) and all(each.is_retina for each in qualities):
        return Verdict(Outcome.MATCH, score, fmr, None, f"The vessels match. {describe_fmr(fmr)}")
    if poor := [each for each in qualities if not each.fit_to_check]:
        worst = min(poor, key=lambda each: (each.is_retina, each.score))
        return Verdict(Outcome.RETAKE, score, fmr, worst.reason, worst.message)
    return Verdict(Outcome.NO_MATCH, score, fmr, "different_eye", "The vessels do not match.")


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
