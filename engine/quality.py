"""How good a capture is, what spoils it, and what to do about that. It is measured first, and then judged."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:  # the store needs this module, and should not wait for numba
    from engine.survey import Survey
    from engine.tracing.graph import Trace

FIT_TO_CHECK, FIT_TO_ENROLL = 30, 40
"""Scores. Below the first, a genuine pair often fails to match. An enrolled capture serves many checks."""
CLEAR = 0.8
"""The strength above which a traced point is surely a vessel."""
SCORES = ((0, 420, 540, 1500, 2800), (0, 30, 40, 70, 100))
"""From pixels of clear vessel to the score."""
SEVERE = 2.0
"""A fault beyond this severity lowers the score, besides hiding vessels."""
SHADOW, GLARE, GLARE_ABOVE = 0.45, 1.4, 25
"""Shadow is darker than this share of the upper quartile. Glare is this many times the median, and these
gray levels more. The disc may count as glare, but it is too small to matter."""
GOOD = 60
"""From this score on, nothing needs putting right."""
LEAST_RETINA = -1.0
"""The locator's log odds, with a sure disc."""
LEAST_RETINA_WITHOUT_DISC = ((600, 1000), (2.0, 0.0))
"""By the length of clear vessel within a rim. Scenes that the locator is unsure of have little."""
PERHAPS_RETINA = -3.5
"""Down to these log odds, a round field that shows nothing may be a retina out of focus."""
EMPTY = 100
"""Pixels of clear vessel below which a picture shows nothing."""


class Cause(StrEnum):
    DARK = "dark"
    OVEREXPOSED = "overexposed"
    BLURRED = "blurred"
    GLARE = "glare"
    TOO_LITTLE_VISIBLE = "too_little_visible"
    NOT_A_RETINA = "not_a_retina"
    SEVERAL_EYES = "several_eyes"

    @property
    def hint(self) -> str:
        return _WORDS[self][0]

    @property
    def advice(self) -> str:
        return _WORDS[self][1]


_WORDS = {
    Cause.DARK: ("Too dark", "Raise the flash, or dim the room and let the pupil widen."),
    Cause.OVEREXPOSED: ("Too bright", "Lower the flash."),
    Cause.BLURRED: ("Blurred", "Refocus, clean the lens, and ask the person to blink and hold still."),
    Cause.GLARE: ("Glare", "Center the camera on the pupil and adjust its distance."),
    Cause.TOO_LITTLE_VISIBLE: (
        "Too little visible",
        "Center the camera on the pupil, with the eye wide open.",
    ),
    Cause.NOT_A_RETINA: ("No retina seen", "Use a fundus photograph, or aim the camera through the pupil."),
    Cause.SEVERAL_EYES: ("Two eyes in one file", "Save each eye's picture on its own."),
}


@dataclass(frozen=True)
class Quality:
    score: int
    """From 0 to 100."""
    causes: tuple[Cause, ...]
    """The worst first. A capture that is unfit to enroll has at least one."""
    views: int = 1
    """How many fields and frames the file holds. The score is the best one's."""

    @property
    def is_retina(self) -> bool:
        return Cause.NOT_A_RETINA not in self.causes

    @property
    def usable(self) -> bool:
        """Whether a high score would mean anything."""
        return self.is_retina and Cause.SEVERAL_EYES not in self.causes

    @property
    def note(self) -> str:
        """Empty for a file with one view."""
        return (
            f"The clearest of the file's {self.views} views was used."
            if self.views > 1 and self.usable
            else ""
        )

    @property
    def fit_to_check(self) -> bool:
        """Whether failing to match means anything."""
        return self.is_retina and self.score >= FIT_TO_CHECK

    @property
    def fit_to_enroll(self) -> bool:
        return self.is_retina and self.score >= FIT_TO_ENROLL

    @property
    def reason(self) -> str | None:
        return self.causes[0].value if self.causes else None

    @property
    def message(self) -> str:
        advice = " ".join(f"{cause.hint}. {cause.advice}" for cause in self.causes[:2]) or "A good capture."
        return f"{advice} {self.note}".strip()


@dataclass(frozen=True)
class Measurements:
    clear_length: float
    """Working pixels of vessel that were traced with confidence."""
    retina: float
    """The locator's log odds that this is a retina."""
    sure_disc: bool
    has_rim: bool
    area: float
    """The share of a round field that the photograph fills, before any shrinking."""
    brightness: float
    """The median gray level."""
    shadow: float
    glare: float
    """Shares of the field that are far darker, and far brighter, than the rest."""


def measure(seen: Survey, trace: Trace) -> Measurements:
    flattened, overview = seen.flattened, seen.overview
    inside = flattened.coverage > 0.5
    lighting = np.sort(flattened.lighting[inside]) if inside.any() else np.zeros(1)
    brightness = float(lighting[len(lighting) // 2])
    close_up = seen.shrinkage > 1  # the disc is then most of the picture, and neither glare nor shadow
    return Measurements(
        clear_length=2.0 * int(np.count_nonzero(trace.strengths > CLEAR)),
        retina=overview.retina,
        sure_disc=overview.landmarks.sure,
        has_rim=seen.field.has_rim,
        area=float(inside.mean()) / (np.pi / 4) * seen.shrinkage**2,
        brightness=brightness,
        shadow=0
        if close_up
        else float(lighting.searchsorted(SHADOW * lighting[len(lighting) * 3 // 4])) / len(lighting),
        glare=0
        if close_up
        else 1 - float(lighting.searchsorted(GLARE * brightness + GLARE_ABOVE)) / len(lighting),
    )


def judge(measured: Measurements) -> Quality:
    severities = {  # each reaches 1 where it begins to hide vessels
        Cause.DARK: 35 / (measured.brightness + 1),
        Cause.OVEREXPOSED: 60 / (256 - measured.brightness),
        Cause.GLARE: measured.glare / 0.08,
        Cause.TOO_LITTLE_VISIBLE: max(measured.shadow / 0.25, (0.7 / (measured.area + 0.01)) ** 2),
    }
    causes = sorted((cause for cause in severities if severities[cause] >= 1), key=lambda c: -severities[c])
    # Vessels that are missing from a well-lit field were lost to focus, motion or a cloudy lens.
    causes = causes or [Cause.BLURRED]
    if not _is_retina(measured):
        # A retina that is spoiled past recognition is better served by advice on what spoiled it.
        return Quality(
            0,
            (
                *(cause for cause in (Cause.DARK, Cause.OVEREXPOSED) if severities[cause] > SEVERE),
                Cause.NOT_A_RETINA,
            ),
        )
    spared = min(1.0, SEVERE / max(severities.values()))
    score = round(spared * float(np.interp(measured.clear_length, *SCORES)))
    return Quality(score, tuple(causes) if score < GOOD else ())


def _is_retina(measured: Measurements) -> bool:
    if measured.sure_disc:
        return measured.retina > LEAST_RETINA
    if measured.clear_length < EMPTY:
        return measured.has_rim and measured.retina > PERHAPS_RETINA
    return bool(
        measured.retina > np.interp(measured.clear_length * measured.has_rim, *LEAST_RETINA_WITHOUT_DISC)
    )
