"""A store's own file: opening it with its key, taking turns on it, and changing the key."""

import glob
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from sqlite_utils import Database

from enrollment_db.errors import InvalidInput, StoreDamaged, StoreError, StoreKeyError
from enrollment_db.store.connection import Connection
from enrollment_db.store.embedded import cipher
from enrollment_db.store.embedded.cipher import Key, WrongKey, explained
from enrollment_db.store.embedded.connection import FileConnection
from enrollment_db.store.embedded.keys import LOCATION, Keychain
from enrollment_db.store.embedded.migrations import format_of, migrate
from enrollment_db.store.schema import TABLES
from enrollment_db.support import passphrases
from enrollment_db.support.files import beside, exclusive, private_file, remove_drafts

SAFETY_COPY = ".before-rebuild"
REPLACED = ".replaced-"
DRAFT = ".restoring"


class StoreFile:
    """Threads share one connection and take turns."""

    def __init__(self, path: Path, keychain: Keychain, *, create: bool, home: Path | None = None) -> None:
        """`home` is where a draft is going to be moved."""
        self.path = path
        self.keychain = keychain
        self._home = home or path
        self._turn = threading.RLock()
        if create and not path.exists():
            self._create()
        self._db: Database | None
        self._db, self.key = self._connect()
        self._closed = False
        if home is None:
            keychain.note_use(self.key, path)

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[FileConnection]:
        with self._turn:
            try:
                with explained(self.path), ExitStack() as stack:
                    yield FileConnection(self._begin(stack, write))
            except StoreError as error:
                if error.__cause__:  # SQLCipher fails every later call on a connection that met a bad page.
                    self._disconnect()
                raise

    def close(self) -> None:
        with self._turn:
            self._closed = True
            self._disconnect()

    @property
    def label(self) -> str:
        """Tells this store's files from another's in a shared folder."""
        return self.key.salt.hex()[:8]

    @property
    def key_location(self) -> str:
        return str(self.keychain.vault(self.key.salt))

    def require_unrelated(self, file: Path) -> None:
        """An export must never land on the store or its key."""
        own = (
            self.path,
            beside(self.path, "-journal"),
            beside(self.path, LOCATION),
            self.keychain.file.resolve(),
        )
        if file.resolve() in own or (file.exists() and file.samefile(self.path)):
            raise InvalidInput(f"{file} is the store or its key. Choose another file.")

    def check(self) -> None:
        """Read every page, and raise StoreError if any is damaged."""
        with self._long_job() as db:
            if not cipher.is_intact(db):
                raise StoreDamaged(f"{self.path} {cipher.DAMAGED}")

    def check_writable(self) -> None:
        """Write a page and take it back, which also needs a journal in the folder."""
        with self._long_job() as db:
            db.conn.executescript("BEGIN IMMEDIATE; UPDATE chain SET number = number + 1; ROLLBACK")

    def shrink(self) -> None:
        """Give the room of deleted rows back to the disk."""
        with self._long_job() as db:
            db.vacuum()

    def rotate_key(self) -> bool:
        """False if the old key stays for a copy. It is untouched until the new one has opened the file."""
        with self._long_job() as db, self._turn:
            old, new = self.key, Key.random(self.key.salt)
            self.keychain.note_use(self.key, self.path)
            self.keychain.add(new, self.path)
            cipher.try_rekey(db, new)
            self._disconnect()
            self._db, self.key = self._connect()
            if self.key != new:
                self.keychain.retire_others(self.key, self.path, [])
                raise StoreError(f"{self.path} keeps its old key: it is in use, or the disk is full.")
            self.remove_safety_copy()
            return self.keychain.retire_others(self.key, self.path, self._copies_nearby(old))

    def remove_safety_copy(self) -> None:
        beside(self.path, SAFETY_COPY).unlink(missing_ok=True)
        remove_drafts(self.path.parent, self.path.name + SAFETY_COPY)

    def remove_copies(self) -> None:
        """Those that RetinaID has put beside the store, which an erasure must reach."""
        self.remove_safety_copy()
        if self.path == self._home:
            (beside(self.path, DRAFT)).unlink(missing_ok=True)
        remove_drafts(self.path.parent, self._home.name + REPLACED)
        for copy in self.path.parent.glob(f"{glob.escape(self._home.name + REPLACED)}*"):
            copy.unlink(missing_ok=True)

    def _copies_nearby(self, key: Key) -> list[Path]:
        """The files in the store's folder that the key opens, though they may never have been opened."""
        found = []
        for file in self.path.parent.iterdir():
            with suppress(OSError, StoreError), explained(file):
                is_other = file.is_file() and file.stat().st_size >= cipher.PAGE_BYTES and file != self.path
                if is_other and cipher.read_salt(file) == key.salt:
                    cipher.connect(file, key).close()
                    found.append(file)
        return found

    @contextmanager
    def _long_job(self) -> Iterator[Database]:
        """A connection of its own, so that other threads go on, under a key that stays the same meanwhile."""
        with exclusive(self.path), explained(self.path):
            db, self.key = self._connect()
            with closing(db):
                yield db

    def _begin(self, stack: ExitStack, write: bool) -> Database:
        if self._closed:
            raise StoreError(f"{self.path} has been closed.")
        while True:
            if self._db is None:
                self._db, self.key = self._connect()
            try:
                stack.enter_context(cipher.transaction(self._db, write=write))
            except WrongKey:  # Another process has rotated the key.
                self._disconnect()
            else:
                format_of(self._db, self.path)
                return self._db

    def _disconnect(self) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None

    def _connect(self) -> tuple[Database, Key]:
        db, key = unlock(self.path, self.keychain)
        with ExitStack() as on_failure, explained(self.path):
            migrate(on_failure.enter_context(closing(db)), self.path)
            on_failure.pop_all()
        return db, key

    def _create(self) -> None:
        """The key is saved first, and the file appears whole, so there is never a store without a key."""
        with exclusive(self.path):
            if self.path.exists():
                return
            key = Key.random(passphrases.new_salt())
            with private_file(self.path) as draft, explained(self.path):
                initialize(draft, key)
                self.keychain.add_first(key, self._home)
                beside(self.path, "-journal").unlink(missing_ok=True)


def unlock(path: Path, keychain: Keychain) -> tuple[Database, Key]:
    """Open a store as it is, whatever its format."""
    if not path.exists():
        raise StoreError(f"There is no store at {path}. Enroll someone first, or check the path.")
    if not path.is_file() or path.stat().st_size < cipher.PAGE_BYTES:
        raise StoreDamaged(f"{path} is not a RetinaID store, or {cipher.DAMAGED}")
    with explained(path):
        salt = cipher.read_salt(path)
        tried: list[Key] | None = None
        keys: list[Key] = []
        while keys != tried:  # They may be rotated between reading and trying.
            tried, keys = keys, []
            for key in keychain.keys(salt):
                keys.append(key)
                with suppress(WrongKey):
                    return cipher.connect(path, key), key
    raise StoreKeyError(
        f"The key for {path} is {'wrong' if keys else 'missing'} in {keychain}, or the store is damaged. "
        "Put back its key file, or restore a backup."
    )


def empty_roster(db: Connection) -> None:
    """Once it has moved to a site. The accounts and properties stay, as the station's memory of them."""
    for table in reversed(TABLES):
        if table not in ("properties", "operators", "credentials", "chain"):
            db.run(f"DELETE FROM {table}")


def initialize(empty: Path, key: Key) -> None:
    with closing(cipher.connect(empty, key)) as db:
        db.conn.executescript("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF")
        migrate(db, empty)
