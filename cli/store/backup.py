"""`retinaid backup` and `restore`."""

from pathlib import Path
from typing import Annotated

import typer

from cli import output
from cli.store import access
from cli.store.access import Yes

PASSPHRASE = ("backup passphrase", "RETINAID_BACKUP_PASSPHRASE")


def backup(
    file: Annotated[Path | None, typer.Argument(help="The file to write.")] = None,
    daily: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Start daily backups there.")] = None,
    due: Annotated[bool, typer.Option("--due", help="Make today's daily backup, unless it exists.")] = False,
    stop_daily: Annotated[bool, typer.Option("--stop-daily", help="Stop the daily backups.")] = False,
) -> None:
    """Write one encrypted file that restores on any machine.

    The passphrase comes from a prompt or RETINAID_BACKUP_PASSPHRASE.
    """
    if [bool(file), bool(daily), due, stop_daily].count(True) != 1:
        raise output.UsageError("Give one of FILE, --daily FOLDER, --due and --stop-daily.")
    with access.opened(create=daily is not None, supervised=not due) as registry:
        if file:
            registry.backups.create(file, access.secret(*PASSPHRASE, twice=True))
        elif stop_daily:
            registry.backups.schedule(None)
        else:
            if daily:
                registry.backups.schedule(daily, access.secret(*PASSPHRASE, twice=True))
            if not registry.settings.get().backup_folder:
                raise output.UsageError("No daily backup is set up. Use --daily FOLDER first.")
            file = registry.backups.run_daily()
    idle = "Daily backups are off." if stop_daily else "Today's backup exists."
    output.result({"file": file}, f"Wrote and verified {file}." if file else idle)


def restore(file: Annotated[Path, typer.Argument(help="The backup.")], yes: Yes = False) -> None:
    """Restore a backup. Whoever was erased or suspended since stays so.

    The passphrase comes from a prompt or RETINAID_BACKUP_PASSPHRASE.
    """
    from enrollment_db import store_path

    path, passphrase = store_path(output.options.store), access.secret(*PASSPHRASE)
    if not path.exists():
        _recover(file, passphrase)
    elif problem := _why_unusable():
        output.note(problem)
        access.confirm(f"This sets {path} aside and replaces it.", yes)
        _recover(file, passphrase)
    else:
        with access.opened(supervised=True) as registry:
            access.confirm(f"This replaces {path} and its {registry.subjects.count():,} subjects.", yes)
            registry.backups.restore(file, passphrase)
    output.result({"file": file, "store": path, "done": "restored"}, f"Restored {file} to {path}.")


def _why_unusable() -> str | None:
    from enrollment_db import StoreDamaged, StoreKeyError

    try:
        with access.opened() as registry:
            registry.upkeep.check()
    except (StoreDamaged, StoreKeyError) as error:
        return str(error)
    return None


def _recover(file: Path, passphrase: str) -> None:
    from enrollment_db import Registry

    recovery = access.with_key_passphrase(
        lambda key_passphrase: Registry.recover(
            file, passphrase, output.options.store, key_passphrase=key_passphrase, sign_in=access.sign_in
        )
    )
    if recovery.set_aside:
        output.note(f"The old store is now {recovery.set_aside}. Delete it once all is well.")
    if recovery.bars_lost:
        output.note("It could not be read, so repeat the erasures and suspensions made since the backup.")
