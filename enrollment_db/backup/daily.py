"""Daily backups: today's follows the store, and the earlier ones follow its erasures."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from enrollment_db.access.permissions import Permission
from enrollment_db.access.session import Session, is_door
from enrollment_db.audit.chain import record
from enrollment_db.errors import BackupError, StoreDamaged, WrongPassphrase
from enrollment_db.settings.values import read_settings
from enrollment_db.store import Transaction
from enrollment_db.store.embedded import copies
from enrollment_db.store.embedded.cipher import Key
from enrollment_db.subjects.erasing import apply_erasures
from enrollment_db.support import clock
from enrollment_db.support.files import exclusive, remove_drafts

SUFFIX = ".retinaid-backup"
KEY, TIME, ENTRY, GENERATION = (f"own.daily.{name}" for name in ("key", "time", "entry", "generation"))
"""The backups' key, and the store's time, last entry and generation at the latest one."""
OVERDUE_DAYS = 3
"""A weekend with the station off is no cause for alarm."""


def run_daily(session: Session) -> Path | None:
    with session.read(Permission.PUBLIC) as tx:
        if not _is_due(tx):
            return None
    with exclusive(session.store.file.path):
        with session.read(Permission.MAINTAIN) as tx:
            if not _is_due(tx):
                return None
            settings, key = read_settings(tx), Key(*map(bytes.fromhex, tx.get(KEY)))
        folder, series = Path(settings.backup_folder), f"daily-{session.store.file.label}-"
        if not folder.is_dir():
            raise BackupError(f"The backup folder {folder} is missing. Connect its disk, or choose another.")
        today = folder / f"{series}{_day(tx.now)}{SUFFIX}"
        remove_drafts(folder, series)
        done = _write_today(session, today, key)
        earlier = sorted((path for path in folder.glob(f"{series}*{SUFFIX}") if path != today), reverse=True)
        for old in earlier[settings.backups_kept - 1 :]:
            old.unlink(missing_ok=True)
        if done[GENERATION] != tx.get(GENERATION):
            _erase_in(session, earlier[: settings.backups_kept - 1], key)
        with session.store.local(write=True) as local:
            for name, value in done.items():
                local.put(name, value)
    return today


def reminder(tx: Transaction) -> str | None:
    if is_door(tx):
        return None
    if not read_settings(tx).backup_folder:
        return "No daily backup is set up. Choose a backup folder, on another disk if you can."
    if abs(tx.now - tx.get(TIME, 0)) > OVERDUE_DAYS * clock.DAY:
        return "There is no recent daily backup. Check that the backup folder can be reached."
    return None


def _is_due(tx: Transaction) -> bool:
    if not read_settings(tx).backup_folder or is_door(tx):
        return False
    return _day(tx.get(TIME, 0)) != _day(tx.now) or tx.get(ENTRY) != tx.entries.last_number()


def _write_today(session: Session, file: Path, key: Key) -> dict[str, float]:
    """The entry of a new file comes first: no copy leaves the store unrecorded."""
    with session.write(Permission.MAINTAIN) as tx:
        if not file.exists():
            record(tx, "export", detail="daily backup")
        done = {TIME: tx.now, ENTRY: tx.entries.last_number(), GENERATION: tx.generation}
    with suppress(BackupError, StoreDamaged, WrongPassphrase):
        if file.exists():
            copies.update_copy(session.store, file, key)
            return done
    copies.write_copy(session.store, file, key)
    return done


def _erase_in(session: Session, files: list[Path], key: Key) -> None:
    """A file under an earlier passphrase cannot be opened, and is left to age out."""
    with session.read(Permission.MAINTAIN) as tx:
        erasures = tx.restrictions.erasures()
    for file in files:
        with suppress(StoreDamaged, WrongPassphrase), copies.changing_copy(file, key) as copy:
            if copy.restrictions.erasures() != erasures:
                apply_erasures(copy, erasures)


def _day(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds):%Y-%m-%d}"
