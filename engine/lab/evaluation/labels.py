"""A labeled set: which photograph shows which eye."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from engine.documents.tables import TableError, read_table
from engine.errors import RetinaIDError


@dataclass(frozen=True)
class Label:
    name: str
    """The file as the CSV names it."""
    path: Path
    eye: str
    subject: str
    """The eye's id where the CSV has no subject."""


def read_labels(path: Path, on_error: Callable[[str, RetinaIDError], None]) -> list[Label]:
    """Read columns `file`, `eye_id` and optionally `subject`. Incomplete rows go to `on_error`."""
    labels = []
    for row in read_table(path, ["file", "eye_id"], ["subject"]):
        if blank := [column for column in ("file", "eye_id") if not row[column]]:
            on_error(row["file"], TableError(f"{path} line {row.line} has no {blank[0]}, and is left out."))
        else:
            labels.append(
                Label(row["file"], row.path("file"), row["eye_id"], row["subject"] or row["eye_id"])
            )
    return labels
