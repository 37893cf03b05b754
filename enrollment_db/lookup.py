"""Finding a subject, with their status under today's settings."""

from enrollment_db import text
from enrollment_db.configuration import read_settings
from enrollment_db.errors import UnknownSubject
from enrollment_db.records import Subject
from enrollment_db.store import Transaction


def subject_if_enrolled(tx: Transaction, subject_id: str) -> Subject | None:
    return tx.subjects.with_id(text.normalized(subject_id), read_settings(tx).retention_seconds)


def find_subject(tx: Transaction, subject_id: str) -> Subject:
    subject = subject_if_enrolled(tx, subject_id)
    if subject is None:
        raise UnknownSubject(f'Nobody is enrolled as "{subject_id[: text.MAX_LINE]}". Check the id.')
    return subject
