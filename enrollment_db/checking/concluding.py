"""From a compared probe to a result: denial, replay, lock-out and the audit entry, in one transaction."""

from __future__ import annotations

from dataclasses import dataclass, replace

from enrollment_db.audit.chain import record
from enrollment_db.audit.summary import LOCK
from enrollment_db.checking.comparing import ComparedProbe
from enrollment_db.errors import UnknownSubject
from enrollment_db.records import REPLAY, AuditEntry, CheckResult, Decision, Status, Subject
from enrollment_db.settings.values import is_admitted_here
from enrollment_db.store import Transaction
from enrollment_db.support import clock, text
from enrollment_db.support.lockout import Failures


@dataclass(frozen=True)
class Request:
    """What a check is asked to do."""

    claimed: Subject | None
    """None in a 1:N check."""
    source: str
    live: bool = False
    """Nobody chose the photograph, so it must be a new one."""
    delete_consumed: bool = False
    just_passed: str | None = None
    """The id of someone who may still be at the camera."""

    @property
    def is_live_search(self) -> bool:
        return self.live and self.claimed is None


@dataclass(frozen=True)
class Conclusion:
    check: CheckResult
    entry: AuditEntry | None = None
    """None for someone who has just passed."""
    subject: Subject | None = None


def conclude(tx: Transaction, request: Request, compared: ComparedProbe) -> Conclusion:
    """Everything is read again here, since another process may have locked or erased someone meanwhile."""
    check = compared.check
    capture = tx.captures.with_id(check.capture_id or 0) if check.decision == Decision.MATCH else None
    if check.decision == Decision.MATCH and capture is None:
        message = "The enrolled captures changed during the check. Try again."
        check = CheckResult(Decision.RETAKE, reason="changed", message=message)
    found = request.claimed or capture
    subject = tx.subjects.with_pseudonym(found.pseudonym) if found else None
    if request.claimed and (subject is None or subject.status == Status.SET_ASIDE):
        raise UnknownSubject(f"{request.claimed.id} left the roster during the check.")
    if subject and check.decision == Decision.MATCH and subject.id == request.just_passed:
        message = "This subject has just been let in."
        return Conclusion(
            CheckResult(Decision.DENIED, subject.id, subject.name, reason="just_passed", message=message)
        )
    if request.is_live_search and (paused := search_denial(tx)):
        check, subject = paused, None
    elif subject:
        check = denial(tx, subject) or _for_subject(tx, request, subject, replace(compared, check=check))
    elif compared.wrong_pin_of:
        _count_wrong_pin(tx, compared.wrong_pin_of)
    if request.live and check.decision != Decision.DENIED:
        check = _counted_for_station(tx, request, replace(compared, check=check))
    entry = record(
        tx,
        "verify" if request.claimed else "identify",
        subject.pseudonym if subject else None,
        outcome=check.decision,
        score=check.score,
        fmr=check.fmr,
        reason=REPLAY if check.replay and check.decision == Decision.MATCH else check.reason,
        detail="; ".join(filter(None, [text.normalized(request.source), "replay" * check.replay])),
        subject_id=subject.id if subject else None,
    )
    return Conclusion(replace(check, source=request.source, entry=entry.number), entry, subject)


def denial_reason(tx: Transaction, subject: Subject) -> str | None:
    """What keeps the subject out at this station, if anything does."""
    if subject.status != Status.ACTIVE:
        return str(subject.status)
    return None if is_admitted_here(tx, subject.groups) else "not_admitted_here"


def denial(tx: Transaction, subject: Subject) -> CheckResult | None:
    """It carries no score, so that a denied subject's checks tell an impostor nothing."""
    if (reason := denial_reason(tx, subject)) is None:
        return None
    until = subject.locked_until if subject.status == Status.LOCKED else None
    if subject.status == Status.LOCKED:
        length = f" until {clock.local_text(until)}" if until else ""
        message = f"Locked{length} after too many failed attempts. A supervisor can unlock."
    elif subject.status == Status.SUSPENDED:
        message = "This subject is suspended. Ask a supervisor."
    elif subject.status == Status.ACTIVE:
        message = "This subject is in none of the groups that are let in here."
    else:
        message = f"This enrollment expired on {clock.local_text(subject.expires_at)}. Ask a supervisor."
    return CheckResult(Decision.DENIED, subject.id, subject.name, reason=reason, message=message, until=until)


def search_denial(tx: Transaction) -> CheckResult | None:
    """A failed search has no subject to lock, so it locks the station's searches."""
    failed = tx.subjects.failed_searches(tx.station)
    if not failed.is_locked(tx.now):
        return None
    until = failed.lock_end(tx.now)
    length = f" until {clock.local_text(until)}" if until else ""
    message = f"Identify is locked here{length} after too many failed searches. Check with an id."
    return CheckResult(Decision.DENIED, reason="locked", message=message, until=until)


def _for_subject(tx: Transaction, request: Request, subject: Subject, compared: ComparedProbe) -> CheckResult:
    check, probe_hashes = (
        replace(compared.check, subject=subject.id, name=subject.name),
        compared.probe_hashes,
    )
    if compared.analysis is None:
        return check
    if check.decision == Decision.MATCH and probe_hashes:
        if request.live and (
            check.replay
            or probe_hashes.is_among(tx.used.of_subject(subject.pseudonym, after=compared.last_turn))
        ):
            message = "This photograph has been used before. Take a new one."
            check = replace(
                check, decision=Decision.RETAKE, replay=True, reason=REPLAY, message=message, pose=None
            )
        else:
            tx.subjects.seen(subject, matched=True)
            tx.used.add(subject.pseudonym, [] if check.replay else [probe_hashes.as_passed])
            return check
    if not request.claimed:
        return replace(check, subject=None, name="", capture_id=None)
    failed = _count(tx, subject, retake=check.decision == Decision.RETAKE and not compared.wrong_pin_of)
    return _with_lock(tx, check, failed, "The subject")


def _count(tx: Transaction, subject: Subject, *, retake: bool) -> Failures:
    failed = Failures(subject.failures, subject.retakes).one_more(tx.now, retake=retake)
    tx.subjects.update(subject.pseudonym, **vars(failed))
    if failed.is_locked(tx.now):
        record(tx, LOCK, subject.pseudonym)
    return failed


def _count_wrong_pin(tx: Transaction, pseudonym: str) -> None:
    """In a search. Its own entry names nobody, since the door can see that one."""
    subject = tx.subjects.with_pseudonym(pseudonym)
    if subject and subject.status != Status.LOCKED:
        record(tx, "pin", pseudonym, outcome="refused")
        _count(tx, subject, retake=False)


def _counted_for_station(tx: Transaction, request: Request, compared: ComparedProbe) -> CheckResult:
    """Any match from the live source clears the count. An empty camera adds nothing to it."""
    check, analysis = compared.check, compared.analysis
    counts = request.is_live_search and analysis is not None and analysis.quality.is_retina
    if check.decision != Decision.MATCH and not counts:
        return check
    before = tx.subjects.failed_searches(tx.station)
    is_match, is_retake = check.decision == Decision.MATCH, check.decision == Decision.RETAKE
    failed = Failures() if is_match else before.one_more(tx.now, retake=is_retake)
    if failed != before:
        tx.subjects.set_failed_searches(tx.station, failed)
    if failed.is_locked(tx.now):
        record(tx, LOCK, detail="this station's searches")
    return _with_lock(tx, check, failed, "Identify")


def _with_lock(tx: Transaction, check: CheckResult, failed: Failures, what: str) -> CheckResult:
    if not failed.is_locked(tx.now):
        return check
    until = failed.lock_end(tx.now)
    length = clock.local_text(until) if until else "a supervisor unlocks"
    return replace(check, until=until, message=f"{check.message} {what} is now locked until {length}.")
