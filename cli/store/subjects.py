"""The commands that list, change and erase subjects."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from cli import output
from cli.store import access
from cli.store.access import SubjectId, Yes
from engine.errors import RetinaIDError

if TYPE_CHECKING:
    from enrollment_db import AuditEntry, Registry, Subject

SubjectIds = Annotated[list[str] | None, typer.Argument(metavar="[SUBJECT]...", help="The subjects' ids.")]
OneSubject = Annotated[str | None, typer.Argument(help="The subject's id.")]
Csv = Annotated[Path | None, typer.Option(help="Take the ids from this file's column `subject`.")]
Cells = dict[str, str]
Rows = list[tuple[str, Cells]]
"""Each change's place, for errors, and its values by column."""


def subjects(
    text: Annotated[str, typer.Argument(help="Only those whose id or name contains this.")] = "",
    status: Annotated[
        Literal["active", "locked", "suspended", "expired", "set_aside"] | None,
        typer.Option(help="Only those."),
    ] = None,
) -> None:
    """List the subjects."""
    from enrollment_db import Status

    if access.no_store_yet():
        return
    with access.opened("LIST_SUBJECTS") as registry:
        found = registry.subjects.search(text, status=Status(status) if status else None, limit=-1)
    output.table(map(_record, found), ("subject", "name", "captures", "eyes", "status", "expires"))


def rename(
    subject: OneSubject = None,
    new_id: Annotated[str | None, typer.Argument(help="The new id.")] = None,
    name: Annotated[str | None, typer.Option(help="The new name.")] = None,
    csv: Annotated[Path | None, typer.Option(help="Many at once: subject, and new_id or name.")] = None,
) -> None:
    """Change a subject's id or name."""

    def change(registry: Registry, cells: Cells) -> None:
        new_name = (cells["name"] or None) if csv else name
        if not cells["new_id"] and new_name is None:
            raise output.UsageError("Give a new id or a new name.")
        registry.subjects.rename(cells["subject"], new_id=cells["new_id"] or None, name=new_name)

    given = [{"subject": subject, "new_id": new_id or ""}] if subject else []
    _change_each(_rows(given, csv, optional=("new_id", "name")), change, "renamed")


def end_date(
    subject: OneSubject = None,
    day: Annotated[str, typer.Argument(help="The last valid day, as 2031-12-31, or none.")] = "",
    csv: Annotated[Path | None, typer.Option(help="Many at once: subject and end_date.")] = None,
) -> None:
    """Set the last day on which a subject's checks pass."""
    from enrollment_db.support.days import parse_end_date

    def change(registry: Registry, cells: Cells) -> None:
        if not cells["end_date"]:
            raise output.UsageError("The end date is empty. Give a day such as 2031-12-31, or none.")
        registry.subjects.set_end_date(cells["subject"], parse_end_date(cells["end_date"]))

    given = [{"subject": subject, "end_date": day}] if subject else []
    _change_each(_rows(given, csv, required=("end_date",)), change, "end date set")


def suspend(ids: SubjectIds = None, csv: Csv = None) -> None:
    """Deny a subject's checks until they are resumed."""
    rows = _id_rows(ids, csv)
    _change_each(
        rows, lambda registry, row: registry.subjects.suspend(row["subject"]), "suspended", "SUSPEND"
    )


def resume(ids: SubjectIds = None, csv: Csv = None) -> None:
    """End a suspension."""
    _change_each(
        _id_rows(ids, csv), lambda registry, row: registry.subjects.resume(row["subject"]), "resumed"
    )


def unlock(
    ids: SubjectIds = None,
    csv: Csv = None,
    searches: Annotated[
        bool, typer.Option("--searches", help="Unlock this station's Identify instead.")
    ] = False,
) -> None:
    """End a lock, and forget the failed attempts behind it."""
    if searches and not (ids or csv):
        with access.opened("UNLOCK") as registry:
            registry.checks.unlock_searches()
        output.result({"done": "unlocked"}, "Identify is unlocked at this station.")
        return
    rows = _id_rows(ids, csv)
    _change_each(rows, lambda registry, row: registry.subjects.unlock(row["subject"]), "unlocked", "UNLOCK")


def erase(ids: SubjectIds = None, csv: Csv = None, yes: Yes = False) -> None:
    """Erase all of a subject's data for good."""
    from enrollment_db.support.text import listed

    rows = _id_rows(ids, csv)
    access.confirm(f"This erases {listed([cells['subject'] for _, cells in rows])} for good.", yes)
    _change_each(rows, lambda registry, row: registry.subjects.erase(row["subject"]), "erased", "ERASE")


def purge(yes: Yes = False) -> None:
    """Erase every expired subject."""
    from enrollment_db import Status
    from enrollment_db.support.text import listed

    with access.opened("ERASE", changing=True) as registry:
        expired = [subject.id for subject in registry.subjects.search(status=Status.EXPIRED, limit=-1)]
        if not expired:
            output.note("No subject has expired.")
            return
        access.confirm(f"This erases {listed(expired)} for good.", yes)
        for subject_id in registry.subjects.purge_expired():
            _report(subject_id, "erased")


def export(
    subject: SubjectId, file: Annotated[Path, typer.Argument(help="The zip file to write.")], yes: Yes = False
) -> None:
    """Write all that is held about a subject to a zip file, unencrypted."""
    with access.opened("EXPORT_SUBJECT") as registry:
        access.replacing(lambda replace: registry.subjects.export(subject, file, replace=replace), yes)
    output.result({"subject": subject, "file": file}, f"{subject}: exported to {file}")


def _id_rows(ids: list[str] | None, csv: Path | None) -> Rows:
    return _rows([{"subject": subject_id} for subject_id in ids or []], csv)


def _rows(
    given: list[Cells], csv: Path | None, required: Sequence[str] = (), optional: Sequence[str] = ()
) -> Rows:
    from engine.tables import read_table

    if bool(given) == bool(csv):
        raise output.UsageError("Give either a subject or --csv FILE.")
    if csv is None:
        return [("", cells) for cells in given]
    table = read_table(csv, ("subject", *required), optional)
    if not table:
        raise output.UsageError(f"{csv} has no rows below its header.")
    return [(f"{csv} line {row.line}: ", dict(row.cells)) for row in table]


def _change_each(
    rows: Rows, change: Callable[[Registry, Cells], AuditEntry | None], done: str, permission: str = "EDIT"
) -> None:
    def codes(registry: Registry) -> Iterator[output.Exit]:
        for place, cells in output.progress(rows, "Changing", len(rows)):
            try:
                _report(cells["subject"], done, change(registry, cells))
            except RetinaIDError as error:
                output.failure(type(error)(f"{place}{error}"), subject=cells["subject"])
                yield output.Exit.ERROR

    with access.opened(permission, changing=True) as registry:
        output.finish(list(codes(registry)))


def _report(subject_id: str, done: str, entry: AuditEntry | None = None) -> None:
    receipt = {"receipt": entry.receipt} if entry else {}
    text = f"{subject_id}: {done}" + (f" (receipt {entry.receipt})" if entry else "")
    output.result({"subject": subject_id, "done": done, **receipt}, text)


def _record(subject: Subject) -> dict[str, object]:
    facts = {name: value for name, value in vars(subject).items() if name != "id"}
    return {
        "subject": subject.id,
        **facts,
        "consent": vars(subject.consent),
        "eyes": " and ".join(subject.sides),
        "expires": subject.expires_at.astimezone().date(),
    }
