"""Keeping a store sound: rebuilding templates, checking the file, and looking after the key."""

import threading
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice

import engine
from engine.batch import in_order
from enrollment_db.chain import record
from enrollment_db.extracted import decode_image, extracted
from enrollment_db.passphrases import require_strong
from enrollment_db.store import Store
from enrollment_db.store.captures import Extracted
from enrollment_db.supervisor import Supervisor

Progress = Callable[[int, int], None]
"""Told how many are done, and of how many."""

REBUILD_BATCH = 32
"""Captures in one transaction, which is all that an interruption loses."""


class Upkeep:
    def __init__(self, store: Store, supervisor: Supervisor) -> None:
        self._store = store
        self._supervisor = supervisor

    def stale_captures(self) -> int:
        """How many templates another version of the engine made."""
        return len(self._stale())

    def rebuild(self, progress: Progress | None = None, cancel: threading.Event | None = None) -> int:
        """Extract the stale captures again from their images, whatever their quality. Returns how many."""
        done, total = 0, self.stale_captures()
        for done, _ in enumerate(self.rebuilding(), 1):
            if progress:
                progress(done, total)
            if cancel and cancel.is_set() and done % REBUILD_BATCH == 0:
                break
        return done

    def rebuilding(self) -> Iterator[None]:
        """`rebuild`, with a step for each capture that is done. It goes on where it was stopped."""
        stale = self._stale()
        if stale:
            self._store.make_safety_copy()
            self._record("rebuild", f"{len(stale)} captures")
        with closing(in_order(self._extract_again, stale)) as results:
            while batch := list(islice(results, REBUILD_BATCH)):
                with self._store.write() as tx:
                    for capture_id, made in filter(None, batch):
                        tx.captures.rewrite(capture_id, made)
                    tx.start_generation()
                yield from (None for _ in batch)
        self._store.remove_safety_copy()

    def check(self) -> None:
        """Read the whole file. Raises StoreError if it is damaged."""
        self._store.check()

    @property
    def key_location(self) -> str:
        return self._store.key_location

    def rotate_key(self) -> None:
        """Encrypt the store again under a new key. Takes the supervisor."""
        self._supervisor.require()
        self._store.rotate_key()
        self._record("key", "key rotated")

    def protect_key(self, passphrase: str | None) -> None:
        """Encrypt the key file with a passphrase, or with None, stop doing so. Takes the supervisor."""
        self._supervisor.require()
        if passphrase is not None:
            require_strong(passphrase)
        self._store.protect_key(passphrase)
        self._record("key", "key file protected" if passphrase else "key file unprotected")

    def _stale(self) -> list[int]:
        version = engine.engine_version()
        with self._store.read() as tx:
            return tx.captures.stale(version)

    def _extract_again(self, capture_id: int) -> tuple[int, Extracted] | None:
        with self._store.read() as tx:
            image = tx.captures.image(capture_id)
        return None if image is None else (capture_id, extracted(engine.extract(decode_image(image))))

    def _record(self, action: str, detail: str) -> None:
        with self._store.write() as tx:
            record(tx, action, detail=detail)
