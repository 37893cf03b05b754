"""The rows that keep someone out. No restore takes one away, whether or not the store has its subject."""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from enrollment_db.store.connection import Connection
from enrollment_db.support.text import visible

DIGEST_BYTES = 3
"""So short that countless ids share each digest, and long enough that two of a site's seldom do."""


class EndDate(NamedTuple):
    day: str
    ends_at: float


@dataclass(frozen=True)
class AccessLimits:
    """The restrictions that an operator can lift."""

    suspended: bool = False
    end: EndDate | None = None

    @classmethod
    def strictest(cls, several: Collection["AccessLimits"]) -> "AccessLimits":
        ends = [each.end for each in several if each.end]
        return cls(
            any(each.suspended for each in several), min(ends, key=lambda end: end.ends_at, default=None)
        )


@dataclass(frozen=True)
class Erasures:
    """The restrictions that nothing lifts."""

    subjects: dict[str, str | None] = field(default_factory=dict)
    """By pseudonym, with that of the subject whom they were merged into, if they were."""
    id_digests: frozenset[int] = frozenset()
    captures: frozenset[str] = frozenset()
    removals: dict[str, float] = field(default_factory=dict)
    """By pseudonym, when a store of format 1 last removed a capture. It did not note which."""

    def is_forgotten(self, pseudonym: str | None) -> bool:
        """A subject who was merged lives on in the other, until that one is erased."""
        return pseudonym in self.subjects and (self.subjects[pseudonym] or pseudonym) in self.subjects


class RestrictionRows:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def limits(self, pseudonyms: list[str] | None = None) -> dict[str, AccessLimits]:
        """Of those who have any, among these or among everyone."""
        where = "" if pseudonyms is None else "WHERE pseudonym IN :keys"
        suspended = set(self._db.column(f"SELECT pseudonym FROM suspensions {where}", keys=pseudonyms))
        rows = self._db.rows(f"SELECT * FROM end_dates {where}", keys=pseudonyms)
        ends = {pseudonym: EndDate(*end) for pseudonym, *end in rows}
        return {each: AccessLimits(each in suspended, ends.get(each)) for each in suspended | ends.keys()}

    def set_limits(self, pseudonym: str, limits: AccessLimits) -> None:
        (self.suspend if limits.suspended else self.resume)(pseudonym)
        self.set_end(pseudonym, limits.end)

    def suspend(self, pseudonym: str) -> None:
        self._add("suspensions", [(pseudonym,)])

    def resume(self, pseudonym: str) -> None:
        self._db.run("DELETE FROM suspensions WHERE pseudonym = :key", key=pseudonym)

    def set_end(self, pseudonym: str, end: EndDate | None) -> None:
        self._db.run("DELETE FROM end_dates WHERE pseudonym = :key", key=pseudonym)
        self._db.insert("end_dates", [(pseudonym, *end)] if end else [])

    def erasures(self) -> Erasures:
        return Erasures(
            dict(self._db.rows("SELECT * FROM erased")),
            frozenset(self._db.column("SELECT * FROM erased_ids")),
            frozenset(self._db.column("SELECT * FROM removed")),
            dict(self._db.rows("SELECT * FROM removals")),
        )

    def add_erasures(self, erasures: Erasures) -> None:
        self._add("erased", erasures.subjects.items())
        # Whoever was merged into someone who has been merged in turn follows them.
        onward = (
            "FROM erased AS kept WHERE kept.pseudonym = erased.merged_into AND kept.merged_into IS NOT NULL"
        )
        if any(erasures.subjects.values()):
            self._db.run(
                f"""UPDATE erased SET merged_into = (SELECT kept.merged_into {onward})
                    WHERE EXISTS (SELECT 1 {onward})"""
            )
        self._add("erased_ids", zip(erasures.id_digests))
        self._add("removed", zip(erasures.captures))
        for pseudonym, time in erasures.removals.items():
            self._db.run(
                """INSERT INTO removals VALUES (:key, :time)
                   ON CONFLICT (pseudonym) DO UPDATE SET time = :time WHERE removals.time < :time""",
                key=pseudonym,
                time=time,
            )

    def merged_into(self, pseudonym: str) -> list[str]:
        return self._db.column("SELECT pseudonym FROM erased WHERE merged_into = :key", key=pseudonym)

    def may_have_been_erased(self, subject_id: str) -> bool:
        return bool(self._db.rows("SELECT 1 FROM erased_ids WHERE digest = :id", id=id_digest(subject_id)))

    def _add(self, table: str, rows: Iterable[tuple[object, ...]]) -> None:
        for row in rows:
            values = {f"v{place}": value for place, value in enumerate(row)}
            self._db.run(
                f"INSERT INTO {table} VALUES (:{', :'.join(values)}) ON CONFLICT DO NOTHING", **values
            )


def id_digest(subject_id: str) -> int:
    """Keeps an erased id out of the trail when someone types it again."""
    return int.from_bytes(hashlib.sha256(visible(subject_id).encode()).digest()[:DIGEST_BYTES])
