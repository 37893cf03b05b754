"""The rows by which a subject's used photographs are recognized."""

import hashlib
from collections.abc import Collection, Iterable
from enum import StrEnum
from typing import NamedTuple

from enrollment_db.store.connection import NO_LIMIT, Connection, owner

PASSED_KEPT = 5_000
"""Photographs remembered for each subject, besides the enrolled ones: three years at four checks a day."""


class Kind(StrEnum):
    ENROLLED_FINGERPRINT = "enrolled fingerprint"
    ENROLLED_IMPRINT = "enrolled imprint"
    PASSED_FINGERPRINT = "passed fingerprint"
    PASSED_IMPRINT = "passed imprint"


ENROLLED = (Kind.ENROLLED_FINGERPRINT, Kind.ENROLLED_IMPRINT)


class Mark(NamedTuple):
    kind: Kind
    capture: str
    """The uid of the capture that it belongs to or was read against. A passed fingerprint has none."""
    value: bytes
    """Only the engine knows what is in it."""
    turn: int = 0
    """Counts a subject's passed photographs. It is 0 for an enrolled one."""


class UsedRows:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def of_subject(self, pseudonym: str, *, passed: bool = True, after: int = -1) -> list[Mark]:
        """Those of the turns `after` one, in order. Without `passed`, the enrolled ones alone."""
        rows = self._db.rows(
            """SELECT kind, capture, mark, turn FROM used
               WHERE pseudonym = :key AND turn > :after AND turn <= :until ORDER BY turn""",
            key=pseudonym,
            after=after,
            until=NO_LIMIT if passed else 0,
        )
        return [
            Mark(Kind(kind), capture, self._db.unseal(mark, owner("mark", pseudonym, capture)), turn)
            for kind, capture, mark, turn in rows
        ]

    def all(self) -> set[tuple[str, str]]:
        """Each row's subject and uid."""
        return set(self._db.rows("SELECT pseudonym, uid FROM used"))

    def add(self, pseudonym: str, marks: Iterable[Mark]) -> None:
        """Those that are there already are left out, and the oldest passed ones make room."""
        for mark in marks:
            next_turn = "(SELECT coalesce(max(turn), 0) + 1 FROM used WHERE pseudonym = :key)"
            turn = self._db.value(
                f"""INSERT INTO used VALUES (:uid, :key, :capture, :kind,
                    {0 if mark.kind in ENROLLED else next_turn}, :mark)
                    ON CONFLICT DO NOTHING RETURNING turn""",
                uid=mark_uid(pseudonym, mark),
                key=pseudonym,
                capture=mark.capture,
                kind=mark.kind,
                mark=self._db.seal(mark.value, owner("mark", pseudonym, mark.capture)),
            )
            if turn and turn > PASSED_KEPT:
                sql = "DELETE FROM used WHERE pseudonym = :key AND turn > 0 AND turn <= :oldest"
                self._db.run(sql, key=pseudonym, oldest=turn - PASSED_KEPT)

    def delete_under(self, pseudonym: str, captures: Collection[str]) -> None:
        sql = "DELETE FROM used WHERE pseudonym = :key AND capture IN :captures"
        self._db.run(sql, key=pseudonym, captures=list(captures))


def mark_uid(pseudonym: str, mark: Mark) -> str:
    return hashlib.sha256(f"{pseudonym} {mark.capture} {mark.kind}".encode() + mark.value).hexdigest()[:24]
