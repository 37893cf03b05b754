"""`retinaid audit`."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cli import output
from cli.store import access
from cli.store.access import Yes
from engine.errors import RetinaIDError

if TYPE_CHECKING:
    from enrollment_db import AuditEntry, Registry, Summary

COLUMNS = (
    "number",
    "when",
    "action",
    "outcome",
    "subject",
    "name",
    "operator",
    "station",
    "reason",
    "detail",
)


def audit(
    subject: Annotated[str | None, typer.Option(help="Only this subject's entries.")] = None,
    since: Annotated[str | None, typer.Option(metavar="DAY", help="From this day on.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DAY", help="Up to and including this day.")] = None,
    action: Annotated[str | None, typer.Option(help="Such as enroll, verify, identify or erase.")] = None,
    outcome: Annotated[str | None, typer.Option(help="Such as match, no_match, retake or denied.")] = None,
    who: Annotated[
        str | None, typer.Option(help="Only of subjects whose id, name or group contains this.")
    ] = None,
    let_in: Annotated[bool, typer.Option("--let-in", help="Only matches and manual admissions.")] = False,
    operator: Annotated[str | None, typer.Option(help="Only this operator's entries.")] = None,
    station: Annotated[str | None, typer.Option(help="Only this station's entries.")] = None,
    receipt: Annotated[str | None, typer.Option(help="Only the entry with this receipt.")] = None,
    recent: Annotated[
        bool, typer.Option("--recent", help="This station's latest checks, for a guard.")
    ] = False,
    limit: Annotated[int | None, typer.Option(min=1, help="Only the newest entries.")] = None,
    export: Annotated[Path | None, typer.Option(help="Write them to this CSV file instead.")] = None,
    verify: Annotated[bool, typer.Option("--verify", help="Check that no entry has been altered.")] = False,
    note_damage: Annotated[
        bool,
        typer.Option("--note-damage", help="Record that entries have been altered, and go on from there."),
    ] = False,
    yes: Yes = False,
) -> None:
    """List the audit trail, newest first; or export it, or verify it."""
    from enrollment_db import AuditFilter
    from enrollment_db.support.days import parse_day

    first, last = (parse_day(day) if day else None for day in (since, until))
    wanted = AuditFilter(subject, first, last, outcome, action, operator, station, receipt, who, let_in)
    if export and limit:
        raise output.UsageError("An export holds every entry that the filters choose. Leave out --limit.")
    if recent and (export or wanted != AuditFilter()):
        raise output.UsageError("--recent takes no filter but --limit.")
    is_listing = not (verify or export or note_damage)
    if is_listing and access.no_store_yet():
        return
    listing = "SEE_RECENT_CHECKS" if recent else "READ_TRAIL" if is_listing else "MAINTAIN"
    with access.opened("ADMINISTER" if note_damage else "EXPORT_TRAIL" if export else listing) as registry:
        trail = registry.audit
        if note_damage:
            noted = trail.note_damage()
            output.result({"noted": noted}, "Recorded the damage." if noted else "No entry has been altered.")
        if verify:
            entries, notes = trail.verify(), trail.damage_notes()
            output.result({"intact": True, "entries": entries, "damage_notes": notes}, intact(entries, notes))
        if export:
            entries = access.replacing(lambda replace: trail.export(export, wanted, replace=replace), yes)
            output.result({"file": export, "entries": entries}, f"Wrote {entries:,} entries to {export}.")
        if is_listing:
            _list(trail.recent_checks(limit or 20) if recent else islice(trail.each(wanted), limit))


def summary(
    since: Annotated[
        str | None, typer.Option(metavar="DAY", help="Default: 29 days before the last.")
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="DAY", help="The last day. Default: today.")] = None,
    pdf: Annotated[Path | None, typer.Option(help="Also write it to this file, with charts.")] = None,
    yes: Yes = False,
) -> None:
    """Count a period's checks by station and outcome, its retakes by cause, and its locks."""
    from enrollment_db.support.days import parse_day

    last = parse_day(until) if until else date.today()
    first = parse_day(since) if since else date.fromordinal(max(1, last.toordinal() - 29))
    with access.opened("EXPORT_TRAIL" if pdf else "READ_TRAIL") as registry:
        found = registry.audit.summary(first, last)
        if pdf:
            access.replacing(lambda replace: registry.audit.require_writable(pdf, replace=replace), yes)
            _write_pdf(registry, found, pdf)

    def counts(by_name: dict[str, int]) -> str:
        return ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in by_name.items()) or "none"

    lines = [
        f"From {first} to {last}",
        *(f"{station}: {counts(outcomes)}" for station, outcomes in found.by_station.items()),
        f"Retakes: {counts(found.retakes)}",
        f"Locks: {found.locks:,}, which denied {found.locked_out:,} checks",
    ]
    output.result(vars(found) | {"by_day": {str(day): each for day, each in found.by_day.items()}}, lines)


def _write_pdf(registry: Registry, found: Summary, file: Path) -> None:
    from gui.requirements import painting_problem

    if problem := painting_problem():
        raise RetinaIDError(problem)
    from PySide6.QtWidgets import QApplication

    from gui import theme
    from gui.summary.report import write_summary

    if QApplication.instance() is None:
        theme.set_up(QApplication(["retinaid", "-platform", "offscreen"]))
    write_summary(registry, found, file)


def intact(entries: int, damage_notes: int) -> str:
    but = ", apart from the damage that `retinaid audit --action damage` lists" if damage_notes else ""
    return f"All {entries:,} entries are intact{but}."


def _list(entries: Iterable[AuditEntry]) -> None:
    from enrollment_db.audit.trail import as_row
    from enrollment_db.support import clock

    output.table((as_row(entry) | {"when": clock.local_text(entry.time)} for entry in entries), COLUMNS)
