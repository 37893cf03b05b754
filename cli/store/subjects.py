"""The commands that list, change and erase subjects."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from cli import output
from cli.store import access
from cli.store.access import SubjectId, Yes
from engine.errors import RetinaIDError

if TYPE_CHECKING:
    from enrollment_db import AuditEntry, Subject

SubjectIds = Annotated[list[str] | None, typer.Argument(metavar="[SUBJECT]...", help="The subjects' ids.")]
OneSubject = Annotated[str | None, typer.Argument(help="The subject's id.")]
Csv = Annotated[Path | None, typer.Option(help="Take the ids from this file's column `subject`.")]


def subjects(
    text: Annotated[str, typer.Argument(help="Only those whose id, name or group contains this.")] = "",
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
    output.table(
        map(_record, found), ("subject", "name", "captures", "eyes", "status", "expires", "member_of")
    )


def rename(
    subject: OneSubject = None,
    new_id: Annotated[str | None, typer.Argument(help="The new id.")] = None,
    name: Annotated[str | None, typer.Option(help="The new name.")] = None,
    csv: Annotated[Path | None, typer.Option(help="Many at once: subject, and new_id or name.")] = None,
) -> None:
    """Change a subject's id or name."""
    if subject and name == "" and not csv:
        with access.opened("EDIT", changing=True) as registry:
            registry.subjects.rename(subject, new_id=new_id, name="")
        _report(subject, "renamed")
    else:
        _change_each(
            "rename", "renamed", [subject] if subject else [], csv, new_id=new_id or "", name=name or ""
        )


def end_date(
    subject: OneSubject = None,
    day: Annotated[str, typer.Argument(help="The last valid day, as 2031-12-31, or none.")] = "",
    csv: Annotated[Path | None, typer.Option(help="Many at once: subject and end_date.")] = None,
) -> None:
    """Set the last day on which a subject's checks pass."""
    _change_each("end_date", "end date set", [subject] if subject else [], csv, end_date=day)


def groups(
    subject: OneSubject = None,
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[GROUP]...", help="Their groups, or none.")
    ] = None,
    csv: Annotated[Path | None, typer.Option(help="Many at once: subject and groups.")] = None,
) -> None:
    """Set a subject's groups, or without any, show them."""
    if subject and not (names or csv):
        with access.opened("LOOK_UP") as registry:
            found = registry.subjects.get(subject)
        output.result(
            {"subject": found.id, "groups": found.groups}, f"{found.id}: {', '.join(found.groups) or 'none'}"
        )
    else:
        _change_each("groups", "groups set", [subject] if subject else [], csv, groups=",".join(names or []))


def pin(
    subject: SubjectId, remove: Annotated[bool, typer.Option("--remove", help="Remove it.")] = False
) -> None:
    """Set a subject's PIN, from a prompt or RETINAID_NEW_PIN."""
    with access.opened("EDIT", changing=True) as registry:
        registry.subjects.get(subject)
        registry.subjects.set_pin(
            subject, None if remove else access.secret("new PIN", "RETINAID_NEW_PIN", twice=True)
        )
    _report(subject, "PIN removed" if remove else "PIN set")


def merge(
    keep: Annotated[str, typer.Argument(help="The id that stays.")],
    other: Annotated[str, typer.Argument(help="The id that goes.")],
    yes: Yes = False,
) -> None:
    """Make one subject of two whose eyes show that they are one person."""
    access.confirm(f"This makes {other} a part of {keep} for good.", yes)
    with access.opened("EDIT", changing=True) as registry:
        output.load_engine()
        _report(keep, f"merged with {other}", registry.subjects.merge(keep, other))


def suspend(ids: SubjectIds = None, csv: Csv = None) -> None:
    """Deny a subject's checks until they are resumed."""
    _change_each("suspend", "suspended", ids, csv)


def resume(ids: SubjectIds = None, csv: Csv = None) -> None:
    """End a suspension."""
    _change_each("resume", "resumed", ids, csv)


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
    else:
        _change_each("unlock", "unlocked", ids, csv)


def erase(ids: SubjectIds = None, csv: Csv = None, yes: Yes = False) -> None:
    """Erase all of a subject's data for good."""
    _change_each("erase", "erased", ids, csv, yes)


def purge(yes: Yes = False) -> None:
    """Erase every expired subject."""
    from enrollment_db import Status
    from enrollment_db.support.text import listed

    with access.opened("ERASE", changing=True) as registry:
        expired = [subject.id for subject in registry.subjects.search(status=Status.EXPIRED, limit=-1)]
        if not expired:
            output.note("No subject has expired.")
            return
        if warning := registry.subjects.clock_warning():
            output.note(f"Warning: {warning}")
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


def _change_each(
    action: str, done: str, ids: list[str] | None, csv: Path | None, confirmed: bool = True, /, **cells: str
) -> None:
    """Make the change to each of the ids, with these cells, or to each row of the file."""
    from enrollment_db import Change, ChangeRow, read_changes
    from enrollment_db.support.text import listed

    if bool(ids) == bool(csv):
        raise output.UsageError("Give either a subject or --csv FILE.")
    change, codes = Change(action), []
    rows = read_changes(csv, change) if csv else [ChangeRow(subject, 0, cells) for subject in ids or []]
    access.confirm(f"This {action}s {listed([row.subject for row in rows])} for good.", confirmed)
    with access.opened(change.permission.name, changing=True) as registry:
        for row in output.progress(rows, "Changing", len(rows)):
            try:
                _report(row.subject, done, registry.subjects.apply(change, row))
            except RetinaIDError as error:
                place = f"{csv} line {row.line}: " if csv else ""
                output.failure(type(error)(f"{place}{error}"), subject=row.subject)
                codes.append(output.Exit.ERROR)
    output.finish(codes)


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
        "member_of": ", ".join(subject.groups),
        "eyes": " and ".join(subject.sides),
        "expires": subject.expires_at.astimezone().date(),
    }
