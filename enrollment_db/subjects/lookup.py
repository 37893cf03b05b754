"""Finding a subject by an id as someone typed it."""

from enrollment_db.errors import UnknownSubject
from enrollment_db.records import Status, Subject
from enrollment_db.store import Transaction
from enrollment_db.support import text


def subject_if_enrolled(tx: Transaction, subject_id: str) -> Subject | None:
    found = [each for each in tx.subjects.with_id(subject_id) if each.status != Status.SET_ASIDE]
    if len(found) > 1:
        found = [each for each in found if each.id == text.normalized(subject_id)]
        if not found:
            raise UnknownSubject(f'Several ids look like "{subject_id}". Copy the right one, and rename it.')
    return next(iter(found), None)


def find_subject(tx: Transaction, subject_id: str, *, set_aside_too: bool = False) -> Subject:
    if subject := subject_if_enrolled(tx, subject_id):
        return subject
    set_aside, shown = set_aside_as(tx, subject_id), subject_id[: text.MAX_LINE]
    if set_aside and set_aside_too:
        return set_aside[0]
    if set_aside:
        raise UnknownSubject(f'A restore has set "{shown}" aside. Undo it, or enroll them again.')
    raise UnknownSubject(f'Nobody is enrolled as "{shown}". Check the id.')


def set_aside_as(tx: Transaction, subject_id: str) -> list[Subject]:
    return [each for each in tx.subjects.with_id(subject_id) if each.status == Status.SET_ASIDE]


def unknown_id_detail(tx: Transaction, subject_id: str, *more: str) -> str:
    """For an entry without a subject. Typing an erased id does not bring it back into the trail."""
    if tx.restrictions.may_have_been_erased(subject_id):
        return "the id of an erased subject"
    return "; ".join(filter(None, [f"id {text.visible(subject_id)[: text.MAX_LINE]}", *more]))
