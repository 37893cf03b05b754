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
}


@dataclass(frozen=True)
class Quality:
    score: int
    """From 0 to 100."""
    causes: tuple[Cause, ...]
    """The worst first. A capture that is unfit to enroll has at least one."""

    @property
    def is_retina(self) -> bool:
        return Cause.NOT_A_RETINA not in self.causes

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
        return " ".join(f"{cause.hint}. {cause.advice}" for cause in self.causes[:2]) or "A good capture."
