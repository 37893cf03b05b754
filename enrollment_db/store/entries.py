"""The rows of the audit trail."""

import secrets
from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from enrollment_db.records import REPLAY, AuditEntry, AuditFilter
from enrollment_db.store.connection import NO_LIMIT, Connection, Row, containing, owner
from enrollment_db.store.schema import MAY_NAME_OTHERS
from enrollment_db.support import clock
from enrollment_db.support.text import folded, normalized, visible

OWNER = "coalesce((SELECT merged_into FROM erased WHERE pseudonym = audit.pseudonym), audit.pseudonym)"
SUBJECT_ID, SUBJECT_NAME = (
    f"(SELECT {each} FROM subjects WHERE pseudonym = {OWNER})" for each in ("id", "name")
)
LET_IN = f"outcome IN ('match', 'manual_admission') AND coalesce(reason, '') != '{REPLAY}'"
SINCE = "time >= :since AND number >= (SELECT min(number + 0) FROM audit WHERE time >= :since)"
"""The second test ends a walk down the numbers. Its sum keeps the planner to the index of times."""
LINK = "SELECT link FROM audit WHERE number = :number"
MANY_SUBJECTS = 200
"""The entries of more are found sooner by reading the whole trail than by its index."""
RECEIPT_BYTES = 10
"""Short enough to type, and long enough that no two entries of any two stores share one."""


class EntryFacts(NamedTuple):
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
    receipt: str


class ChainedEntry(NamedTuple):
    facts: EntryFacts
    detail: str
    salt: bytes
    """Of the seal. Once an erasure has removed the detail, the proof that it was an erasure."""
    seal: bytes
    """A hash of the salt and the detail."""
    link: bytes


class TrailEnd(NamedTuple):
    """Where the trail ends, and where the chain's own row says that it should."""

    key: bytes
    number: int
    link: bytes
    marked_number: int
    mark: bytes


class EntryRows:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def end(self) -> TrailEnd:
        [(key, number, link, *marked)] = self._db.rows(
            """SELECT secret, audit.number, link, chain.number, mark
               FROM chain LEFT JOIN audit ON audit.number = (SELECT max(number) FROM audit)"""
        )
        return TrailEnd(self._db.unseal(key, owner("secret")), number or 0, link or b"", *marked)

    def last_number(self) -> int:
        return int(self._db.value("SELECT number FROM chain"))

    def latest_time(self) -> float:
        return float(self._db.value("SELECT max(time) FROM audit") or 0)

    def append(self, entries: Sequence[ChainedEntry], mark: bytes) -> None:
        self._db.insert("audit", [(*entry.facts, *entry[1:]) for entry in entries])
        self._db.run(
            "UPDATE chain SET number = :number, mark = :mark", number=entries[-1].facts.number, mark=mark
        )

    def chained(self, after: int, limit: int) -> list[ChainedEntry]:
        """Oldest first."""
        return self._chained("number > :after ORDER BY number LIMIT :limit", after=after, limit=limit)

    def with_details_of(self, pseudonyms: Collection[str]) -> list[ChainedEntry]:
        return self._chained("pseudonym IN :keys AND detail != ''", keys=list(pseudonyms))

    def details_about_anyone(self) -> list[str]:
        """Those that may name someone else than their entry's subject, each once."""
        return self._db.column(f"SELECT DISTINCT detail FROM audit WHERE {MAY_NAME_OTHERS}")

    def about_anyone(self, details: Collection[str]) -> list[ChainedEntry]:
        """The entries that have these of the `details_about_anyone`."""
        return self._chained(f"{MAY_NAME_OTHERS} AND detail IN :all", all=list(details)) if details else []

    def remove_detail(self, number: int, proof: bytes) -> None:
        self._db.run(
            "UPDATE audit SET detail = '', salt = :proof WHERE number = :number", proof=proof, number=number
        )

    def known_receipts(self, receipts: Collection[str]) -> set[str]:
        return set(self._db.column("SELECT receipt FROM audit WHERE receipt IN :all", all=list(receipts)))

    def shared_with(self, other: "EntryRows") -> int:
        """The length of the shorter trail, if the other begins with all of it, and otherwise 0."""
        number = min(self.last_number(), other.last_number())
        ours, theirs = (each._db.value(LINK, number=number) for each in (self, other))
        return number if ours and ours == theirs else 0

    def count_up_to(self, number: int) -> int:
        sql = "SELECT (SELECT count(*) FROM audit) - (SELECT count(*) FROM audit WHERE number > :number)"
        return int(self._db.value(sql, number=number))

    def subjects_of(self, actions: Collection[str], after: int) -> set[str]:
        sql = "SELECT pseudonym FROM audit WHERE number > :after AND action IN :actions"
        return set(self._db.column(sql, after=after, actions=list(actions)))

    def search(
        self,
        wanted: AuditFilter,
        offset: int = 0,
        limit: int = NO_LIMIT,
        newest: int = NO_LIMIT,
        actions: Collection[str] = (),
    ) -> list[AuditEntry]:
        condition, values = _condition(self._db, wanted, actions)
        rows = self._db.rows(
            f"""SELECT number, time, action, outcome, {SUBJECT_ID}, pseudonym, operator, station, score, fmr,
                reason, detail, receipt, coalesce({SUBJECT_NAME}, '')
                FROM audit WHERE {condition} AND number <= :newest
                ORDER BY number DESC LIMIT :limit OFFSET :offset""",
            **values,
            newest=newest,
            limit=limit,
            offset=offset,
        )
        return [AuditEntry(number, clock.to_datetime(time), *rest) for number, time, *rest in rows]

    def outcomes(self, wanted: AuditFilter, actions: Collection[str]) -> list[Row]:
        """Each entry's time, station, action, outcome and reason."""
        condition, values = _condition(self._db, wanted, actions)
        return self._db.rows(
            f"SELECT time, station, action, outcome, reason FROM audit WHERE {condition}", **values
        )

    def distinct(self, column: Literal["operator", "station"]) -> list[str]:
        """It steps through the column's index from one value to the next."""
        sql = f"""WITH RECURSIVE found (name) AS (SELECT min({column}) FROM audit UNION ALL
            SELECT (SELECT min({column}) FROM audit WHERE {column} > name) FROM found WHERE name IS NOT NULL)
            SELECT name FROM found WHERE name IS NOT NULL"""
        return sorted(self._db.column(sql))

    def latest(self, action: str) -> dict[str, float]:
        """By pseudonym, the time of each subject's latest entry of that action."""
        sql = """SELECT pseudonym, max(time) FROM audit WHERE action = :action AND outcome = 'done'
                 GROUP BY pseudonym"""
        return dict(self._db.rows(sql, action=action))

    def count(self, wanted: AuditFilter) -> int:
        condition, values = _condition(self._db, wanted)
        return int(self._db.value(f"SELECT count(*) FROM audit WHERE {condition}", **values))

    def _chained(self, condition: str, **values: object) -> list[ChainedEntry]:
        rows = self._db.rows(f"SELECT * FROM audit WHERE {condition}", **values)
        return [
            ChainedEntry(EntryFacts(*facts), detail, salt, seal, link)
            for *facts, detail, salt, seal, link in rows
        ]


def new_receipts() -> Iterator[str]:
    while True:
        yield secrets.token_hex(RECEIPT_BYTES)


def _of_subjects(condition: str, *, are_many: bool = False) -> str:
    """Their own entries, and those of whoever was merged into them. Either way, pages are read in order."""
    found = f"SELECT pseudonym FROM subjects WHERE {condition}"
    owners = f"{found} UNION SELECT pseudonym FROM erased WHERE merged_into IN ({found})"
    if are_many:  # The empty text keeps the planner from looking up each one's entries in turn.
        return f"pseudonym || '' IN ({owners})"
    return f"number IN (SELECT number FROM audit WHERE pseudonym IN ({owners}))"


def _condition(
    db: Connection, wanted: AuditFilter, actions: Collection[str] = ()
) -> tuple[str, dict[str, object]]:
    named, who = "searchable LIKE :who ESCAPE '!'", wanted.who and containing(folded(wanted.who))
    are_many = bool(who) and db.value(f"SELECT count(*) FROM subjects WHERE {named}", who=who) > MANY_SUBJECTS
    equal = ("outcome", "action", "operator", "station", "receipt")
    tests: dict[str, tuple[str, object]] = {
        "id": (_of_subjects("visible_id = :id"), wanted.subject and (visible(wanted.subject) or " ")),
        "who": (_of_subjects(named, are_many=are_many), who),
        "let_in": (LET_IN, wanted.let_in),
        "since": (SINCE, wanted.since and clock.start_of(wanted.since)),
        "until": ("time < :until", wanted.until and clock.end_of(wanted.until)),
        "actions": ("action IN :actions", list(actions)),
        **{name: (f"{name} = :{name}", normalized(getattr(wanted, name) or "")) for name in equal},
    }
    used = {name: test for name, test in tests.items() if test[1]}
    return " AND ".join(sql for sql, _ in used.values()) or "TRUE", {
        name: test[1] for name, test in used.items()
    }
