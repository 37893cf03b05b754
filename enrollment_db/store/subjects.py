"""The rows about subjects."""

import secrets
from datetime import date
from typing import Any

from sqlite_utils import Database

from engine.capture.photograph import Side
from enrollment_db import clock
from enrollment_db.records import Consent, Status, Subject
from enrollment_db.text import folded

EXPIRES_AT = "min(last_seen_at + :retention, coalesce(ends_at, 1e18))"
STATUS = f"""CASE WHEN {EXPIRES_AT} <= :now THEN 'expired' WHEN suspended THEN 'suspended'
    WHEN locked_until > :now THEN 'locked' ELSE 'active' END"""
"""Expiry comes first, so that a suspension never keeps someone's data past its time."""
FOUND = f"(:text = '' OR instr(searchable, :text)) AND (:status IS NULL OR {STATUS} = :status)"

DESCRIBED = f"""
    SELECT subjects.*, {STATUS} AS status, {EXPIRES_AT} AS expires_at, text, time, operator,
        (SELECT count(*) FROM captures WHERE pseudonym = subjects.pseudonym) AS captures,
        (SELECT group_concat(side) FROM (SELECT side FROM captures
            WHERE pseudonym = subjects.pseudonym GROUP BY eye ORDER BY side)) AS sides
    FROM subjects CROSS JOIN consents
        ON consents.rowid = (SELECT max(rowid) FROM consents WHERE pseudonym = subjects.pseudonym)"""

PASSED_KEPT = 5_000
"""Photographs remembered for each subject: three years at four checks a day."""


class SubjectRows:
    """Wherever a status is worked out, `retention` is in seconds."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def with_id(self, subject_id: str, retention: float) -> Subject | None:
        return next(iter(self._described("id = :id", retention, id=subject_id)), None)

    def with_pseudonym(self, pseudonym: str, retention: float) -> Subject | None:
        return next(iter(self._described("subjects.pseudonym = :key", retention, key=pseudonym)), None)

    def search(
        self, text: str, status: Status | None, retention: float, offset: int = 0, limit: int = -1
    ) -> list[Subject]:
        page = f"id IN (SELECT id FROM subjects WHERE {FOUND} ORDER BY id LIMIT :limit OFFSET :offset)"
        return self._described(page, retention, text=folded(text), status=status, offset=offset, limit=limit)

    def count(self, text: str, status: Status | None, retention: float) -> int:
        values = {"text": folded(text), "status": status, "retention": retention, "now": clock.now()}
        return int(self._db.execute(f"SELECT count(*) FROM subjects WHERE {FOUND}", values).fetchone()[0])

    def add(self, subject_id: str, name: str) -> str:
        """Returns the new subject's pseudonym."""
        pseudonym, now = secrets.token_hex(8), clock.now()
        self._db.execute(
            """INSERT INTO subjects (pseudonym, id, name, searchable, enrolled_at, last_seen_at)
               VALUES (?, ?, ?, ?, ?, ?)""",
            [pseudonym, subject_id, name, _searchable(subject_id, name), now, now],
        )
        return pseudonym

    def update(self, pseudonym: str, **columns: str | float | None) -> None:
        assignments = ", ".join(f"{column} = ?" for column in columns)
        sql = f"UPDATE subjects SET {assignments} WHERE pseudonym = ?"
        self._db.execute(sql, [*columns.values(), pseudonym])

    def rename(self, pseudonym: str, subject_id: str, name: str) -> None:
        self.update(pseudonym, id=subject_id, name=name, searchable=_searchable(subject_id, name))

    def erase(self, pseudonym: str) -> None:
        """Only the pseudonym stays, so that a restore knows whom not to bring back."""
        self._db.execute("DELETE FROM subjects WHERE pseudonym = ?", [pseudonym])
        self._db.execute("INSERT INTO erased VALUES (?)", [pseudonym])

    def add_consent(self, pseudonym: str, text: str, operator: str) -> None:
        self._db.execute("INSERT INTO consents VALUES (?, ?, ?, ?)", [pseudonym, text, clock.now(), operator])

    def consents(self, pseudonym: str) -> list[Consent]:
        rows = self._db.query("SELECT * FROM consents WHERE pseudonym = ? ORDER BY rowid", [pseudonym])
        return [_consent(row) for row in rows]

    def passed(self, pseudonym: str) -> list[bytes]:
        """The fingerprints of the photographs that have passed the subject's checks."""
        sql = "SELECT fingerprint FROM passed WHERE pseudonym = ?"
        return [fingerprint for (fingerprint,) in self._db.execute(sql, [pseudonym])]

    def add_passed(self, pseudonym: str, fingerprint: bytes) -> None:
        self._db.execute("INSERT INTO passed VALUES (?, ?)", [pseudonym, fingerprint])
        oldest = "SELECT rowid FROM passed WHERE pseudonym = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?"
        self._db.execute(f"DELETE FROM passed WHERE rowid IN ({oldest})", [pseudonym, PASSED_KEPT])

    def _described(self, condition: str, retention: float, **values: object) -> list[Subject]:
        values |= {"retention": retention, "now": clock.now()}
        return [_subject(row) for row in self._db.query(f"{DESCRIBED} WHERE {condition} ORDER BY id", values)]


def _searchable(subject_id: str, name: str) -> str:
    return folded(f"{subject_id}\n{name}")


def _consent(row: dict[str, Any]) -> Consent:
    return Consent(row["text"], clock.moment(row["time"]), row["operator"])


def _subject(row: dict[str, Any]) -> Subject:
    return Subject(
        id=row["id"],
        name=row["name"],
        status=Status(row["status"]),
        captures=row["captures"],
        sides=tuple(map(Side, row["sides"].split(","))) if row["sides"] else (),
        enrolled_at=clock.moment(row["enrolled_at"]),
        last_seen_at=clock.moment(row["last_seen_at"]),
        expires_at=clock.moment(row["expires_at"]),
        end_date=date.fromisoformat(row["end_date"]) if row["end_date"] else None,
        locked_until=clock.moment(row["locked_until"]) if row["locked_until"] > clock.now() else None,
        consent=_consent(row),
        pseudonym=row["pseudonym"],
        failures=row["failures"],
        retakes=row["retakes"],
    )
