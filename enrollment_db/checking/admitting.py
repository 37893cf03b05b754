"""Letting someone in by hand, with or without the site's server."""

from contextlib import suppress

from enrollment_db.access.permissions import Permission
from enrollment_db.access.session import Session
from enrollment_db.audit import chain
from enrollment_db.checking import concluding
from enrollment_db.errors import UnknownSubject
from enrollment_db.records import Admission, Subject
from enrollment_db.settings.values import read_settings
from enrollment_db.store import Transaction
from enrollment_db.store.entries import EntryFacts
from enrollment_db.subjects.lookup import find_subject, unknown_id_detail
from enrollment_db.support import clock, text


def admit(
    session: Session, tx: Transaction, subject_id: str | None, reason: str
) -> tuple[Admission, Subject | None]:
    """The entry's `reason` says why a check would deny the subject, if it would."""
    subject = find_subject(tx, subject_id) if subject_id and not tx.offline else None
    why_denied = concluding.denial_reason(tx, subject) if subject else None
    at_checkpoint = read_settings(tx).checkpoint_mode
    if at_checkpoint:
        session.require(Permission.ADMIT_AT_CHECKPOINT, tx)
    if subject and why_denied and (refusal := session.refusal(tx, Permission.ADMIT_DENIED)):
        raise type(refusal)(f"{subject.id} is {why_denied.replace('_', ' ')}. {refusal}")
    notes = [
        "in checkpoint mode" * at_checkpoint,
        session.approval(tx) if why_denied or at_checkpoint else "",
    ]
    entry = chain.record(
        tx,
        "admit",
        subject.pseudonym if subject else None,
        outcome="manual_admission",
        reason=why_denied,
        detail="; ".join(filter(None, [reason, *notes])),
        subject_id=subject.id if subject else text.identifier(subject_id) if subject_id else None,
    )
    return Admission(entry, waiting=tx.offline), subject


def deliver_waiting(session: Session) -> None:
    """Move the entries made without the server to the trail. Their receipts keep them from doubling."""
    with session.store.local() as local:
        waiting = local.group(chain.OUTBOX)
    if not waiting:
        return
    with session.write(Permission.PUBLIC) as tx:
        known = tx.entries.known_receipts(waiting.keys())
        new = [
            _resolved(tx, EntryFacts(*facts), detail, subject_id)
            for receipt, (facts, detail, subject_id) in waiting.items()
            if receipt not in known
        ]
        chain.append(tx, sorted(new, key=lambda entry: entry[0].time))
        for receipt in waiting:
            tx.put(chain.OUTBOX + receipt, None)


def _resolved(
    tx: Transaction, facts: EntryFacts, detail: str, subject_id: str | None
) -> tuple[EntryFacts, str]:
    """The station's clock says only how long ago it was, and it may have joined again under a new name."""
    facts = facts._replace(time=tx.now - max(0.0, clock.now() - facts.time), station=tx.station)
    subject = None
    with suppress(UnknownSubject):
        subject = find_subject(tx, subject_id, set_aside_too=True) if subject_id else None
    if subject:
        facts = facts._replace(pseudonym=subject.pseudonym, reason=concluding.denial_reason(tx, subject))
    elif subject_id:
        facts, detail = facts._replace(reason="unknown_subject"), unknown_id_detail(tx, subject_id, detail)
    return facts, f"{detail}; made without the server"
