"""Backups: one encrypted file each, which a passphrase opens on any machine."""

from contextlib import nullcontext
from functools import partial
from pathlib import Path

from engine.errors import RetinaIDError
from enrollment_db.access.permissions import Permission
from enrollment_db.access.session import Session
from enrollment_db.audit.chain import inspect, record
from enrollment_db.backup import daily
from enrollment_db.backup.restoring import Restore, Undo
from enrollment_db.backup.roster import RESTORES
from enrollment_db.errors import BackupError
from enrollment_db.records import RestoreChanges
from enrollment_db.settings.values import write_settings
from enrollment_db.store.embedded import copies
from enrollment_db.store.embedded.cipher import Key
from enrollment_db.support.files import exclusive, require_free
from enrollment_db.support.passphrases import new_salt, require_strong, stretch


class Backups:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._file = session.store.file

    def create(self, file: Path, passphrase: str, *, replace: bool = False) -> None:
        """Any file there needs `replace`, except a backup of this store under the same passphrase."""
        self._session.require(Permission.ADMINISTER)
        self._file.require_unrelated(file)
        key = _key_from(passphrase)
        if not replace:
            require_free(file, partial(self._is_earlier_backup, passphrase))
        with self._session.write(Permission.ADMINISTER) as tx:
            record(tx, "export", detail="backup")  # First, so that no copy leaves the store unrecorded.
        with exclusive(self._file.path):
            copies.write_copy(self._session.store, file, key)

    def schedule(self, folder: Path | None, passphrase: str = "") -> None:
        """Start daily backups, or with None, stop them."""
        self._session.require(Permission.ADMINISTER)
        key = None if folder is None else _key_from(passphrase)
        if folder is not None:
            _make_folder(folder)
        with self._session.write(Permission.ADMINISTER) as tx:
            name = "" if folder is None else str(folder.absolute())
            if (
                key
                and (old := tx.get(daily.KEY))
                and stretch(passphrase, bytes.fromhex(old[1])).hex() == old[0]
            ):
                key = Key(*map(bytes.fromhex, old))  # So that erasures still reach the earlier files.
            write_settings(tx, {"backup_folder": name})
            tx.put(daily.KEY, key and [key.secret.hex(), key.salt.hex()])
            tx.put(daily.TIME, None)
            record(tx, "settings", detail=f"backup_folder: {name!r}")

    def run_daily(self) -> Path | None:
        """Make today's backup or bring it up to date, and return it. None if there was nothing to do."""
        return daily.run_daily(self._session)

    def reminder(self) -> str | None:
        with self._session.read(Permission.PUBLIC) as tx:
            return daily.reminder(tx)

    def preview(self, file: Path, passphrase: str) -> RestoreChanges:
        """What `restore` would change."""
        key = self._key_of(file, passphrase)
        with copies.reading_copy(file, key) as backup, self._session.read(Permission.ADMINISTER) as tx:
            return Restore(tx, backup).changes()

    def restore(self, file: Path, passphrase: str) -> RestoreChanges:
        """Make the roster the backup's, in one transaction that `undo` reverses.

        Every restriction, every entry, the accounts and the settings chosen here stay.
        """
        key = self._key_of(file, passphrase)
        copies.verify_copy(file, key)
        with copies.reading_copy(file, key) as backup:
            theirs = inspect(lambda: nullcontext(backup))
            ours = inspect(partial(self._session.read, Permission.ADMINISTER))
            with self._session.write(Permission.ADMINISTER) as tx:
                changes = Restore(tx, backup).apply(ours, theirs)
        self._file.remove_safety_copy()
        if changes.erased:
            self._file.remove_copies()
        return changes

    @property
    def can_undo(self) -> bool:
        with self._session.read(Permission.PUBLIC) as tx:
            return bool(tx.get(RESTORES))

    def preview_undo(self) -> RestoreChanges:
        with self._session.read(Permission.ADMINISTER) as tx:
            return Undo(tx).changes()

    def undo(self) -> RestoreChanges:
        """Reverse the latest restore that has not been undone."""
        with self._session.write(Permission.ADMINISTER) as tx:
            return Undo(tx).apply()

    def _key_of(self, file: Path, passphrase: str) -> Key:
        self._session.require(Permission.ADMINISTER)
        self._file.require_unrelated(file)
        return copies.key_of_copy(file, passphrase)

    def _is_earlier_backup(self, passphrase: str, file: Path) -> bool:
        """By its last entry, which this store's trail must hold."""
        try:
            with copies.reading_copy(file, copies.key_of_copy(file, passphrase)) as backup:
                last = [
                    entry.facts.receipt
                    for entry in backup.entries.chained(backup.entries.last_number() - 1, 1)
                ]
        except RetinaIDError:
            return False
        with self._session.read(Permission.ADMINISTER) as tx:
            return bool(tx.entries.known_receipts(last))


def _key_from(passphrase: str) -> Key:
    require_strong(passphrase)
    salt = new_salt()
    return Key(stretch(passphrase, salt), salt)


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise BackupError(f"{folder} cannot be the backup folder: {error.strerror}.") from error
