"""The rows of the audit trail."""

from typing import NamedTuple

from sqlite_utils import Database

from enrollment_db import clock
from enrollment_db.records import AuditEntry, AuditFilter
from enrollment_db.text import normalized

SUBJECT_ID = "(SELECT id FROM subjects WHERE pseudonym = audit.pseudonym)"
LAST_NUMBER = (1 << 63) - 1


class Facts(NamedTuple):
    """The part of an entry that never changes."""

    number: int
    time: float
    action: str
    outcome: str
    pseudonym: str | None
    operator: str
    station: str
    score: float | None
    fmr: float | None
    reason: str | None


class Chained(NamedTuple):
    facts: Facts
    detail: str
    salt: bytes
    seal: bytes
    """A hash of the salt and the detail, which stays when an erasure removes both."""
    link: bytes


class EntryRows:
    def __init__(self, db: Database) -> None:
        self._db = db

    def last(self) -> tuple[int, bytes]:
        """The newest entry's number and link."""
        row = self._db.execute("SELECT number, link FROM audit ORDER BY number DESC LIMIT 1").fetchone()
        return row or (0, b"")

    def append(self, entry: Chained) -> None:
        values = [*entry.facts, *entry[1:]]
        self._db.execute(f"INSERT INTO audit VALUES ({', '.join('?' * len(values))})", values)

    def chained(self, after: int, limit: int) -> list[tuple[Chained, bool]]:
        """Oldest first, each with whether its subject is gone."""
        rows = self._db.execute(
            f"""SELECT *, pseudonym IS NOT NULL AND {SUBJECT_ID} IS NULL
                FROM audit WHERE number > ? ORDER BY number LIMIT ?""",
            [after, limit],
        )
        return [
            (Chained(Facts(*facts), detail, salt, seal, link), bool(gone))
            for *facts, detail, salt, seal, link, gone in rows
        ]

    def search(
        self, wanted: AuditFilter, offset: int = 0, limit: int = -1, newest: int = LAST_NUMBER
    ) -> list[AuditEntry]:
        condition, values = _condition(wanted)
        rows = self._db.execute(
            f"""SELECT number, time, action, outcome, {SUBJECT_ID}, pseudonym, operator, station, score, fmr,
                reason, detail FROM audit WHERE {condition} AND number <= ?
                ORDER BY number DESC LIMIT ? OFFSET ?""",
            [*values, newest, limit, offset],
        )
        return [AuditEntry(number, clock.moment(time), *rest) for number, time, *rest in rows]

    def count(self, wanted: AuditFilter) -> int:
        condition, values = _condition(wanted)
        return int(self._db.execute(f"SELECT count(*) FROM audit WHERE {condition}", values).fetchone()[0])

    def remove_details(self, pseudonym: str) -> None:
        self._db.execute("UPDATE audit SET detail = '', salt = x'' WHERE pseudonym = ?", [pseudonym])


def _condition(wanted: AuditFilter) -> tuple[str, list[object]]:
    tests = {
        "pseudonym = (SELECT pseudonym FROM subjects WHERE id = ?)": normalized(wanted.subject or ""),
        "time >= ?": wanted.since and clock.start_of(wanted.since),
        "time < ?": wanted.until and clock.end_of(wanted.until),
        "outcome = ?": wanted.outcome,
        "action = ?": wanted.action,
    }
    used = {test: value for test, value in tests.items() if value}
    return " AND ".join(used) or "TRUE", list(used.values())
