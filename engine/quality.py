"""How good a capture is, what spoils it, and what to do about that."""

from dataclasses import dataclass
from enum import StrEnum

FIT_TO_CHECK, FIT_TO_ENROLL = 30, 40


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
