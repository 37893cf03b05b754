"""`retinaid audit`."""

from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from cli import output
from cli.store import access
from cli.store.days import parse_day

COLUMNS = ("number", "when", "action", "outcome", "subject", "operator", "station", "reason", "detail")


def audit(
    subject: Annotated[str | None, typer.Option(help="Only this subject's entries.")] = None,
    since: Annotated[str | None, typer.Option(metavar="DAY", help="From this day on.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DAY", help="Up to and including this day.")] = None,
    action: Annotated[str | None, typer.Option(help="Such as enroll, verify, identify or erase.")] = None,
    outcome: Annotated[str | None, typer.Option(help="Such as match, no_match, retake or denied.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Only the newest entries.")] = None,
    export: Annotated[Path | None, typer.Option(help="Write them to this CSV file instead.")] = None,
    verify: Annotated[bool, typer.Option("--verify", help="Check that no entry has been altered.")] = False,
) -> None:
    """List the audit trail, newest first; or export it, or verify it."""
    from enrollment_db import AuditFilter, clock
    from enrollment_db.audit import as_row

    wanted = AuditFilter(
        subject, parse_day(since) if since else None, parse_day(until) if until else None, outcome, action
    )
    if export and limit:
        raise output.UsageError("An export holds every entry that the filters choose. Leave out --limit.")
    if not (verify or export) and access.no_store_yet():
        return
    with access.opened(supervised=export is not None) as registry:
        if verify:
            entries = registry.audit.verify()
            output.result({"intact": True, "entries": entries}, f"All {entries:,} entries are intact.")
        if export:
            entries = registry.audit.export(export, wanted)
            output.result({"file": export, "entries": entries}, f"Wrote {entries:,} entries to {export}.")
        if not (verify or export):
            listed = islice(registry.audit.each(wanted), limit)
            output.table((as_row(entry) | {"when": clock.spoken(entry.time)} for entry in listed), COLUMNS)
