"""Backups: one encrypted file each, which a passphrase opens on any machine."""

from datetime import datetime
from pathlib import Path

from enrollment_db import clock
from enrollment_db.chain import record, verify_chain
from enrollment_db.configuration import read_settings, write_settings
from enrollment_db.errors import BackupError, StoreDamaged
from enrollment_db.files import exclusive, remove_drafts
from enrollment_db.passphrases import new_salt, require_strong, stretch
from enrollment_db.store import Store
from enrollment_db.store.cipher import Key
from enrollment_db.supervisor import Supervisor

SUFFIX = ".retinaid-backup"
OVERDUE_DAYS = 3
"""A weekend with the station off is no cause for alarm."""


class Backups:
    def __init__(self, store: Store, supervisor: Supervisor) -> None:
        self._store = store
        self._supervisor = supervisor

    def create(self, file: Path, passphrase: str) -> None:
        """Takes the supervisor."""
        self._supervisor.require()
        self._store.require_unrelated(file)
        self._write(file, _key_from(passphrase), "backup")

    def schedule(self, folder: Path | None, passphrase: str = "") -> None:
        """Start daily backups, or with None, stop them. Takes the supervisor."""
        self._supervisor.require()
        key = None if folder is None else _key_from(passphrase)
        if folder is not None:
            _make_folder(folder)
        with self._store.write() as tx:
            name = "" if folder is None else str(folder.absolute())
            write_settings(tx, {"backup_folder": name})
            tx.put("backup_secret", key.secret if key else b"")
            tx.put("backup_salt", key.salt if key else b"")
            tx.put("backup_time", 0)
            record(tx, "settings", detail=f"backup_folder: {name!r}")

    def run_daily(self) -> Path | None:
        """If today's backup is due: make it, verify it, drop the old ones, and return it."""
        if not self._is_due():
            return None
        with exclusive(self._store.path):
            return self._make_daily() if self._is_due() else None

    def reminder(self) -> str | None:
        with self._store.read() as tx:
            if not read_settings(tx).backup_folder:
                return "No daily backup is set up. Choose a backup folder, on another disk if you can."
            if clock.now() - tx.get("backup_time", 0) > OVERDUE_DAYS * clock.DAY:
                return "There is no recent daily backup. Check that the backup folder can be reached."
        return None

    def restore(self, file: Path, passphrase: str) -> None:
        """Replace the subjects with the backup's, in one transaction. Takes the supervisor.

        Erasures, suspensions, end dates and locks stay in force, and so do the settings chosen here.
        """
        self._supervisor.require()
        self._store.require_unrelated(file)
        key = Store.key_of_copy(file, passphrase)
        with self._store.replace_from(file, key, trail_is_sound=self._trail_is_sound()) as tx:
            record(tx, "restore")

    def _trail_is_sound(self) -> bool:
        try:
            verify_chain(self._store)
        except StoreDamaged:
            return False
        return True

    def _is_due(self) -> bool:
        with self._store.read() as tx:
            return bool(read_settings(tx).backup_folder) and _day(tx.get("backup_time", 0)) != _day(
                clock.now()
            )

    def _make_daily(self) -> Path:
        with self._store.read() as tx:
            settings, key = read_settings(tx), Key(tx.get("backup_secret"), tx.get("backup_salt"))
        folder, series = Path(settings.backup_folder), f"daily-{self._store.label}-"
        if not folder.is_dir():
            raise BackupError(f"The backup folder {folder} is missing. Connect its disk, or choose another.")
        file = folder / f"{series}{_day(clock.now())}{SUFFIX}"
        remove_drafts(folder, series)
        self._write(file, key, "daily backup")
        with self._store.write() as tx:
            tx.put("backup_time", clock.now())
        earlier = sorted((path for path in folder.glob(f"{series}*{SUFFIX}") if path != file), reverse=True)
        for old in earlier[settings.backups_kept - 1 :]:
            old.unlink(missing_ok=True)
        return file

    def _write(self, file: Path, key: Key, what: str) -> None:
        """The entry comes first: no copy leaves the store unrecorded."""
        with self._store.write() as tx:
            record(tx, "export", detail=what)
        self._store.copy(file, key)


def _key_from(passphrase: str) -> Key:
    require_strong(passphrase)
    salt = new_salt()
    return Key(stretch(passphrase, salt), salt)


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise BackupError(f"{folder} cannot be the backup folder: {error.strerror}.") from error


def _day(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds):%Y-%m-%d}"
