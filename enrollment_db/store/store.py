"""The one way in to a store's file."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from pathlib import Path

from sqlite_utils import Database

from enrollment_db import passphrases
from enrollment_db.errors import (
    BackupError,
    InvalidInput,
    StoreDamaged,
    StoreError,
    StoreKeyError,
    WrongPassphrase,
)
from enrollment_db.files import beside, exclusive, private_file, remove_drafts
from enrollment_db.store import cipher, copies, schema
from enrollment_db.store.cipher import Key, WrongKey, explained
from enrollment_db.store.keys import Keychain, KeyFile
from enrollment_db.store.transaction import Transaction

SAFETY_COPY = ".before-rebuild"
UNCOPIED = "was not written, because the store is damaged. Run `retinaid doctor`."
DAMAGED_COPY = "is damaged. Use another backup."


class Store:
    """Threads share one connection and take turns. A read inside a transaction joins it."""

    def __init__(self, path: Path, keychain: Keychain, *, create: bool) -> None:
        self.path = path
        self._keychain = keychain
        self._turn = threading.RLock()
        if create and not path.exists():
            self._create()
        self._db: Database | None
        self._db, self._key = self._connect()
        self._closed = False

    def read(self) -> AbstractContextManager[Transaction]:
        """One consistent view."""
        return self._transaction(write=False)

    def write(self) -> AbstractContextManager[Transaction]:
        """Everything in the block is on the disk when it ends, or nothing is."""
        return self._transaction(write=True)

    def close(self) -> None:
        with self._turn:
            self._closed = True
            self._disconnect()

    @property
    def label(self) -> str:
        """Tells this store's files from another's in a shared folder."""
        return self._key.salt.hex()[:8]

    def require_unrelated(self, file: Path) -> None:
        """An export must never land on the store or its key."""
        own = (self.path, beside(self.path, "-journal"), self._keychain.file.resolve())
        if file.resolve() in own or (file.exists() and file.samefile(self.path)):
            raise InvalidInput(f"{file} is the store or its key. Choose another file.")

    def check(self) -> None:
        """Read every page, and raise StoreError if any is damaged."""
        with self._long_job() as db:
            if not _is_intact(db):
                raise StoreDamaged(f"{self.path} {cipher.DAMAGED}")

    def copy(self, file: Path, key: Key) -> None:
        """Write a verified copy that `key` opens."""
        with self._long_job() as db, private_file(file) as draft, explained(file, UNCOPIED):
            _initialize(draft, key)
            with cipher.attached(db, draft, key, "rw"):
                copies.copy_out(db)
            _require_intact_copy(draft, key)

    @contextmanager
    def replace_from(self, file: Path, key: Key, *, trail_is_sound: bool) -> Iterator[Transaction]:
        """A write transaction that begins by taking the contents of a copy."""
        with (
            self._long_job() as db,
            cipher.attached(db, file, key),
            cipher.transaction(db, write=True),
        ):
            copies.copy_in(db, trail_is_sound)
            transaction = Transaction(db)
            transaction.start_generation()
            yield transaction
        self.remove_safety_copy()

    def salvage_from(self, damaged: "Store") -> bool:
        """Take what a restore keeps of the store it replaces. False if who is barred cannot be read."""
        lost = set()
        for table in copies.KEPT_BY_RESTORE:
            try:
                with self._long_job() as db, cipher.attached(db, damaged.path, damaged._key):
                    copies.copy_table_in(db, table)
            except StoreDamaged:
                lost.add(table)
        return not lost & {"subjects", "erased"}

    @staticmethod
    def key_of_copy(file: Path, passphrase: str) -> Key:
        """Raises unless the passphrase opens the copy and the copy is whole."""
        if not file.is_file() or file.stat().st_size < cipher.PAGE_BYTES:
            raise BackupError(f"{file} is missing or is not a RetinaID backup.")
        with explained(file):
            salt = cipher.read_salt(file)
        key = Key(passphrases.stretch(passphrase, salt), salt)
        _require_intact_copy(file, key)
        return key

    def make_safety_copy(self) -> None:
        """A copy beside the store and under its key, unless there is one."""
        with self._long_job():
            if not beside(self.path, SAFETY_COPY).exists():
                self.copy(beside(self.path, SAFETY_COPY), self._key)

    def remove_safety_copy(self) -> None:
        beside(self.path, SAFETY_COPY).unlink(missing_ok=True)
        remove_drafts(self.path.parent, self.path.name + SAFETY_COPY)

    @property
    def key_location(self) -> str:
        return str(self._keychain.holder(self._key.salt))

    def rotate_key(self) -> None:
        """Both keys are kept until the new one has opened the file, so a crash never locks anyone out."""
        with self._long_job() as db, self._turn:
            new, holder = Key.random(self._key.salt), self._keychain.holder(self._key.salt)
            holder.write([new, self._key])
            cipher.try_rekey(db, new)
            self._disconnect()
            self._db, self._key = self._connect()
            holder.write([self._key])
            if self._key != new:
                raise StoreError(f"{self.path} keeps its old key: it is in use, or the disk is full.")
            self.remove_safety_copy()

    def protect_key(self, passphrase: str | None) -> None:
        holder = self._keychain.holder(self._key.salt)
        if not isinstance(holder, KeyFile):
            raise InvalidInput("The key is in the system keyring, which protects it. There is no key file.")
        holder.protect(passphrase)

    @contextmanager
    def _long_job(self) -> Iterator[Database]:
        """A connection of its own, so that other threads go on, under a key that stays the same meanwhile."""
        with exclusive(self.path), explained(self.path):
            db, self._key = self._connect()
            with closing(db):
                yield db

    @contextmanager
    def _transaction(self, *, write: bool) -> Iterator[Transaction]:
        with self._turn:
            if not write and self._db is not None and self._db.conn.in_transaction:
                yield Transaction(self._db)
                return
            try:
                with explained(self.path), ExitStack() as stack:
                    yield Transaction(self._begin(stack, write))
            except StoreError as error:
                if error.__cause__:  # SQLCipher fails every later call on a connection that met a bad page.
                    self._disconnect()
                raise

    def _begin(self, stack: ExitStack, write: bool) -> Database:
        if self._closed:
            raise StoreError(f"{self.path} has been closed.")
        while True:
            if self._db is None:
                self._db, self._key = self._connect()
            try:
                stack.enter_context(cipher.transaction(self._db, write=write))
            except WrongKey:  # Another process has rotated the key.
                self._disconnect()
            else:
                schema.known_format(self._db, self.path)
                return self._db

    def _disconnect(self) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None

    def _connect(self) -> tuple[Database, Key]:
        if not self.path.exists():
            raise StoreError(f"There is no store at {self.path}. Enroll someone first, or check the path.")
        if not self.path.is_file() or self.path.stat().st_size < cipher.PAGE_BYTES:
            raise StoreDamaged(f"{self.path} is not a RetinaID store, or {cipher.DAMAGED}")
        with explained(self.path):
            salt = cipher.read_salt(self.path)
            holder = self._keychain.holder(salt)
            tried: list[Key] = []
            while (keys := holder.read(salt)) != tried:  # They may be rotated between reading and trying.
                for key in keys:
                    with suppress(WrongKey):
                        return _opened(self.path, key), key
                tried = keys
        problem = "is wrong" if keys else "is missing"
        raise StoreKeyError(
            f"The key for {self.path} {problem} in {self._keychain}, or the store is damaged. "
            "Put back its key file, or restore a backup."
        )

    def _create(self) -> None:
        """The key is saved first, and the file appears whole, so there is never a store without a key."""
        with exclusive(self.path):
            if self.path.exists():
                return
            key = Key.random(passphrases.new_salt())
            with private_file(self.path) as draft, explained(self.path):
                _initialize(draft, key)
                self._keychain.add(key)
                beside(self.path, "-journal").unlink(missing_ok=True)


def _opened(path: Path, key: Key) -> Database:
    with ExitStack() as on_failure:
        db = on_failure.enter_context(closing(cipher.connect(path, key)))
        schema.migrate(db, path)
        on_failure.pop_all()
    return db


def _initialize(empty: Path, key: Key) -> None:
    with closing(cipher.connect(empty, key)) as db:
        db.execute("PRAGMA journal_mode = MEMORY").fetchall()
        schema.migrate(db, empty)


def _is_intact(db: Database) -> bool:
    return (
        not db.execute("PRAGMA cipher_integrity_check").fetchall()
        and db.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)]
        and not db.execute("PRAGMA foreign_key_check").fetchall()
    )


def _require_intact_copy(file: Path, key: Key) -> None:
    try:
        with explained(file, DAMAGED_COPY), closing(_opened(file, key)) as db:
            if not _is_intact(db):
                raise BackupError(f"{file} {DAMAGED_COPY}")
    except WrongKey as error:
        raise WrongPassphrase(f"That is not the passphrase of {file}, or it is not a backup.") from error
