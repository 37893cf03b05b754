"""Finding, changing and erasing subjects."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path

import engine
from engine.capture.photograph import Photograph, Side
from enrollment_db import clock, text
from enrollment_db.chain import record
from enrollment_db.configuration import read_settings
from enrollment_db.dossier import write_dossier
from enrollment_db.errors import InvalidInput
from enrollment_db.extracted import decode_image
from enrollment_db.gallery import Gallery
from enrollment_db.lookup import find_subject, subject_if_enrolled
from enrollment_db.records import OTHER_SIDE, Capture, Status, Subject
from enrollment_db.store import Store, Transaction
from enrollment_db.supervisor import Supervisor

END_YEARS = range(1971, 3000)
"""What every platform's clock can express."""


class Subjects:
    """Every change takes the supervisor, except suspending, which can only keep someone out."""

    def __init__(self, store: Store, supervisor: Supervisor, gallery: Gallery) -> None:
        self._store = store
        self._supervisor = supervisor
        self._gallery = gallery

    def search(
        self, text: str = "", *, status: Status | None = None, offset: int = 0, limit: int = 200
    ) -> list[Subject]:
        """Those whose id or name contains the text, in order of id."""
        with self._store.read() as tx:
            return tx.subjects.search(text, status, read_settings(tx).retention_seconds, offset, limit)

    def count(self, text: str = "", *, status: Status | None = None) -> int:
        with self._store.read() as tx:
            return tx.subjects.count(text, status, read_settings(tx).retention_seconds)

    def get(self, subject_id: str) -> Subject:
        with self._store.read() as tx:
            return find_subject(tx, subject_id)

    def captures(self, subject_id: str) -> list[Capture]:
        with self._store.read() as tx:
            return tx.captures.of_subject(find_subject(tx, subject_id).pseudonym)

    def photograph(self, capture_id: int) -> Photograph:
        """The capture's stored working image."""
        with self._store.read() as tx:
            image = tx.captures.image(capture_id)
        if image is None:
            raise _no_capture(capture_id)
        return decode_image(image)

    def template(self, capture_id: int) -> engine.Template:
        with self._store.read() as tx:
            capture = _find_capture(tx, capture_id)
        for reference in self._gallery.references([capture]):
            return reference.template
        raise _no_capture(capture_id)

    def rename(self, subject_id: str, *, new_id: str | None = None, name: str | None = None) -> None:
        with self._changing(subject_id) as (tx, subject):
            new_id = subject.id if new_id is None else text.line(new_id, "id")
            name = subject.name if name is None else text.line(name, "name", required=False)
            if new_id != subject.id and subject_if_enrolled(tx, new_id):
                raise InvalidInput(f'Someone else is enrolled as "{new_id}". Choose another id.')
            tx.subjects.rename(subject.pseudonym, new_id, name)
            record(
                tx, "rename", subject.pseudonym, detail=f"{subject.id} ({subject.name}) → {new_id} ({name})"
            )

    def set_end_date(self, subject_id: str, last_day: date | None) -> None:
        if last_day and last_day.year not in END_YEARS:
            raise InvalidInput(f"{last_day} is not a plausible end date. Check the year, or set none.")
        with self._changing(subject_id) as (tx, subject):
            day, ends_at = (last_day.isoformat(), clock.end_of(last_day)) if last_day else (None, None)
            tx.subjects.update(subject.pseudonym, end_date=day, ends_at=ends_at)
            record(tx, "end_date", subject.pseudonym, detail=day or "none")

    def suspend(self, subject_id: str) -> None:
        with self._store.write() as tx:
            subject = find_subject(tx, subject_id)
            tx.subjects.update(subject.pseudonym, suspended=True)
            record(tx, "suspend", subject.pseudonym)

    def resume(self, subject_id: str) -> None:
        with self._changing(subject_id) as (tx, subject):
            tx.subjects.update(subject.pseudonym, suspended=False)
            record(tx, "resume", subject.pseudonym)

    def unlock(self, subject_id: str) -> None:
        with self._changing(subject_id) as (tx, subject):
            tx.subjects.update(subject.pseudonym, failures=0, retakes=0, locked_until=0)
            record(tx, "unlock", subject.pseudonym)

    def erase(self, subject_id: str) -> None:
        with self._changing(subject_id) as (tx, subject):
            self._erase(tx, subject, reason=None)

    def purge_expired(self) -> list[str]:
        """Erase every expired subject, and return their ids."""
        with self._store.write() as tx:
            self._supervisor.require()
            expired = self.search(status=Status.EXPIRED, limit=-1)
            for subject in expired:
                self._erase(tx, subject, reason="expired")
        return [subject.id for subject in expired]

    def remove_capture(self, capture_id: int) -> None:
        with self._store.write() as tx:
            self._supervisor.require()
            capture = _find_capture(tx, capture_id)
            subject = find_subject(tx, capture.subject)
            if subject.captures == 1:
                raise InvalidInput(f"That is the only capture of {subject.id}. Erase the subject instead.")
            tx.captures.remove(capture.id)
            record(tx, "remove_capture", subject.pseudonym, detail=f"capture {capture.id}")
            self._leave_no_copy(tx)

    def correct_side(self, capture_id: int, side: Side) -> None:
        """Applies to every capture of that eye. The subject's other eye takes the other side."""
        with self._store.write() as tx:
            self._supervisor.require()
            capture = _find_capture(tx, capture_id)
            pseudonym = find_subject(tx, capture.subject).pseudonym
            for eye in {each.eye for each in tx.captures.of_subject(pseudonym)}:
                if eye == capture.eye:
                    tx.captures.set_side(pseudonym, eye, side)
                elif side in OTHER_SIDE:
                    tx.captures.set_side(pseudonym, eye, OTHER_SIDE[side])
            record(tx, "correct_side", pseudonym, detail=f"capture {capture.id}: {side}")

    def export(self, subject_id: str, file: Path) -> None:
        """Write everything that is held about the subject to one zip file, which is not encrypted."""
        self._store.require_unrelated(file)
        with self._changing(subject_id) as (tx, subject):
            record(tx, "export", subject.pseudonym, detail="subject's data")
        with self._store.read() as tx:
            write_dossier(tx, find_subject(tx, subject_id), file)

    @contextmanager
    def _changing(self, subject_id: str) -> Iterator[tuple[Transaction, Subject]]:
        with self._store.write() as tx:
            self._supervisor.require()
            yield tx, find_subject(tx, subject_id)

    def _erase(self, tx: Transaction, subject: Subject, reason: str | None) -> None:
        tx.subjects.erase(subject.pseudonym)
        tx.entries.remove_details(subject.pseudonym)
        record(tx, "erase", subject.pseudonym, reason=reason)
        self._leave_no_copy(tx)

    def _leave_no_copy(self, tx: Transaction) -> None:
        tx.start_generation()
        self._gallery.drop_if_outdated(tx)
        self._store.remove_safety_copy()


def _find_capture(tx: Transaction, capture_id: int) -> Capture:
    capture = tx.captures.with_id(capture_id)
    if capture is None:
        raise _no_capture(capture_id)
    return capture


def _no_capture(capture_id: int) -> InvalidInput:
    return InvalidInput(f"There is no capture {capture_id}. It may have been removed.")
