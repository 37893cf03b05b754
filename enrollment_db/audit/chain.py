"""The audit trail's keyed hash chain: adding entries, removing details, and finding what has been altered."""

import hashlib
import hmac
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field

from enrollment_db.records import AuditEntry
from enrollment_db.store import Transaction
from enrollment_db.store.entries import RECEIPT_BYTES, ChainedEntry, EntryFacts, TrailEnd
from enrollment_db.store.transaction import SITE
from enrollment_db.support import clock
from enrollment_db.support.passphrases import new_salt

PAGE = 5_000
"""Entries read in one transaction, so that a long trail never holds up a check."""
OUTBOX = f"{SITE}.outbox."
"""Begins the names of the entries that wait in a station's file for its server."""
DAMAGE = "damage"

Reader = Callable[[], AbstractContextManager[Transaction]]


def record(
    tx: Transaction,
    action: str,
    pseudonym: str | None = None,
    *,
    outcome: str = "done",
    score: float | None = None,
    fmr: float | None = None,
    reason: str | None = None,
    detail: str = "",
    subject_id: str | None = None,
) -> AuditEntry:
    """Add an entry. Only `detail` may identify the subject: erasure removes it.

    `subject_id` is for the entry that is returned and, without the server, for finding the subject later.
    """
    who, scores = (pseudonym, tx.operator, tx.station), (_as_stored(score), _as_stored(fmr))
    facts = EntryFacts(0, tx.now, action, str(outcome), *who, *scores, reason, next(tx.receipts))
    if tx.offline:
        tx.put(OUTBOX + facts.receipt, [facts, detail, subject_id])
    else:
        facts = facts._replace(number=append(tx, [(facts, detail)]))
    number, time, *_, receipt = facts
    return AuditEntry(
        number,
        clock.to_datetime(time),
        action,
        facts.outcome,
        subject_id,
        *who,
        *scores,
        reason,
        detail,
        receipt,
    )


def append(tx: Transaction, entries: Sequence[tuple[EntryFacts, str]]) -> int:
    """Number and chain entries with their details, and return the last number."""
    end = tx.entries.end()
    # Where the newest entries have been removed, the next one must not cover that up.
    number, link = max(end.number, end.marked_number), end.link if _is_whole(end) else b"cut"
    chained = []
    for unnumbered, detail in entries:
        number += 1
        facts, salt = unnumbered._replace(number=number), new_salt() if detail else b""
        seal = _seal(salt, detail)
        link = _link(end.key, link, facts, seal)
        chained.append(ChainedEntry(facts, detail, salt, seal, link))
    if chained:
        tx.entries.append(chained, _end_mark(end.key, link))
    return number


def remove_details(tx: Transaction, entries: Iterable[ChainedEntry]) -> None:
    key = tx.entries.end().key
    for entry in entries:
        tx.entries.remove_detail(entry.facts.number, _erasure_proof(key, entry.link))


def pages(read: Reader, after: int = 0) -> Iterator[list[ChainedEntry]]:
    """The trail beyond that number, oldest first."""
    while True:
        with read() as tx:
            page = tx.entries.chained(after, PAGE)
        if not page:
            return
        yield page
        after = page[-1].facts.number


@dataclass
class Inspection:
    entries: int = 0
    altered: list[ChainedEntry] = field(default_factory=list)
    """Those that were changed or follow a gap, and that no later entry records as such."""
    cut: bool = False
    """The newest entries have been removed."""
    noted: bool = False
    """Others were altered, and an entry records that."""

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr([(each.facts, each.link) for each in self.altered]).encode()).hexdigest()[
            :16
        ]

    @property
    def problem(self) -> str | None:
        if self.altered:
            return f"The audit trail has been altered at or just before entry {self.altered[0].facts.number}."
        return "The audit trail's newest entries have been removed." if self.cut else None


def inspect(read: Reader) -> Inspection:
    with read() as tx:
        end = tx.entries.end()
    found, previous = Inspection(cut=not _is_whole(end)), b""
    for page in pages(read):
        found.entries += len(page)
        for entry in page:
            if not _is_sound(end.key, previous, entry):
                found.altered.append(entry)
            elif entry.facts.action == DAMAGE and entry.facts.reason == found.digest:
                found.altered, found.noted = [], True
            previous = entry.link
    return found


def note_damage(tx: Transaction) -> Inspection:
    """Record for good what has been altered, after which the trail verifies again."""
    if not _is_whole(tx.entries.end()):
        record(tx, DAMAGE, detail="The newest entries had been removed.")
    found = inspect(lambda: nullcontext(tx))
    if found.problem:
        record(tx, DAMAGE, reason=found.digest, detail=f"{found.problem} In all: {len(found.altered):,}.")
    return found


def _is_whole(end: TrailEnd) -> bool:
    return end.mark == _end_mark(end.key, end.link)


def _is_sound(key: bytes, previous: bytes, entry: ChainedEntry) -> bool:
    """An entry of format 1 has no receipt of its own, and takes the start of its link for one."""
    of_format_1 = entry.facts.receipt == entry.link[:RECEIPT_BYTES].hex()
    sealed = entry.seal == _seal(entry.salt, entry.detail) or (
        not entry.detail and entry.salt == _erasure_proof(key, entry.link)
    )
    return sealed and entry.link == _link(
        key, previous, entry.facts[:-1] if of_format_1 else entry.facts, entry.seal
    )


def _as_stored(number: float | None) -> float | None:
    """A link must hash what the database gives back: a plain float, with no negative zero."""
    return None if number is None else float(number) + 0.0


def _seal(salt: bytes, detail: str) -> bytes:
    return hashlib.sha256(salt + detail.encode()).digest() if detail else b""


def _link(key: bytes, previous: bytes, facts: Sequence[object], seal: bytes) -> bytes:
    return hmac.digest(key, previous + json.dumps(facts).encode() + seal, "sha256")


def _end_mark(key: bytes, link: bytes) -> bytes:
    return hmac.digest(key, b"end" + link, "sha256") if link else b""


def _erasure_proof(key: bytes, link: bytes) -> bytes:
    return hmac.digest(key, b"erased" + link, "sha256")
