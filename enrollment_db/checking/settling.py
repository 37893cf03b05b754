"""From a finding to the verdict: denial, replay, lock-out and the audit entry, in one transaction."""

from __future__ import annotations

from dataclasses import dataclass, replace

from enrollment_db import clock, lockout
from enrollment_db.chain import record
from enrollment_db.checking.findings import Finding
from enrollment_db.configuration import read_settings
from enrollment_db.errors import UnknownSubject
from enrollment_db.lookup import find_subject
from enrollment_db.records import Check, Decision, Status, Subject
from enrollment_db.replays import is_among
from enrollment_db.store import Transaction


@dataclass(frozen=True)
class Occasion:
    claimed: Subject | None
    """None in a 1:N check."""
    source: str
    live: bool = False
    """Nobody chose the photograph, so it must be a new one."""


def settle(tx: Transaction, occasion: Occasion, finding: Finding) -> Check:
    """The subject is read again here, since another process may have locked or erased them meanwhile."""
    check = finding.check
    capture = tx.captures.with_id(check.capture_id) if check.capture_id else None
    if check.decision == Decision.MATCH and capture is None:
        message = "The enrolled captures changed during the check. Try again."
        check = Check(Decision.RETAKE, reason="changed", message=message)
    subject: Subject | None
    if occasion.claimed:
        subject = _read_again(tx, occasion.claimed)
    else:
        subject = find_subject(tx, capture.subject) if capture else None
    if subject:
        check = _for_subject(tx, occasion, subject, replace(finding, check=check))
    pseudonym = subject.pseudonym if subject else None
    action = "verify" if occasion.claimed else "identify"
    entry = record(
        tx,
        action,
        pseudonym,
        outcome=check.decision,
        score=check.score,
        fmr=check.fmr,
        reason=check.reason,
        detail="replay" if check.replay else "",
    )
    return replace(check, source=occasion.source, entry=entry)


def denial(subject: Subject) -> Check | None:
    """It carries no score, so that a barred subject's checks tell an impostor nothing."""
    if subject.status == Status.ACTIVE:
        return None
    until = subject.locked_until if subject.status == Status.LOCKED else None
    if until:
        message = (
            f"Locked until {clock.spoken(until)} after too many failed attempts. A supervisor can unlock."
        )
    elif subject.status == Status.SUSPENDED:
        message = "This subject is suspended. Ask a supervisor."
    else:
        message = f"This enrollment expired on {clock.spoken(subject.expires_at)}. Ask a supervisor."
    return Check(
        Decision.DENIED, subject.id, subject.name, reason=str(subject.status), message=message, until=until
    )


def _read_again(tx: Transaction, claimed: Subject) -> Subject:
    subject = tx.subjects.with_pseudonym(claimed.pseudonym, read_settings(tx).retention_seconds)
    if subject is None:
        raise UnknownSubject(f"{claimed.id} was erased during the check.")
    return subject


def _for_subject(tx: Transaction, occasion: Occasion, subject: Subject, finding: Finding) -> Check:
    if denied := denial(subject):
        return denied
    check = replace(finding.check, subject=subject.id, name=subject.name)
    if finding.analysis is None:
        return check
    fingerprint = finding.analysis.fingerprint
    if occasion.live and (check.replay or is_among(fingerprint, tx.subjects.passed(subject.pseudonym))):
        message = "This photograph has been used before. Take a new one."
        check = replace(check, decision=Decision.RETAKE, replay=True, reason="replay", message=message)
    if check.decision == Decision.MATCH:
        tx.subjects.update(subject.pseudonym, failures=0, retakes=0, last_seen_at=clock.now())
        if not check.replay:
            tx.subjects.add_passed(subject.pseudonym, fingerprint)
        return check
    return (
        _counted(tx, subject, check)
        if occasion.claimed
        else replace(check, subject=None, name="", capture_id=None)
    )


def _counted(tx: Transaction, subject: Subject, check: Check) -> Check:
    if check.decision == Decision.NO_MATCH:
        tx.subjects.update(subject.pseudonym, failures=subject.failures + 1)
        seconds = lockout.lock_seconds(subject.failures + 1)
    else:
        tx.subjects.update(subject.pseudonym, retakes=subject.retakes + 1)
        seconds = lockout.lock_seconds(subject.retakes + 1, lockout.RETAKES_ALLOWED)
    if not seconds:
        return check
    until = clock.now() + seconds
    tx.subjects.update(subject.pseudonym, locked_until=until)
    message = f"{check.message} The subject is now locked until {clock.spoken(clock.moment(until))}."
    return replace(check, until=clock.moment(until), message=message)
