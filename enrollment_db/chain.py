"""The audit trail's keyed hash chain: adding an entry, and finding one that has been altered."""

import hashlib
import hmac
import json

from enrollment_db import clock
from enrollment_db.configuration import read_settings
from enrollment_db.errors import StoreDamaged
from enrollment_db.passphrases import new_salt
from enrollment_db.store import Store, Transaction
from enrollment_db.store.entries import Chained, Facts

PAGE = 5_000
"""Entries read in one transaction, so that a long trail never holds up a check."""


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
) -> int:
    """Add an entry and return its number. Only `detail` may identify the subject: erasure removes it."""
    settings, key = read_settings(tx), tx.get("audit_key")
    number, previous = tx.entries.last()
    _require_whole_end(tx, previous)
    who = (pseudonym, settings.acting_operator, settings.station)
    facts = Facts(number + 1, clock.now(), action, outcome, *who, _as_stored(score), _as_stored(fmr), reason)
    salt = new_salt() if detail else b""
    seal = _seal(salt, detail)
    link = _link(key, previous, facts, seal)
    tx.entries.append(Chained(facts, detail, salt, seal, link))
    tx.put("audit_end", _end_mark(key, link))
    return facts.number


def verify_chain(store: Store) -> int:
    """The number of entries. Raises StoreDamaged at the first that is altered or missing."""
    number, previous = 0, b""
    while True:
        with store.read() as tx:
            key, page = tx.get("audit_key"), tx.entries.chained(number, PAGE)
            if not page:
                _require_whole_end(tx, previous)
                return number
        for entry, subject_is_gone in page:
            number += 1
            erased = subject_is_gone and not entry.detail
            sealed = erased or entry.seal == _seal(entry.salt, entry.detail)
            if not sealed or entry.link != _link(key, previous, entry.facts, entry.seal):
                raise StoreDamaged(f"The audit trail has been altered at entry {number}. Restore a backup.")
            previous = entry.link


def _require_whole_end(tx: Transaction, last_link: bytes) -> None:
    """A new entry must not cover up the removal of the ones before it."""
    if tx.get("audit_end", b"") != _end_mark(tx.get("audit_key"), last_link):
        raise StoreDamaged("The audit trail's newest entries have been removed. Restore a backup.")


def _as_stored(number: float | None) -> float | None:
    """A link must hash what SQLite gives back: a plain float, with no negative zero."""
    return None if number is None else float(number) + 0.0


def _seal(salt: bytes, detail: str) -> bytes:
    return hashlib.sha256(salt + detail.encode()).digest() if detail else b""


def _link(key: bytes, previous: bytes, facts: Facts, seal: bytes) -> bytes:
    return hmac.digest(key, previous + json.dumps(facts).encode() + seal, "sha256")


def _end_mark(key: bytes, link: bytes) -> bytes:
    return hmac.digest(key, b"end" + link, "sha256") if link else b""
