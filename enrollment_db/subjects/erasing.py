"""Removing every trace of a subject or a capture from one database."""

import re

from enrollment_db.audit import chain
from enrollment_db.records import Subject
from enrollment_db.store import Transaction
from enrollment_db.store.restrictions import AccessLimits, Erasures, id_digest
from enrollment_db.store.subjects import SubjectRow


def erase_subject(tx: Transaction, subject: Subject) -> None:
    """Only the pseudonym stays, so that a restore knows whom not to bring back."""
    tx.restrictions.add_erasures(Erasures({subject.pseudonym: None}, frozenset({id_digest(subject.id)})))
    _forget(tx, subject)


def remove_capture(tx: Transaction, pseudonym: str, uid: str) -> None:
    tx.restrictions.add_erasures(Erasures(captures=frozenset({uid})))
    tx.used.delete_under(pseudonym, [uid])
    tx.captures.delete(uid)
    tx.start_generation()


def apply_erasures(tx: Transaction, erasures: Erasures) -> None:
    """Repeat here what has been erased and removed elsewhere."""
    tx.restrictions.add_erasures(erasures)
    known = tx.restrictions.erasures()
    for subject in tx.subjects.all().values():
        if subject.pseudonym in erasures.subjects:
            _forget(tx, subject, mentions=known.is_forgotten(subject.pseudonym))
    merged = [key for key, kept in known.subjects.items() if kept and known.is_forgotten(key)]
    chain.remove_details(tx, tx.entries.with_details_of(merged))
    for capture in tx.captures.all().values():
        if capture.uid in erasures.captures:
            remove_capture(tx, capture.pseudonym, capture.uid)


def remove_mentions(tx: Transaction, subject: Subject | SubjectRow) -> None:
    """Also where a failed check's file, an unknown id or an admission without an id names the subject."""
    chain.remove_details(
        tx, tx.entries.with_details_of([subject.pseudonym, *tx.restrictions.merged_into(subject.pseudonym)])
    )
    for words in filter(None, (subject.id, subject.name)):
        whole = re.compile(rf"(?<![^\W_]){re.escape(words)}(?![^\W_])", re.IGNORECASE)
        chain.remove_details(
            tx,
            (
                entry
                for entry in tx.entries.possibly_naming(words)
                if whole.search(entry.detail)
                and not (entry.facts.action == "admit" and entry.facts.pseudonym)
            ),
        )


def _forget(tx: Transaction, subject: Subject | SubjectRow, *, mentions: bool = True) -> None:
    tx.subjects.delete(subject.pseudonym)
    tx.restrictions.set_limits(subject.pseudonym, AccessLimits())
    if mentions:
        remove_mentions(tx, subject)
    tx.start_generation()
