"""Removing every trace of a subject or a capture from one database."""

import re
from collections.abc import Iterable, Iterator, Sequence

from enrollment_db.audit import chain
from enrollment_db.records import Subject
from enrollment_db.store import Transaction
from enrollment_db.store.entries import ChainedEntry
from enrollment_db.store.restrictions import AccessLimits, Erasures, id_digest
from enrollment_db.store.subjects import SubjectRow

FORMER = re.compile(r"(.*?) \((.*?)\)(?: → |$)")
"""The id and name with which the detail of a rename or a merge begins."""


def erase_subjects(tx: Transaction, subjects: Sequence[Subject]) -> None:
    """Only the pseudonyms stay, so that a restore knows whom not to bring back."""
    digests = frozenset(id_digest(each.id) for each in subjects)
    tx.restrictions.add_erasures(Erasures({each.pseudonym: None for each in subjects}, digests))
    for subject in subjects:
        _delete(tx, subject.pseudonym)
    remove_mentions(tx, subjects)


def remove_capture(tx: Transaction, pseudonym: str, uid: str) -> None:
    tx.restrictions.add_erasures(Erasures(captures=frozenset({uid})))
    tx.used.delete_under(pseudonym, [uid])
    tx.captures.delete(uid)
    tx.start_generation()


def apply_erasures(tx: Transaction, erasures: Erasures) -> None:
    """Repeat here what has been erased and removed elsewhere."""
    tx.restrictions.add_erasures(erasures)
    known = tx.restrictions.erasures()
    subjects = [subject for key, subject in tx.subjects.all().items() if key in erasures.subjects]
    for subject in subjects:
        _delete(tx, subject.pseudonym)
    remove_mentions(tx, [subject for subject in subjects if known.is_forgotten(subject.pseudonym)])
    merged = [key for key, kept in known.subjects.items() if kept and known.is_forgotten(key)]
    chain.remove_details(tx, tx.entries.with_details_of(merged))
    for capture in tx.captures.all().values():
        if capture.uid in erasures.captures:
            remove_capture(tx, capture.pseudonym, capture.uid)


def remove_mentions(tx: Transaction, subjects: Sequence[Subject | SubjectRow]) -> None:
    """Also where a failed check's file, an unknown id or an admission without an id names one of them."""
    if not subjects:
        return
    merged = (key for each in subjects for key in tx.restrictions.merged_into(each.pseudonym))
    own = tx.entries.with_details_of([*(each.pseudonym for each in subjects), *merged])
    chain.remove_details(tx, own)
    names = {*(name for each in subjects for name in (each.id, each.name)), *_former_names(own)} - {""}
    others = tx.entries.about_anyone(set(_naming(tx.entries.details_about_anyone(), names)))
    chain.remove_details(
        tx, (entry for entry in others if not (entry.facts.action == "admit" and entry.facts.pseudonym))
    )


def _naming(details: list[str], names: Iterable[str]) -> Iterator[str]:
    """Most names are in no detail, which one search of them all shows."""
    everything = _caseless("\n".join(details))
    for name in names:
        if _caseless(name) in everything:
            whole = re.compile(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", re.IGNORECASE)
            yield from filter(whole.search, details)


def _caseless(words: str) -> str:
    """Equal wherever a pattern that ignores case finds them so, Turkish dotted and dotless letters too."""
    return words.upper().casefold().replace("\N{COMBINING DOT ABOVE}", "")


def _former_names(entries: Iterable[ChainedEntry]) -> Iterator[str]:
    """The ids and names that renames and merges have replaced."""
    for entry in entries:
        if entry.facts.action in ("rename", "merge") and (found := FORMER.match(entry.detail)):
            yield from found.groups()


def _delete(tx: Transaction, pseudonym: str) -> None:
    tx.subjects.delete(pseudonym)
    tx.restrictions.set_limits(pseudonym, AccessLimits())
    tx.start_generation()
