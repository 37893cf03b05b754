"""The rows by which a subject's used photographs are recognized."""

import hashlib
from collections.abc import Collection, Iterable
from enum import StrEnum
from typing import NamedTuple

from enrollment_db.store.connection import NO_LIMIT, Connection, owner

PASSED_KEPT = 5_000
"""Photographs remembered for each subject, besides the enrolled ones: three years at four checks a day."""


class HashKind(StrEnum):
    ENROLLED_PHOTO = "enrolled photo"
    ENROLLED_ALIGNED = "enrolled aligned"
    PASSED_PHOTO = "passed photo"
    PASSED_ALIGNED = "passed aligned"


ENROLLED = (HashKind.ENROLLED_PHOTO, HashKind.ENROLLED_ALIGNED)


class StoredHash(NamedTuple):
    kind: HashKind
    capture: str
    """The uid of the capture that it belongs to or was read against. A passed photo hash has none."""
    value: bytes
    """Only the engine knows what is in it."""
    turn: int = 0
    """Counts a subject's passed photographs. It is 0 for an enrolled one."""


class UsedRows:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def of_subject(self, pseudonym: str, *, passed: bool = True, after: int = -1) -> list[StoredHash]:
        """Those of the turns `after` one, in order. Without `passed`, the enrolled ones alone."""
        rows = self._db.rows(
            """SELECT kind, capture, hash, turn FROM used
               WHERE pseudonym = :key AND turn > :after AND turn <= :until ORDER BY turn""",
            key=pseudonym,
            after=after,
            until=NO_LIMIT if passed else 0,
        )
        return [
            StoredHash(
                HashKind(kind), capture, self._db.unseal(used, owner("hash", pseudonym, capture)), turn
            )
            for kind, capture, used, turn in rows
        ]

    def all(self) -> set[tuple[str, str]]:
        """Each row's subject and uid."""
        return set(self._db.rows("SELECT pseudonym, uid FROM used"))

    def add(self, pseudonym: str, hashes: Iterable[StoredHash]) -> None:
        """Those that are there already are left out, and the oldest passed ones make room."""
        for used in hashes:
            next_turn = "(SELECT coalesce(max(turn), 0) + 1 FROM used WHERE pseudonym = :key)"
            turn = self._db.value(
                f"""INSERT INTO used VALUES (:uid, :key, :capture, :kind,
                    {0 if used.kind in ENROLLED else next_turn}, :hash)
                    ON CONFLICT DO NOTHING RETURNING turn""",
                uid=hash_uid(pseudonym, used),
                key=pseudonym,
                capture=used.capture,
                kind=used.kind,
                hash=self._db.seal(used.value, owner("hash", pseudonym, used.capture)),
            )
            if turn and turn > PASSED_KEPT:
                sql = "DELETE FROM used WHERE pseudonym = :key AND turn > 0 AND turn <= :oldest"
                self._db.run(sql, key=pseudonym, oldest=turn - PASSED_KEPT)

    def delete_under(self, pseudonym: str, captures: Collection[str]) -> None:
        sql = "DELETE FROM used WHERE pseudonym = :key AND capture IN :captures"
        self._db.run(sql, key=pseudonym, captures=list(captures))


def hash_uid(pseudonym: str, used: StoredHash) -> str:
    return hashlib.sha256(f"{pseudonym} {used.capture} {used.kind}".encode() + used.value).hexdigest()[:24]
