"""Keeping a store sound: rebuilding templates, checking the file, and looking after the key."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from itertools import islice

import engine
from engine.batch import in_order
from enrollment_db.access.permissions import Permission
from enrollment_db.access.session import Session, is_door
from enrollment_db.audit.chain import record
from enrollment_db.errors import StoreDamaged
from enrollment_db.gallery.extraction import extract_again, extracted
from enrollment_db.gallery.replays import enrolled_hashes, lacking
from enrollment_db.records import Capture
from enrollment_db.store import Transaction
from enrollment_db.store.captures import Extracted
from enrollment_db.store.embedded import copies
from enrollment_db.store.embedded.file import SAFETY_COPY
from enrollment_db.store.used import StoredHash
from enrollment_db.support.files import beside, exclusive
from enrollment_db.support.passphrases import require_strong

Progress = Callable[[int, int], None]
"""Told how many are done, and of how many."""
Rebuilt = tuple[Extracted, list[StoredHash]]

REBUILD_BATCH = 32
"""Captures in one transaction, which is all that an interruption loses."""


class Maintenance:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._file = session.store.file

    def stale_captures(self) -> int:
        """How many templates of another version of the engine this station could rebuild."""
        return len(self._stale())

    def unfit_captures(self) -> list[Capture]:
        """Those of which this engine could make no template. They match nothing."""
        with self._session.read(Permission.MAINTAIN) as tx:
            return tx.captures.unfit(engine.engine_version())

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
            with self._session.write(Permission.MAINTAIN) as tx:
                record(tx, "rebuild", detail=f"{len(stale)} captures")
            self._make_safety_copy()
        with closing(in_order(self._extract_again, stale)) as results:
            while batch := list(islice(results, REBUILD_BATCH)):
                with self._session.write(Permission.MAINTAIN) as tx:
                    for capture_id, rebuilt in batch:
                        _store_rebuilt(tx, capture_id, rebuilt)
                    tx.start_edition()
                yield from (None for _ in batch)
        if beside(self._file.path, SAFETY_COPY).exists() and not self.unfit_captures():
            self._file.remove_safety_copy()

    def check(self) -> None:
        """Read the station's whole file. Raises StoreError if it is damaged."""
        self._file.check()

    def check_writable(self) -> None:
        """Raises StoreError if the station's file could take no entry."""
        self._file.check_writable()

    @property
    def key_location(self) -> str:
        return self._file.key_location

    def rotate_key(self) -> bool:
        """Encrypt the station's file under a new key. False if the old one stays, for a copy."""
        self._session.require(Permission.SET_UP_STATION)
        retired = self._file.rotate_key()
        self._record("key rotated")
        return retired

    def protect_key(self, passphrase: str | None) -> None:
        """Encrypt the key file with a passphrase, or with None, stop doing so."""
        self._session.require(Permission.SET_UP_STATION)
        if passphrase is not None:
            require_strong(passphrase)
        self._file.keychain.protect(self._file.key.salt, passphrase)
        self._record("key file protected" if passphrase else "key file unprotected")

    def _stale(self) -> list[int]:
        version = engine.engine_version()
        with self._session.read(Permission.PUBLIC) as tx:
            return [] if is_door(tx) else tx.captures.stale(version)

    def _make_safety_copy(self) -> None:
        """Beside an embedded store and under its key, unless there is one."""
        store, copy = self._session.store, beside(self._file.path, SAFETY_COPY)
        with exclusive(self._file.path):
            if store.login is None and not copy.exists():
                copies.write_copy(store, copy, self._file.key)

    def _extract_again(self, capture_id: int) -> tuple[int, Rebuilt | None]:
        with self._session.read(Permission.MAINTAIN) as tx:
            image = tx.captures.image(capture_id)
        with suppress(StoreDamaged):
            if analysis := extract_again(image or b""):
                placement = engine.image_placement(analysis)
                return capture_id, (extracted(analysis, placement), enrolled_hashes("", analysis, placement))
        return capture_id, None

    def _record(self, detail: str) -> None:
        self._session.even_offline(Permission.PUBLIC, lambda tx: record(tx, "key", detail=detail), write=True)


def _store_rebuilt(tx: Transaction, capture_id: int, rebuilt: Rebuilt | None) -> None:
    """A capture keeps the photograph's own aligned hash, if it has one: that could not be made again."""
    if rebuilt is None:
        if pseudonym := tx.captures.mark_unfit(capture_id, engine.engine_version()):
            record(
                tx,
                "rebuild",
                pseudonym,
                outcome="refused",
                reason="no_template",
                detail=f"capture {capture_id}",
            )
    elif capture := tx.captures.rewrite(capture_id, rebuilt[0]):
        hashes = [used._replace(capture=capture.uid) for used in rebuilt[1]]
        tx.used.add(capture.pseudonym, lacking(hashes, tx.used.of_subject(capture.pseudonym, passed=False)))
