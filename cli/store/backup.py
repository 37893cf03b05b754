"""`retinaid backup` and `restore`."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cli import output
from cli.store import access
from cli.store.access import Yes

if TYPE_CHECKING:
    from enrollment_db import RestoreChanges

PASSPHRASE = ("backup passphrase", "RETINAID_BACKUP_PASSPHRASE")


def backup(
    file: Annotated[Path | None, typer.Argument(help="The file to write.")] = None,
    daily: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Start daily backups there.")] = None,
    due: Annotated[bool, typer.Option("--due", help="Bring today's daily backup up to date.")] = False,
    stop_daily: Annotated[bool, typer.Option("--stop-daily", help="Stop the daily backups.")] = False,
    yes: Yes = False,
) -> None:
    """Write one encrypted file that restores on any machine.

    The passphrase comes from a prompt or RETINAID_BACKUP_PASSPHRASE.
    """
    if [bool(file), bool(daily), due, stop_daily].count(True) != 1:
        raise output.UsageError("Give one of FILE, --daily FOLDER, --due and --stop-daily.")
    with access.opened("MAINTAIN" if due else "ADMINISTER", create=daily is not None) as registry:
        if file:
            create = partial(registry.backups.create, file, access.secret(*PASSPHRASE, twice=True))
            access.replacing(lambda replace: create(replace=replace), yes)
        elif stop_daily:
            registry.backups.schedule(None)
        else:
            if daily:
                registry.backups.schedule(daily, access.secret(*PASSPHRASE, twice=True))
            if not registry.settings.get().backup_folder:
                raise output.UsageError("No daily backup is set up. Use --daily FOLDER first.")
            file = registry.backups.run_daily()
    idle = "Daily backups are off." if stop_daily else "Today's backup is up to date."
    output.result({"file": file}, f"Wrote {file}." if file else idle)


def restore(
    file: Annotated[Path | None, typer.Argument(help="The backup.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Reverse the latest restore.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would change.")] = False,
    yes: Yes = False,
) -> None:
    """Make the roster a backup's. Every restriction and entry stays, and --undo reverses it.

    The passphrase comes from a prompt or RETINAID_BACKUP_PASSPHRASE.
    """
    from enrollment_db import store_path

    if bool(file) == undo:
        raise output.UsageError("Give either a backup or --undo.")
    path, passphrase = store_path(output.options.store), access.secret(*PASSPHRASE) if file else ""
    if file and (problem := _why_unusable(path)):
        changes = _recover(file, passphrase, problem, yes, dry_run)
    else:
        with access.opened("ADMINISTER", changing=not dry_run) as registry:
            backups = registry.backups
            changes = backups.preview(file, passphrase) if file else backups.preview_undo()
            if not dry_run:
                for line in changes.sentences():
                    output.note(line)
                access.confirm(f"This changes the roster of {path}.", yes)
                changes = backups.restore(file, passphrase) if file else backups.undo()
    done = "nothing" if dry_run else "restored" if file else "undone"
    text = (
        f"Restored {file} to {path}. To reverse that: retinaid restore --undo"
        if file
        else "Undid the restore."
    )
    output.result(
        {"file": file, "store": path, "done": done, **vars(changes)}, changes.sentences() if dry_run else text
    )


def _why_unusable(path: Path) -> str | None:
    from enrollment_db import StoreDamaged, StoreKeyError

    if not path.exists():
        return f"There is no store at {path} yet."
    try:
        with access.opened_unsigned() as registry:
            registry.maintenance.check()
    except (StoreDamaged, StoreKeyError) as error:
        return str(error)
    return None


def _recover(file: Path, passphrase: str, problem: str, yes: bool, dry_run: bool) -> RestoreChanges:
    from enrollment_db import Registry, store_path

    path = store_path(output.options.store)
    if dry_run:
        raise output.UsageError(
            f"{problem} A restore would make a new store, so there is nothing to compare."
        )
    if path.exists():
        output.note(problem)
        access.confirm(f"This replaces {path} with a new store, and keeps what can be read of it.", yes)
    recovery = access.with_key_passphrase(
        lambda key_passphrase: Registry.recover(
            file, passphrase, path, key_passphrase=key_passphrase, sign_in=access.sign_in
        )
    )
    for line in [*recovery.changes.sentences(), *recovery.advice]:
        output.note(line)
    return recovery.changes
