"""Restoring a backup into a store, and undoing that.

A restore adds what the store lacks: subjects, captures, restrictions and entries. Then it makes the roster
the backup's.
"""

import hashlib
import json
from collections import defaultdict
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property

from enrollment_db.audit import chain
from enrollment_db.backup.roster import (
    RESTORES,
    Roster,
    SubjectState,
    differences,
    read_roster,
    with_namesakes_limits,
    write_roster,
)
from enrollment_db.errors import InvalidInput
from enrollment_db.records import RestoreChanges
from enrollment_db.store import Transaction
from enrollment_db.store.captures import CaptureRow
from enrollment_db.store.entries import RECEIPT_BYTES, EntryFacts
from enrollment_db.store.restrictions import AccessLimits, Erasures
from enrollment_db.subjects import erasing

SETTINGS = ("setting.", "own.setting.", "own.daily.key")
"""A store takes the properties with these prefixes from a backup, unless it has values of its own."""


class Restore:
    """A restore of one backup into one store, each in an open transaction."""

    def __init__(self, tx: Transaction, backup: Transaction) -> None:
        self._tx, self._backup = tx, backup
        self._read_backup: chain.Reader = lambda: nullcontext(backup)
        self._ours, self._theirs = tx.restrictions.erasures(), backup.restrictions.erasures()
        self._erased = self._ours.subjects.keys() | self._theirs.subjects.keys()
        self._is_forgotten = Erasures(self._theirs.subjects | self._ours.subjects).is_forgotten
        self._removed = self._ours.captures | self._theirs.captures
        self._held = tx.captures.all()
        self._before = read_roster(tx)

    def changes(self) -> RestoreChanges:
        """What `apply` would do."""
        erased = sorted(subject.id for key, subject in self._before.items() if key in self._erased)
        entries = shared = self._shared
        for page in chain.pages(self._read_backup, self._shared):
            entries += len(page)
            shared += len(self._tx.entries.known_receipts([entry.facts.receipt for entry in page]))
        other_store = bool(self._before) and not shared
        changes = differences(self._before, self._after)
        return replace(changes, erased=tuple(erased), entries=entries - shared, other_store=other_store)

    def apply(self, ours: chain.Inspection, theirs: chain.Inspection) -> RestoreChanges:
        """The two trails are inspected beforehand, so that no check waits for that."""
        tx, changes = self._tx, self.changes()
        newer = {action: self._newer(action) for action in ("groups", "pin")}
        self._add_entries(ours, theirs)
        erasing.apply_erasures(tx, self._theirs)
        self._add_subjects(newer["groups"], newer["pin"])
        self._add_captures()
        if not changes.other_store:
            self._add_settings_and_accounts()
        changed = write_roster(tx, read_roster(tx), self._after)
        number = chain.record(tx, "restore", detail=_summary(changes)).number
        tx.subjects.set_undo_states(number, {key: subject.to_json() for key, subject in changed.items()})
        tx.put(RESTORES, [*tx.get(RESTORES, []), number])
        return changes

    @cached_property
    def _shared(self) -> int:
        """How many entries both trails begin with, if neither has a gap there. They need not be read."""
        trails = self._tx.entries, self._backup.entries
        number = trails[0].shared_with(trails[1])
        return number if all(each.count_up_to(number) == number for each in trails) else 0

    @cached_property
    def _offered(self) -> dict[str, CaptureRow]:
        """The backup's captures, except those that have been erased or removed."""

        def is_removed(capture: CaptureRow) -> bool:
            in_doubt = capture.enrolled_at < self._ours.removals.get(capture.pseudonym, 0)
            lacking = capture.uid not in self._held and capture.pseudonym in self._before
            return capture.uid in self._removed or (in_doubt and lacking)

        captures = self._backup.captures.all().items()
        return {
            uid: each for uid, each in captures if each.pseudonym not in self._erased and not is_removed(each)
        }

    @cached_property
    def _after(self) -> Roster:
        """A subject whose captures in the backup have all been removed keeps those that they have here."""
        theirs, after = read_roster(self._backup), {}
        limits = self._tx.restrictions.limits(), self._backup.restrictions.limits()
        for key in (self._before.keys() | theirs.keys()) - self._erased:
            old, wanted = self._before.get(key), theirs.get(key)
            subject, captures = old or theirs[key], {}
            if wanted and wanted.present:
                kept = (
                    {uid: at for uid, at in old.captures.items() if uid not in self._removed} if old else {}
                )
                subject = wanted
                captures = {uid: at for uid, at in wanted.captures.items() if uid in self._offered} or kept
            strictest = AccessLimits.strictest([each.get(key, AccessLimits()) for each in limits])
            after[key] = SubjectState(subject.id, subject.name, bool(captures), captures, strictest)
        return with_namesakes_limits(self._before, after)

    def _add_entries(self, ours: chain.Inspection, theirs: chain.Inspection) -> None:
        """Entries that are missing or altered in the trail are appended, with their own times."""
        tx = self._tx
        damaged = chain.note_damage(tx).altered if ours.problem else []
        altered = {entry.facts.receipt: entry for entry in damaged}
        for page in chain.pages(self._read_backup, 0 if ours.problem or ours.noted else self._shared):
            offered: dict[str, tuple[EntryFacts, str]] = {}
            for entry in page:
                facts, detail = entry.facts, "" if self._is_forgotten(entry.facts.pseudonym) else entry.detail
                held = altered.get(facts.receipt)
                if held and (held.facts[1:], held.detail) != (facts[1:], detail):
                    second = hashlib.sha256(facts.receipt.encode()).digest()[:RECEIPT_BYTES]
                    facts = facts._replace(receipt=second.hex())
                offered[facts.receipt] = facts, detail
            known = tx.entries.known_receipts(offered.keys())
            chain.append(tx, [entry for receipt, entry in offered.items() if receipt not in known])
        if theirs.problem:
            chain.record(tx, chain.DAMAGE, detail=f"In the backup: {theirs.problem}")

    def _newer(self, action: str) -> set[str]:
        """The subjects of whom the backup knows a later change of this kind than the store does."""
        ours = self._tx.entries.latest(action)
        return {key for key, time in self._backup.entries.latest(action).items() if time > ours.get(key, 0)}

    def _add_subjects(self, newer_groups: set[str], newer_pins: set[str]) -> None:
        """Subjects are added as set aside. The store keeps its failed attempts. Newer groups and PINs win."""
        tx, held, offered = self._tx, self._tx.subjects.all(), self._backup.subjects.all()
        tx.subjects.insert(
            [
                row._replace(present=0)
                for key, row in offered.items()
                if key in self._after and key not in held
            ]
        )
        erasing.remove_mentions(tx, [row for key, row in offered.items() if self._is_forgotten(key)])
        for key, row in offered.items():
            if key in held and row.last_seen_at > held[key].last_seen_at:
                tx.subjects.update(key, last_seen_at=row.last_seen_at, last_match_at=row.last_match_at)
        for key in newer_groups & offered.keys() & held.keys():
            tx.subjects.set_groups(key, json.loads(offered[key].member_of))
        new_pins = self._backup.subjects.with_pins() - held.keys()
        for key in (new_pins | newer_pins) & offered.keys() & self._after.keys():
            tx.subjects.set_pin(key, self._backup.subjects.pin(key))
        consents = self._backup.subjects.all_consents() - tx.subjects.all_consents()
        tx.subjects.insert_consents([row for row in consents if row[0] in self._after])
        absent = self._backup.restrictions.limits().items()
        for key, limits in (
            (key, limits) for key, limits in absent if key not in held and key not in self._erased
        ):
            tx.restrictions.set_limits(
                key, AccessLimits.strictest([limits, *tx.restrictions.limits([key]).values()])
            )

    def _add_captures(self) -> None:
        tx, backup = self._tx, self._backup
        for uid, capture in self._offered.items():
            if uid not in self._held:
                row = capture._replace(id=tx.new_capture_id(capture.id), present=0)
                tx.captures.add(
                    row,
                    backup.captures.image(capture.id) or b"",
                    backup.captures.extracted(capture.id, capture.pseudonym),
                )
        held = defaultdict(set)
        for capture in tx.captures.all().values():
            held[capture.pseudonym].add(capture.uid)
        for key in {key for key, _ in backup.used.all() - tx.used.all()} & self._after.keys():
            hashes = backup.used.of_subject(key)
            tx.used.add(key, (used for used in hashes if not used.capture or used.capture in held[key]))

    def _add_settings_and_accounts(self) -> None:
        tx, backup = self._tx, self._backup
        for prefix in SETTINGS:
            for name, value in backup.group(prefix).items():
                if tx.get(prefix + name) is None:
                    tx.put(prefix + name, value)
        if not tx.operators.accounts:
            for name in backup.operators.accounts:
                tx.operators.copy_from(backup.operators, name)


class Undo:
    """Reverses the latest restore. What has been enrolled, erased, removed or restricted since stays so."""

    def __init__(self, tx: Transaction) -> None:
        if not tx.get(RESTORES):
            raise InvalidInput("There is no restore to undo.")
        self._tx, self._number = tx, tx.get(RESTORES)[-1]
        self._before = read_roster(tx)

    def changes(self) -> RestoreChanges:
        return differences(self._before, self._after)

    def apply(self) -> RestoreChanges:
        tx, changes = self._tx, self.changes()
        write_roster(tx, self._before, self._after)
        tx.subjects.set_undo_states(self._number, {})
        tx.put(RESTORES, tx.get(RESTORES)[:-1])
        chain.record(tx, "undo_restore", detail=f"entry {self._number}: {_summary(changes)}")
        return changes

    @cached_property
    def _after(self) -> Roster:
        """Someone whose id has been given to another subject since stays aside."""
        tx, after = self._tx, dict(self._before)
        states = {
            key: SubjectState.from_json(state) for key, state in tx.subjects.undo_states(self._number).items()
        }
        held, decided = (
            tx.captures.all(),
            tx.entries.subjects_of(("suspend", "resume", "end_date"), self._number),
        )
        taken = {subject.id for key, subject in after.items() if subject.present and key not in states}
        for key, old in states.items():
            captures = {uid: at for uid, at in old.captures.items() if uid in held} or after[key].captures
            present = old.present and bool(captures) and old.id not in taken
            limits = old.limits if old.present and key not in decided else after[key].limits
            after[key] = SubjectState(old.id, old.name, present, captures if present else {}, limits)
        return with_namesakes_limits(self._before, after)


def _summary(changes: RestoreChanges) -> str:
    counts = {"added": changes.added, "set aside": changes.set_aside, "changed": changes.changed}
    counts |= {"restricted": changes.restricted, "erased": changes.erased}
    return ", ".join(f"{len(ids):,} {kind}" for kind, ids in counts.items() if ids) or "no subject changed"
