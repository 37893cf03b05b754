"""What an enrollment writes, once its captures have been judged."""

from __future__ import annotations

import secrets
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

import engine
from engine.capture.photograph import Side
from enrollment_db.audit.chain import record
from enrollment_db.enrolling.duplicates import DuplicateSearch
from enrollment_db.enrolling.eyes import ALREADY_ENROLLED, OwnCapture, Refusal
from enrollment_db.records import AuditFilter
from enrollment_db.store import Transaction
from enrollment_db.store.captures import CaptureRow, Extracted
from enrollment_db.store.restrictions import AccessLimits
from enrollment_db.store.used import StoredHash
from enrollment_db.subjects.lookup import set_aside_as, subject_if_enrolled, unknown_id_detail
from enrollment_db.subjects.subjects import set_end_date, set_groups, set_pin
from enrollment_db.support import text


@dataclass(frozen=True)
class Request:
    subject_id: str
    name: str = ""
    consent: str = ""
    new_eye: bool = False
    end_date: date | None = None
    groups: tuple[str, ...] = ()
    pin: bytes | None = None
    imported: bool = False
    other_side: bool = False
    """Whether a left eye may join a right one, or the other way round, without `new_eye`."""


@dataclass(frozen=True)
class Candidate:
    """A capture with the slow work done, so that the write is short."""

    analysis: engine.Analysis
    side: Side
    image: bytes
    made: Extracted
    hashes: list[StoredHash]
    duplicates: DuplicateSearch
    is_first: bool
    """Its subject was not enrolled when the work began."""


def store_captures(
    tx: Transaction, request: Request, accepted: list[tuple[Candidate, OwnCapture]], same_eyes: set[str]
) -> None:
    """`same_eyes` holds the pseudonyms of the set-aside subjects whose eyes these are."""
    if subject := subject_if_enrolled(tx, request.subject_id):
        pseudonym = subject.pseudonym
        tx.subjects.seen(subject)
        if request.name and not subject.name:
            tx.subjects.rename(pseudonym, subject.id, request.name)
            record(tx, "rename", pseudonym, detail=f"{subject.id} () → {subject.id} ({request.name})")
    else:
        pseudonym = tx.subjects.add(text.visible(request.subject_id), request.name)
        _inherit_limits(tx, pseudonym, [each.pseudonym for each in set_aside_as(tx, request.subject_id)])
    if same_eyes:
        _inherit_limits(tx, pseudonym, same_eyes)
        tx.subjects.delete_undo_states(same_eyes)  # Undoing the restore would give one eye two ids.
    note = "; a restore had set this person aside" * bool(same_eyes)
    tx.subjects.add_consent(pseudonym, request.consent, tx.operator)
    for candidate, own in accepted:
        quality, uid = int(candidate.analysis.quality.score), secrets.token_hex(8)
        row = CaptureRow(tx.new_capture_id(), uid, pseudonym, 1, own.eye, own.side, quality, tx.calendar)
        tx.captures.add(row, candidate.image, candidate.made)
        tx.used.add(pseudonym, (used._replace(capture=uid) for used in candidate.hashes))
        tx.captures.set_side(pseudonym, own.eye, own.side)
        record(tx, "enroll", pseudonym, detail=f"{own.side} eye, quality {quality}{note}")
    tighten_end_date(tx, request)
    held = subject.groups if subject else ()
    groups = text.groups(",".join([*held, *request.groups])) if request.imported else request.groups
    if request.groups and groups != held:
        set_groups(tx, pseudonym, groups)
    if request.pin:
        set_pin(tx, pseudonym, request.pin)


def complete_record(tx: Transaction, request: Request) -> None:
    """From a row whose photograph is enrolled already. Groups that have ever been set stay as they are."""
    tighten_end_date(tx, request)
    subject = subject_if_enrolled(tx, request.subject_id)
    if subject and request.groups and not tx.entries.count(AuditFilter(subject.id, action="groups")):
        set_groups(tx, subject.pseudonym, request.groups)


def tighten_end_date(tx: Transaction, request: Request) -> None:
    """An import sets an end date or makes it earlier. Running an old list again never lets anyone back in."""
    subject = request.end_date and subject_if_enrolled(tx, request.subject_id)
    if subject and request.end_date and request.end_date < (subject.end_date or date.max):
        set_end_date(tx, subject.pseudonym, request.end_date)


def record_refusal(tx: Transaction, request: Request, refusal: Refusal) -> None:
    """A duplicate goes into the history of the subject whose eye it is, with the id that was offered."""
    if refusal != ALREADY_ENROLLED:
        subject = subject_if_enrolled(tx, refusal.duplicate_of or request.subject_id)
        is_other = request.subject_id and (refusal.duplicate_of or not subject)
        detail = unknown_id_detail(tx, request.subject_id) if is_other else ""
        record(
            tx,
            "enroll",
            subject.pseudonym if subject else None,
            outcome="refused",
            reason=refusal.reason,
            detail=detail,
        )


def _inherit_limits(tx: Transaction, pseudonym: str, set_aside: Collection[str]) -> None:
    """Enrolling again someone whom a restore has set aside lifts neither a suspension nor an end date."""
    if set_aside:
        limits = tx.restrictions.limits([pseudonym, *set_aside])
        tx.restrictions.set_limits(pseudonym, AccessLimits.strictest(limits.values()))
