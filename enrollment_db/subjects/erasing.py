"""Removing every trace of a subject or a capture from one database."""

import re
from collections.abc import Iterable, Iterator

from enrollment_db.audit import chain
from enrollment_db.records import Subject
from enrollment_db.store import Transaction
from enrollment_db.store.entries import ChainedEntry
from enrollment_db.store.restrictions import AccessLimits, Erasures, id_digest
from enrollment_db.store.subjects import SubjectRow

FORMER = re.compile(r"(.*?) \((.*?)\)(?: → |$)")
"""The id and name with which the detail of a rename or a merge begins."""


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
    own = tx.entries.with_details_of([subject.pseudonym, *tx.restrictions.merged_into(subject.pseudonym)])
    chain.remove_details(tx, own)
    for words in {subject.id, subject.name, *_former_names(own)} - {""}:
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


def _former_names(entries: Iterable[ChainedEntry]) -> Iterator[str]:
    """The ids and names that renames and merges have replaced."""
    for entry in entries:
        if entry.facts.action in ("rename", "merge") and (found := FORMER.match(entry.detail)):
            yield from found.groups()


def _forget(tx: Transaction, subject: Subject | SubjectRow, *, mentions: bool = True) -> None:
    tx.subjects.delete(subject.pseudonym)
    tx.restrictions.set_limits(subject.pseudonym, AccessLimits())
    if mentions:
        remove_mentions(tx, subject)
    tx.start_generation()
