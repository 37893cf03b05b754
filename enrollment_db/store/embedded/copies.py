"""Encrypted files that hold a whole store: backups, and the safety copy of a rebuild."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path
from typing import Protocol

from sqlite_utils import Database

from enrollment_db.errors import BackupError, WrongPassphrase
from enrollment_db.store import mirror
from enrollment_db.store.connection import Connection
from enrollment_db.store.embedded import cipher
from enrollment_db.store.embedded.cipher import Key, WrongKey, explained
from enrollment_db.store.embedded.connection import FileConnection
from enrollment_db.store.embedded.file import initialize
from enrollment_db.store.embedded.migrations import format_of, migrate
from enrollment_db.store.schema import FORMAT
from enrollment_db.store.transaction import SERVER, SITE, Transaction
from enrollment_db.support import passphrases
from enrollment_db.support.files import private_file

UNCOPIED = "was not written, because it or the store is damaged. Run `retinaid doctor`."
DAMAGED_COPY = "is damaged. Use another backup."
CTRL_Z = b"\x1a"


class Source(Protocol):
    def read(self) -> AbstractContextManager[Transaction]: ...


def write_copy(source: Source, file: Path, key: Key) -> None:
    """It appears whole and verified, or not at all."""
    with private_file(file) as draft, explained(file, UNCOPIED):
        initialize(draft, key)
        with closing(cipher.connect(draft, key)) as db:
            db.conn.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            _fill(source, db)
        verify_copy(draft, key)


def update_copy(source: Source, file: Path, key: Key) -> None:
    """Bring an earlier copy of the same store up to date, in one transaction."""
    with _connected(file, key) as db:
        migrate(db, file)
        _fill(source, db)


def key_of_copy(file: Path, passphrase: str) -> Key:
    if not file.is_file() or file.stat().st_size < cipher.PAGE_BYTES:
        raise BackupError(f"{file} is missing or is not a RetinaID backup.")
    with explained(file):
        salt = cipher.read_salt(file)
    return Key(passphrases.stretch(passphrase, salt), salt)


def verify_copy(file: Path, key: Key) -> None:
    with _mended(file) as whole, _connected(whole, key) as db:
        if not cipher.is_intact(db):
            raise BackupError(f"{file} {DAMAGED_COPY}")


@contextmanager
def reading_copy(file: Path, key: Key) -> Iterator[Transaction]:
    """The file is never changed: one of an older format is migrated in a scratch folder."""
    with ExitStack() as stack:
        whole = stack.enter_context(_mended(file))
        db = stack.enter_context(_connected(whole, key))
        if format_of(db, file) < FORMAT:
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="retinaid-")), file.name)
            db = stack.enter_context(_connected(shutil.copyfile(whole, scratch), key))
            migrate(db, file)
        with cipher.transaction(db, write=False):
            yield Transaction(FileConnection(db))


@contextmanager
def changing_copy(file: Path, key: Key) -> Iterator[Transaction]:
    with _connected(file, key) as db:
        migrate(db, file)
        with cipher.transaction(db, write=True):
            yield Transaction(FileConnection(db))


def _fill(source: Source, db: Database) -> None:
    @contextmanager
    def read() -> Iterator[Connection]:
        with source.read() as tx:
            yield tx.db

    db.conn.execute("PRAGMA foreign_keys = OFF")
    with cipher.transaction(db, write=True):
        mirror.follow(read, FileConnection(db), leave_out=(SITE, SERVER))


@contextmanager
def _mended(file: Path) -> Iterator[Path]:
    """On Windows, version 0.1.0 cut off a backup's last byte if it was Ctrl-Z. A copy gets it back."""
    if (file.stat().st_size + 1) % cipher.PAGE_BYTES:
        yield file
        return
    with tempfile.TemporaryDirectory(prefix="retinaid-") as folder:
        with shutil.copyfile(file, Path(folder, file.name)).open("ab") as scratch:
            scratch.write(CTRL_Z)
        yield Path(folder, file.name)


@contextmanager
def _connected(file: Path, key: Key) -> Iterator[Database]:
    with explained(file, DAMAGED_COPY):
        try:
            db = cipher.connect(file, key)
        except WrongKey as error:
            raise WrongPassphrase(f"That is not the passphrase of {file}, or it is not a backup.") from error
        with closing(db):
            yield db
