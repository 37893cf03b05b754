"""The rows about subjects."""

import json
import secrets
from collections.abc import Collection, Sequence
from datetime import date
from typing import NamedTuple

from engine.capture.photograph import Side
from enrollment_db.records import Consent, Status, Subject
from enrollment_db.store.connection import NO_LIMIT, Connection, Row, containing, owner
from enrollment_db.support import clock, lockout
from enrollment_db.support.lockout import Failures
from enrollment_db.support.text import folded, visible

EXPIRED = """(last_seen_at <= :kept_since
    OR subjects.pseudonym IN (SELECT pseudonym FROM end_dates WHERE ends_at <= :calendar))"""
LOCKED = f"""(failures + retakes >= {lockout.MOST_IN_A_ROW}
    OR locked_until > :now AND locked_until <= :now + {lockout.HORIZON_SECONDS})"""
STATUS = f"""CASE WHEN present = 0 THEN 'set_aside' WHEN {EXPIRED} THEN 'expired'
    WHEN subjects.pseudonym IN (SELECT pseudonym FROM suspensions) THEN 'suspended'
    WHEN {LOCKED} THEN 'locked' ELSE 'active' END"""
"""Expiry comes first, so that a suspension or a lock never keeps someone's data past its time."""

DESCRIBED = f"""
    SELECT subjects.pseudonym, id, name, {STATUS}, enrolled_at, last_seen_at, last_match_at,
        failures, retakes, locked_until, end_date, ends_at, text, time, operator, member_of, pin IS NOT NULL,
        (SELECT string_agg(eye || ' ' || side, ',') FROM captures
            WHERE pseudonym = subjects.pseudonym AND captures.present = 1)
    FROM subjects LEFT JOIN end_dates ON end_dates.pseudonym = subjects.pseudonym
    LEFT JOIN consents ON consents.pseudonym = subjects.pseudonym
        AND time = (SELECT max(time) FROM consents WHERE pseudonym = subjects.pseudonym)"""


class SubjectRow(NamedTuple):
    """A row of the table, as it is."""

    pseudonym: str
    present: int
    id: str
    visible_id: str
    name: str
    searchable: str
    enrolled_at: float
    last_seen_at: float
    last_match_at: float | None = None
    failures: int = 0
    retakes: int = 0
    locked_until: float = 0
    member_of: str = "[]"
    pin: bytes | None = None


class SubjectRows:
    def __init__(self, db: Connection, retention_seconds: float, calendar: float) -> None:
        self._db = db
        self._retention = retention_seconds
        self._calendar = calendar
        self._times = {"now": db.now, "calendar": calendar, "kept_since": calendar - retention_seconds}

    def with_id(self, subject_id: str) -> list[Subject]:
        """Everyone whose id looks like this one, set aside or not. Format 1 let several be present."""
        return self._described("visible_id = :id", id=visible(subject_id))

    def with_pseudonym(self, pseudonym: str) -> Subject | None:
        return next(iter(self._described("subjects.pseudonym = :key", key=pseudonym)), None)

    def search(self, text: str, status: Status | None, offset: int = 0, limit: int = -1) -> list[Subject]:
        page = f"""subjects.pseudonym IN (SELECT pseudonym FROM subjects WHERE {_found(text, status)}
            ORDER BY id LIMIT :limit OFFSET :offset)"""
        limit = NO_LIMIT if limit < 0 else limit
        return self._described(page, text=containing(folded(text)), offset=offset, limit=limit)

    def count(self, text: str, status: Status | None) -> int:
        sql = f"SELECT count(*) FROM subjects WHERE {_found(text, status)}"
        return int(self._db.value(sql, text=containing(folded(text)), **self._times))

    def last_seen(self) -> float | None:
        """The time of anyone's latest enrollment or match."""
        latest: float | None = self._db.value("SELECT max(last_seen_at) FROM subjects")
        return latest

    def active_among(self, pseudonyms: Collection[str]) -> dict[str, list[str]]:
        """With their groups."""
        sql = f"SELECT pseudonym, member_of FROM subjects WHERE pseudonym IN :wanted AND {STATUS} = 'active'"
        return {
            key: json.loads(groups)
            for key, groups in self._db.rows(sql, wanted=list(pseudonyms), **self._times)
        }

    def all(self) -> dict[str, SubjectRow]:
        """Without their PINs."""
        return {row[0]: SubjectRow(*row[:-1]) for row in self._db.rows("SELECT * FROM subjects")}

    def add(self, subject_id: str, name: str) -> str:
        """Returns the new subject's pseudonym."""
        times = {"enrolled_at": self._calendar, "last_seen_at": self._calendar}
        row = SubjectRow(secrets.token_hex(8), 1, **names(subject_id, name), **times)  # type: ignore[arg-type]
        self.insert([row])
        return row.pseudonym

    def insert(self, rows: Sequence[SubjectRow]) -> None:
        self._db.insert("subjects", rows)

    def update(self, pseudonym: str, **columns: str | bytes | float | None) -> None:
        assignments = ", ".join(f"{column} = :{column}" for column in columns)
        self._db.run(f"UPDATE subjects SET {assignments} WHERE pseudonym = :key", key=pseudonym, **columns)

    def rename(self, pseudonym: str, subject_id: str, name: str) -> None:
        groups = self._db.value("SELECT member_of FROM subjects WHERE pseudonym = :key", key=pseudonym)
        self.update(pseudonym, **names(subject_id, name, json.loads(groups)))

    def set_groups(self, pseudonym: str, groups: Sequence[str]) -> None:
        [(subject_id, name)] = self._db.rows(
            "SELECT id, name FROM subjects WHERE pseudonym = :key", key=pseudonym
        )
        self.update(pseudonym, member_of=json.dumps(list(groups)), **names(subject_id, name, groups))

    def pin(self, pseudonym: str) -> bytes | None:
        """A hash. It is sealed, since a short PIN is soon guessed from one."""
        stored = self._db.value("SELECT pin FROM subjects WHERE pseudonym = :key", key=pseudonym)
        return self._db.unseal(stored, owner("pin", pseudonym)) if stored else None

    def set_pin(self, pseudonym: str, hashed: bytes | None) -> None:
        self.update(pseudonym, pin=hashed and self._db.seal(hashed, owner("pin", pseudonym)))

    def with_pins(self) -> set[str]:
        return set(self._db.column("SELECT pseudonym FROM subjects WHERE pin IS NOT NULL"))

    def seen(self, subject: Subject, *, matched: bool = False) -> None:
        """Retention runs from now, and a clock that is behind never shortens it."""
        last_seen = max(self._calendar, subject.last_seen_at.timestamp())
        match = {"last_match_at": self._db.now, **vars(Failures())} if matched else {}
        self.update(subject.pseudonym, last_seen_at=last_seen, **match)

    def delete(self, pseudonym: str) -> None:
        self._db.run("DELETE FROM subjects WHERE pseudonym = :key", key=pseudonym)

    def add_consent(self, pseudonym: str, text: str, operator: str) -> None:
        """It is the subject's latest, whatever the clock says."""
        latest = self._db.value("SELECT max(time) FROM consents WHERE pseudonym = :key", key=pseudonym) or 0
        self.insert_consents([(pseudonym, text, max(self._calendar, latest + 1e-3), operator)])

    def insert_consents(self, rows: Sequence[Row]) -> None:
        self._db.insert("consents", rows)

    def all_consents(self) -> set[Row]:
        return set(self._db.rows("SELECT * FROM consents"))

    def consents(self, pseudonym: str) -> list[Consent]:
        sql = "SELECT text, time, operator FROM consents WHERE pseudonym = :key ORDER BY time"
        return [
            Consent(text, clock.to_datetime(time), by) for text, time, by in self._db.rows(sql, key=pseudonym)
        ]

    def failed_searches(self, station: str) -> Failures:
        sql = "SELECT failures, retakes, locked_until FROM searches WHERE station = :station"
        return Failures(*next(iter(self._db.rows(sql, station=station)), ()))

    def set_failed_searches(self, station: str, failed: Failures) -> None:
        self._db.run(
            """INSERT INTO searches VALUES (:station, :failures, :retakes, :locked_until)
               ON CONFLICT (station) DO UPDATE
               SET failures = :failures, retakes = :retakes, locked_until = :locked_until""",
            station=station,
            **vars(failed),
        )

    def undo_states(self, restore: int) -> dict[str, str]:
        return dict(
            self._db.rows("SELECT pseudonym, state FROM undo WHERE restore = :number", number=restore)
        )

    def set_undo_states(self, restore: int, states: dict[str, str]) -> None:
        self._db.run("DELETE FROM undo WHERE restore = :number", number=restore)
        self._db.insert("undo", [(restore, *each) for each in states.items()])

    def delete_undo_states(self, pseudonyms: Collection[str]) -> None:
        self._db.run("DELETE FROM undo WHERE pseudonym IN :keys", keys=list(pseudonyms))

    def _described(self, condition: str, **values: object) -> list[Subject]:
        rows = self._db.rows(f"{DESCRIBED} WHERE {condition} ORDER BY id", **values, **self._times)
        return list({row[0]: self._subject(row) for row in rows}.values())

    def _subject(self, row: Row) -> Subject:
        pseudonym, subject_id, name, status, enrolled_at, last_seen_at, last_match_at = row[:7]
        failed, (end_date, ends_at, consent, consented_at, operator, groups, has_pin, listed) = (
            Failures(*row[7:10]),
            row[10:],
        )
        captures = listed.split(",") if listed else []
        return Subject(
            id=subject_id,
            name=name,
            status=Status(status),
            captures=len(captures),
            sides=tuple(sorted(Side(eye.split()[1]) for eye in set(captures))),
            enrolled_at=clock.to_datetime(enrolled_at),
            last_seen_at=clock.to_datetime(last_seen_at),
            expires_at=clock.to_datetime(min(last_seen_at + self._retention, ends_at or float("inf"))),
            end_date=date.fromisoformat(end_date) if end_date else None,
            locked_until=failed.lock_end(self._db.now),
            consent=Consent(consent or "", clock.to_datetime(consented_at or enrolled_at), operator or ""),
            pseudonym=pseudonym,
            failures=failed.failures,
            retakes=failed.retakes,
            last_match_at=clock.to_datetime(last_match_at) if last_match_at else None,
            groups=tuple(json.loads(groups)),
            has_pin=bool(has_pin),
        )


def names(subject_id: str, name: str, groups: Sequence[str] = ()) -> dict[str, str]:
    """The columns that follow from an id, a name and groups."""
    searchable = "\n".join(map(folded, (subject_id, name, *groups)))
    return {"id": subject_id, "visible_id": visible(subject_id), "name": name, "searchable": searchable}


def _found(text: str, status: Status | None) -> str:
    """Those who are set aside are found only by that status, or once they have expired."""
    by_status = {None: "present = 1", Status.EXPIRED: EXPIRED}.get(
        status
    ) or f"{STATUS} = '{Status(str(status))}'"
    return f"{by_status} AND searchable LIKE :text ESCAPE '!'" if text else by_status
