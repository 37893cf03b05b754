"""The commands that list and change a subject's captures."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from cli import output
from cli.store import access
from cli.store.access import SubjectId, Yes

if TYPE_CHECKING:
    from engine.capture.photograph import Side

CaptureId = Annotated[
    int, typer.Argument(min=1, max=1 << 62, help="Its number in `retinaid captures SUBJECT`.")
]


def captures(subject: SubjectId) -> None:
    """List a subject's captures."""
    with access.opened("LIST_SUBJECTS") as registry:
        found = registry.subjects.captures(subject)
    records = (
        {"capture": each.id, **vars(each), "enrolled": each.enrolled_at.astimezone().date()} for each in found
    )
    output.table(records, ("capture", "eye", "side", "quality", "enrolled"))


def remove_capture(capture: CaptureId, yes: Yes = False) -> None:
    """Remove one of a subject's captures for good."""
    access.confirm(f"This removes capture {capture} for good.", yes)
    with access.opened("EDIT", changing=True) as registry:
        registry.subjects.remove_capture(capture)
    output.result({"capture": capture, "done": "removed"}, f"Removed capture {capture}.")


def correct_side(capture: CaptureId, side: Annotated[str, typer.Argument(metavar="left|right")]) -> None:
    """Say which eye a capture shows. It applies to every capture of that eye."""
    chosen = named_side(side)
    with access.opened("EDIT", changing=True) as registry:
        registry.subjects.correct_side(capture, chosen)
    output.result({"capture": capture, "side": chosen}, f"Capture {capture} is of the {chosen} eye.")


def named_side(name: str) -> Side:
    from engine.capture.photograph import Side

    if name.lower() not in (Side.LEFT, Side.RIGHT):
        raise output.UsageError(f'A side is left or right, not "{name}".')
    return Side(name.lower())
