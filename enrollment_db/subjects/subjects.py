"""Finding, changing and erasing subjects."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import date
from functools import partial
from pathlib import Path

import engine
from engine.capture.photograph import Photograph, Side
from enrollment_db.access.permissions import Permission
from enrollment_db.access.session import Session
from enrollment_db.audit.chain import record
from enrollment_db.errors import InvalidInput, StoreError
from enrollment_db.gallery.extraction import decode_image
from enrollment_db.gallery.gallery import Gallery
from enrollment_db.gallery.replays import hand_on_hashes
from enrollment_db.records import OTHER_SIDE, AuditEntry, Capture, Status, Subject
from enrollment_db.settings.values import read_settings
from enrollment_db.store import Transaction
from enrollment_db.store.restrictions import EndDate
from enrollment_db.subjects import erasing, merging
from enrollment_db.subjects.changes import Change, ChangeRow
from enrollment_db.subjects.exporting import is_export_of, write_export
from enrollment_db.subjects.lookup import find_subject, set_aside_as, subject_if_enrolled
from enrollment_db.support import clock, pins, text
from enrollment_db.support.days import parse_end_date, plausible_end
from enrollment_db.support.files import require_free
from enrollment_db.support.lockout import Failures

IDLE_DAYS = 90
"""Longer than a site closes for its holidays, and well short of a mistyped year."""


class Subjects:
    """Restricting and erasing also reach a subject whom a restore has set aside."""

    def __init__(self, session: Session, gallery: Gallery) -> None:
        self._session = session
        self._gallery = gallery

    def search(
        self, text: str = "", *, status: Status | None = None, offset: int = 0, limit: int = 200
    ) -> list[Subject]:
        """Those whose id, name or group contains the text, in order of id."""
        with self._session.read(Permission.LIST_SUBJECTS) as tx:
            return tx.subjects.search(text, status, offset, limit)

    def count(self, text: str = "", *, status: Status | None = None) -> int:
        """A count without a text tells of nobody in particular, so it needs no sign-in."""
        with self._session.read(Permission.LIST_SUBJECTS if text else Permission.PUBLIC) as tx:
            return tx.subjects.count(text, status)

    def get(self, subject_id: str) -> Subject:
        with self._session.read(Permission.LOOK_UP) as tx:
            return find_subject(tx, subject_id)

    def captures(self, subject_id: str) -> list[Capture]:
        with self._session.read(Permission.LIST_SUBJECTS) as tx:
            return tx.captures.of_subject(find_subject(tx, subject_id).pseudonym)

    def photograph(self, capture_id: int) -> Photograph:
        """The capture's stored working image. In checkpoint mode, showing it is recorded."""
        with self._viewing(capture_id) as (tx, capture):
            image, is_checkpoint = tx.captures.image(capture.id), read_settings(tx).checkpoint_mode
        if is_checkpoint:
            with self._session.write(Permission.SEE_PICTURES_AT_CHECKPOINT) as tx:
                detail = filter(
                    None, [f"capture {capture.id}, in checkpoint mode", self._session.approval(tx)]
                )
                record(tx, "view_capture", _find_capture(tx, capture_id).pseudonym, detail="; ".join(detail))
        return decode_image(image or b"")

    def template(self, capture_id: int) -> engine.Template:
        with self._viewing(capture_id) as (_, capture):
            pass
        for reference in self._gallery.references([capture]):
            return reference.template
        raise _no_capture(capture_id)

    def rename(self, subject_id: str, *, new_id: str | None = None, name: str | None = None) -> None:
        with self._changing(subject_id) as (tx, subject):
            _rename(
                tx, subject, subject.id if new_id is None else new_id, subject.name if name is None else name
            )

    def edit(self, old: Subject, new: Subject) -> None:
        """Set the id, name, groups and end date in which the two differ: all of them, or none."""
        with self._changing(old.id) as (tx, subject):
            if new.groups != old.groups:
                set_groups(tx, subject.pseudonym, new.groups)
            if new.end_date != old.end_date:
                set_end_date(tx, subject.pseudonym, new.end_date)
            if (new.id, new.name) != (old.id, old.name):
                _rename(tx, subject, new.id, new.name)

    def set_end_date(self, subject_id: str, last_day: date | None) -> None:
        with self._changing(subject_id, set_aside_too=True) as (tx, subject):
            set_end_date(tx, subject.pseudonym, last_day)

    def set_groups(self, subject_id: str, groups: Iterable[str]) -> None:
        with self._changing(subject_id) as (tx, subject):
            set_groups(tx, subject.pseudonym, groups)

    def set_pin(self, subject_id: str, pin: str | None) -> None:
        """None removes it, after which the subject passes no station that requires one."""
        self._session.require(Permission.EDIT)
        hashed = None if pin is None else pins.new_hash(pin)
        with self._changing(subject_id) as (tx, subject):
            set_pin(tx, subject.pseudonym, hashed)

    def merge(self, keep_id: str, other_id: str) -> AuditEntry:
        """Make the other subject a part of the kept one, for good. Their eyes must show one person."""
        with self._changing(keep_id) as (tx, kept):
            other = find_subject(tx, other_id)
            merging.merge(tx, self._gallery, kept, other)
            return record(
                tx, "merge", kept.pseudonym, detail=f"{other.id} ({other.name})", subject_id=kept.id
            )

    def apply(self, change: Change, row: ChangeRow) -> AuditEntry | None:
        """One row of a list. Returns the entry of an erasure."""
        with self._session.store.giving_way():
            return self._apply(change, row)

    def _apply(self, change: Change, row: ChangeRow) -> AuditEntry | None:
        cell = row.cells.get(change, "")
        if change in (Change.END_DATE, Change.GROUPS) and not cell:
            raise InvalidInput(f"No {change.replace('_', ' ')} given. To remove what is set, write none.")
        match change:
            case Change.ERASE:
                return self.erase(row.subject)
            case Change.END_DATE:
                self.set_end_date(row.subject, parse_end_date(cell))
            case Change.GROUPS:
                self.set_groups(row.subject, [] if cell.lower() == "none" else [cell])
            case Change.RENAME:
                new_id, name = row.cells.get("new_id") or None, row.cells.get("name") or None
                if not (new_id or name):
                    raise InvalidInput("Give a new id or a new name.")
                self.rename(row.subject, new_id=new_id, name=name)
            case Change.SUSPEND:
                self.suspend(row.subject)
            case Change.RESUME:
                self.resume(row.subject)
            case Change.UNLOCK:
                self.unlock(row.subject)
        return None

    def suspend(self, subject_id: str) -> None:
        with self._changing(subject_id, Permission.SUSPEND, set_aside_too=True) as (tx, subject):
            tx.restrictions.suspend(subject.pseudonym)
            record(tx, "suspend", subject.pseudonym)

    def resume(self, subject_id: str) -> None:
        with self._changing(subject_id) as (tx, subject):
            tx.restrictions.resume(subject.pseudonym)
            record(tx, "resume", subject.pseudonym)

    def unlock(self, subject_id: str) -> None:
        with self._changing(subject_id, Permission.UNLOCK) as (tx, subject):
            tx.subjects.update(subject.pseudonym, **vars(Failures()))
            record(tx, "unlock", subject.pseudonym)

    def erase(self, subject_id: str) -> AuditEntry:
        """Returns the erasure's entry, whose receipt finds it when nothing else names the subject."""
        with self._erasing(Permission.ERASE) as tx:
            subject = find_subject(tx, subject_id, set_aside_too=True)
            namesakes = [each for each in set_aside_as(tx, subject_id) if each.pseudonym != subject.pseudonym]
            return self._erase(tx, [*namesakes, subject], reason=None)

    def clock_warning(self) -> str:
        """To show before a purge, if the clock may be ahead. A store that lay idle looks the same."""
        with self._session.read(Permission.LIST_SUBJECTS) as tx:
            days = int((tx.now - (tx.subjects.last_seen() or tx.now)) / clock.DAY)
        if days < IDLE_DAYS:
            return ""
        return (
            f"The clock says {clock.local_text(clock.to_datetime(tx.now))}, which is {days:,} days after the "
            "last enrollment or match. If it is wrong, these subjects may not have expired."
        )

    def purge_expired(self) -> list[str]:
        """Erase every expired subject, and return their ids."""
        with self._erasing(Permission.ERASE) as tx:
            if tx.calendar != tx.now:
                raise InvalidInput(
                    f"The clock says {clock.local_text(clock.to_datetime(tx.now))}. Set it right first."
                )
            if expired := tx.subjects.search("", Status.EXPIRED):
                self._erase(tx, expired, reason="expired")
        return [subject.id for subject in expired]

    def remove_capture(self, capture_id: int) -> None:
        with self._erasing(Permission.EDIT) as tx:
            capture = _find_capture(tx, capture_id)
            captures = tx.captures.of_subject(capture.pseudonym)
            if len(captures) == 1:
                raise InvalidInput(
                    f"That is the only capture of {capture.subject}. Erase the subject instead."
                )
            hand_on_hashes(tx, capture, self._gallery.references(captures))
            erasing.remove_capture(tx, capture.pseudonym, capture.uid)
            record(tx, "remove_capture", capture.pseudonym, detail=f"capture {capture.id}")
            self._session.store.file.remove_copies()

    def correct_side(self, capture_id: int, side: Side) -> None:
        """Applies to every capture of that eye. The subject's other eye takes the other side."""
        with self._session.write(Permission.EDIT) as tx:
            capture = _find_capture(tx, capture_id)
            for eye in {each.eye for each in tx.captures.of_subject(capture.pseudonym)}:
                if eye == capture.eye:
                    tx.captures.set_side(capture.pseudonym, eye, side)
                elif side in OTHER_SIDE:
                    tx.captures.set_side(capture.pseudonym, eye, OTHER_SIDE[side])
            record(tx, "correct_side", capture.pseudonym, detail=f"capture {capture.id}: {side}")

    def export(self, subject_id: str, file: Path, *, replace: bool = False) -> None:
        """Write all that is held about the subject to a plain zip. Any other file there needs `replace`."""
        self._session.store.file.require_unrelated(file)
        with self._changing(subject_id, Permission.EXPORT_SUBJECT, set_aside_too=True) as (tx, subject):
            if not replace:
                require_free(file, partial(is_export_of, subject))
            record(tx, "export", subject.pseudonym, detail="subject's data")
        with self._session.read(Permission.EXPORT_SUBJECT) as tx:
            write_export(tx, find_subject(tx, subject_id, set_aside_too=True), file)

    @contextmanager
    def _changing(
        self, subject_id: str, permission: Permission = Permission.EDIT, *, set_aside_too: bool = False
    ) -> Iterator[tuple[Transaction, Subject]]:
        with self._session.write(permission) as tx:
            yield tx, find_subject(tx, subject_id, set_aside_too=set_aside_too)

    @contextmanager
    def _erasing(self, permission: Permission) -> Iterator[Transaction]:
        """Once it is committed, what was erased leaves memory. Without the server, that waits for it."""
        with self._session.write(permission) as tx:
            yield tx
        with suppress(StoreError), self._session.read(Permission.PUBLIC) as tx:
            self._gallery.drop_if_outdated(tx)

    @contextmanager
    def _viewing(self, capture_id: int) -> Iterator[tuple[Transaction, Capture]]:
        with self._session.read(Permission.SEE_PICTURES) as tx:
            if read_settings(tx).checkpoint_mode:
                self._session.require(Permission.SEE_PICTURES_AT_CHECKPOINT, tx)
            yield tx, _find_capture(tx, capture_id)

    def _erase(self, tx: Transaction, subjects: list[Subject], reason: str | None) -> AuditEntry:
        erasing.erase_subjects(tx, subjects)
        for subject in subjects:
            entry = record(tx, "erase", subject.pseudonym, reason=reason)
        self._session.store.file.remove_copies()
        return entry


def set_end_date(tx: Transaction, pseudonym: str, last_day: date | None) -> None:
    end = EndDate(plausible_end(last_day).isoformat(), clock.end_of(last_day)) if last_day else None
    tx.restrictions.set_end(pseudonym, end)
    record(tx, "end_date", pseudonym, detail=end.day if end else "none")


def set_groups(tx: Transaction, pseudonym: str, groups: Iterable[str]) -> None:
    names = text.groups(",".join(groups))
    tx.subjects.set_groups(pseudonym, names)
    record(tx, "groups", pseudonym, detail=", ".join(names) or "none")


def set_pin(tx: Transaction, pseudonym: str, hashed: bytes | None) -> None:
    tx.subjects.set_pin(pseudonym, hashed)
    record(tx, "pin", pseudonym, detail="set" if hashed else "removed")


def _rename(tx: Transaction, subject: Subject, new_id: str, name: str) -> None:
    new_id = subject.id if new_id == subject.id else text.identifier(new_id)
    name = text.line(name, "name", required=False)
    holder = subject_if_enrolled(tx, new_id)
    if holder and holder.pseudonym != subject.pseudonym:
        raise InvalidInput(f'Someone else is enrolled as "{new_id}". Choose another id.')
    tx.subjects.rename(subject.pseudonym, new_id, name)
    record(tx, "rename", subject.pseudonym, detail=f"{subject.id} ({subject.name}) → {new_id} ({name})")


def _find_capture(tx: Transaction, capture_id: int) -> Capture:
    capture = tx.captures.with_id(capture_id)
    if capture is None:
        raise _no_capture(capture_id)
    return capture


def _no_capture(capture_id: int) -> InvalidInput:
    return InvalidInput(f"There is no capture {capture_id}. It may have been removed.")
