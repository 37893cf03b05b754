"""What a cross-check finds, and what to do about it."""

from dataclasses import dataclass
from enum import StrEnum

from engine.crosscheck.filing import FiledPhoto

COLUMNS = ("kind", "file", "subject", "other_file", "other_subject", "score", "certain", "message", "action")


class Kind(StrEnum):
    """In the order in which they are reported."""

    MISFILED = "misfiled"
    TWO_IDS = "two_ids"
    WRONG_SIDE = "wrong_side"
    COPY = "copy"
    STRAY = "stray"
    UNFIT = "unfit"

    @property
    def heading(self) -> str:
        return {
            Kind.MISFILED: "Misfiled",
            Kind.TWO_IDS: "Two ids",
            Kind.WRONG_SIDE: "Wrong side",
            Kind.COPY: "Copy",
            Kind.STRAY: "Stray",
            Kind.UNFIT: "Unfit",
        }[self]


@dataclass(frozen=True)
class Finding:
    kind: Kind
    photo: FiledPhoto
    message: str
    action: str
    other: FiledPhoto | None = None
    """The photograph that shows it."""
    score: float | None = None
    """Of the two."""
    certain: bool = True
    """False if the evidence cannot say which file is wrong. `photo` is then only the likelier."""

    def record(self) -> dict[str, object]:
        """By COLUMNS."""
        other = self.other
        return {
            "kind": self.kind.value,
            "file": str(self.photo.path),
            "subject": self.photo.subject,
            "other_file": other and str(other.path),
            "other_subject": other and other.subject,
            "score": None if self.score is None else round(self.score, 2),
            "certain": self.certain,
            "message": self.message,
            "action": self.action,
        }

    def cells(self) -> list[object]:
        return list((self.record() | {"certain": "yes" if self.certain else "no"}).values())
