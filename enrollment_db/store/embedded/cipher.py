"""Connections to SQLCipher files, and what their failures mean to an operator."""

import re
import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import sqlcipher3
from sqlite_utils import Database

from enrollment_db.errors import StoreDamaged, StoreError, StoreKeyError
from enrollment_db.support.passphrases import KEY_BYTES

PAGE_BYTES = 8192
"""One template fits on one page."""
BUSY_SECONDS = 30
"""How long to wait for another process's transaction, before telling the operator of it."""
CACHE_KILOBYTES = 65_536
"""Holds the list of 100,000 subjects, decrypted, between searches."""

SESSION = f"""
    PRAGMA foreign_keys = ON;
    PRAGMA secure_delete = ON;
    PRAGMA journal_mode = DELETE;
    PRAGMA synchronous = EXTRA;
    PRAGMA fullfsync = ON;
    PRAGMA temp_store = MEMORY;
    PRAGMA cache_size = -{CACHE_KILOBYTES};
"""
"""Erased bytes leave the disk at once only with secure_delete and a journal that is deleted."""

DAMAGED = "is damaged. Restore a backup with `retinaid restore`."
PROBLEMS = {
    "BUSY": "is busy with another process's long job. Try again when that has finished.",
    "FULL": "cannot grow, because the disk is full. Nothing was changed. Free some space and try again.",
    "IOERR": "cannot be read or written. Check the disk and its free space.",
    "READONLY": "cannot be written. Check its permissions and its folder's.",
    "CANTOPEN": "cannot be opened. Check its permissions and its folder's.",
}


class WrongKey(StoreKeyError):
    """The key does not open the file's first page."""


@dataclass(frozen=True)
class Key:
    secret: bytes = field(repr=False)
    salt: bytes
    """The file's first bytes. They are not secret and never change, so they name its key."""

    @classmethod
    def random(cls, salt: bytes) -> "Key":
        return cls(secrets.token_bytes(KEY_BYTES), salt)

    @property
    def literal(self) -> str:
        return f"x'{self.secret.hex()}{self.salt.hex()}'"


@contextmanager
def explained(path: Path, damaged: str = DAMAGED) -> Iterator[None]:
    """Turn SQLite's errors into ones that say what to do."""
    try:
        yield
    except (sqlcipher3.IntegrityError, sqlcipher3.ProgrammingError):
        raise
    except sqlcipher3.DatabaseError as error:
        if _code(error) in PROBLEMS:
            raise StoreError(f"{path} {PROBLEMS[_code(error)]}") from error
        raise StoreDamaged(f"{path} {damaged}") from error


def connect(path: Path, key: Key) -> Database:
    """Raises WrongKey. The file is never created."""
    connection = _keyed(path, key)
    try:
        _start(connection, SESSION)
    except BaseException:
        connection.close()
        raise
    return Database(connection, execute_plugins=False)


def read_salt(path: Path) -> bytes:
    """Asks SQLite, because closing a file in any other way drops this process's locks on it."""
    with closing(_keyed(path, Key(bytes(KEY_BYTES), b""))) as connection:
        return bytes.fromhex(connection.execute("PRAGMA cipher_salt").fetchone()[0])


@contextmanager
def transaction(db: Database, *, write: bool) -> Iterator[None]:
    """A writer takes its lock first: one that reads and then upgrades would fail instead of waiting.

    Raises WrongKey on entry if the key has been rotated since connecting.
    """
    try:
        _start(db.conn, "BEGIN IMMEDIATE;" if write else "BEGIN;")
        yield
        db.conn.execute("COMMIT")
    finally:
        db.conn.rollback()


@contextmanager
def attached(db: Database, path: Path, key: Key) -> Iterator[None]:
    """Make another encrypted file's tables available as `other`."""
    db.conn.execute("ATTACH ? AS other KEY ?", [_uri(path), key.literal])
    try:
        yield
    finally:
        db.conn.execute("DETACH other")


def is_intact(db: Database) -> bool:
    """Reads every page."""
    return (
        not db.execute("PRAGMA cipher_integrity_check").fetchall()
        and db.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)]
        and not db.execute("PRAGMA foreign_key_check").fetchall()
    )


def try_rekey(db: Database, key: Key) -> None:
    """SQLCipher does not say why this fails, or even that it has. Connect again to see which key holds."""
    with suppress(sqlcipher3.OperationalError):
        db.conn.execute(f'PRAGMA rekey = "{key.literal}"').fetchall()


def _start(connection: Any, statements: str) -> None:
    """SQLCipher tries the key only when it first reads a page."""
    try:
        connection.executescript(f"{statements} SELECT 1 FROM sqlite_master LIMIT 1")
    except sqlcipher3.DatabaseError as error:
        if _code(error) == "NOTADB":
            raise WrongKey("The store's key was changed meanwhile. Try again.") from error
        raise


def _keyed(path: Path, key: Key) -> Any:
    connection = sqlcipher3.connect(
        _uri(path), uri=True, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )
    if not connection.execute("PRAGMA cipher_version").fetchone():
        raise StoreError("This SQLite cannot encrypt. Reinstall the sqlcipher3 package.")
    connection.execute("PRAGMA cipher_log_level = NONE")
    connection.execute(f"PRAGMA cipher_default_page_size = {PAGE_BYTES}")  # Attached files use it too.
    connection.execute(f'PRAGMA key = "{key.literal}"')
    return connection


def _uri(path: Path) -> str:
    """SQLite takes no host in a URI, so a Windows share's server stays in the path."""
    return re.sub("^file://(?!/)", "file:////", path.absolute().as_uri()) + "?mode=rw"


def _code(error: Exception) -> str:
    """`IOERR` for SQLITE_IOERR_WRITE."""
    return getattr(error, "sqlite_errorname", "SQLITE_ERROR").split("_")[1]
