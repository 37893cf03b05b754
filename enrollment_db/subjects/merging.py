"""Making one subject of two that the eyes show to be one person."""

from __future__ import annotations

import secrets
from collections.abc import Sequence

import engine
from engine.capture.photograph import Side
from enrollment_db.errors import InvalidInput
from enrollment_db.gallery.gallery import Gallery
from enrollment_db.gallery.replays import Reference
from enrollment_db.records import MAX_EYES, Subject
from enrollment_db.settings.values import read_settings
from enrollment_db.store import Transaction
from enrollment_db.store.captures import CaptureRow
from enrollment_db.store.restrictions import AccessLimits, Erasures
from enrollment_db.support import text


def merge(tx: Transaction, gallery: Gallery, kept: Subject, other: Subject) -> None:
    """The kept subject gains the other's captures, consents, groups and history. The stricter limits hold."""
    if kept.pseudonym == other.pseudonym:
        raise InvalidInput(f"Both ids are {kept.id}. Choose two subjects.")
    ours, theirs = (gallery.references(tx.captures.of_subject(each.pseudonym)) for each in (kept, other))
    if len(theirs) != other.captures:
        raise InvalidInput(f"A capture of {other.id} gives no template. Remove it first.")
    _move_captures(
        tx, kept, other, theirs, _eyes(ours, theirs, read_settings(tx).threshold, f"{kept.id} and {other.id}")
    )
    _move_record(tx, kept, other)
    tx.subjects.delete(other.pseudonym)
    tx.restrictions.set_limits(other.pseudonym, AccessLimits())
    tx.restrictions.add_erasures(Erasures({other.pseudonym: kept.pseudonym}))
    tx.start_generation()


def _eyes(
    ours: Sequence[Reference], theirs: Sequence[Reference], threshold: float, both: str
) -> dict[int, tuple[int, Side]]:
    """For each of their eyes, the kept subject's number and side."""
    passing = engine.passing_score(threshold, chances=len(ours) * len(theirs))
    eyes = {}
    for their in theirs:
        probe = engine.Probe(their.template)
        for our in ours:
            if probe.compare(our.template).score >= passing:
                eyes[their.capture.eye] = our.capture.eye, our.capture.side
    if not eyes:
        raise InvalidInput(f"{both} have no eye in common, so nothing shows that they are one person.")
    sides = {each.capture.eye: each.capture.side for each in ours}
    for capture in (each.capture for each in theirs if each.capture.eye not in eyes):
        if len(sides) >= MAX_EYES or (capture.side != Side.UNKNOWN and capture.side in sides.values()):
            raise InvalidInput(
                f"{both} share one eye, but capture {capture.id} shows an eye that cannot be that person's "
                "other one. Remove the wrong capture, or correct its side."
            )
        eyes[capture.eye] = max(sides) + 1, capture.side
        sides[max(sides) + 1] = capture.side
    return eyes


def _move_captures(
    tx: Transaction,
    kept: Subject,
    other: Subject,
    theirs: Sequence[Reference],
    eyes: dict[int, tuple[int, Side]],
) -> None:
    """They are added anew, since a capture is bound to its subject for good."""
    uids = {"": ""}
    for old in (each.capture for each in theirs):
        uids[old.uid] = secrets.token_hex(8)
        facts = (*eyes[old.eye], old.quality, old.enrolled_at.timestamp())
        row = CaptureRow(tx.new_capture_id(), uids[old.uid], kept.pseudonym, 1, *facts)
        tx.captures.add(row, tx.captures.image(old.id) or b"", tx.captures.extracted(old.id, old.pseudonym))
    hashes = tx.used.of_subject(other.pseudonym)
    tx.used.add(
        kept.pseudonym, (each._replace(capture=uids[each.capture]) for each in hashes if each.capture in uids)
    )


def _move_record(tx: Transaction, kept: Subject, other: Subject) -> None:
    key, subjects = kept.pseudonym, tx.subjects
    consents = subjects.consents(other.pseudonym)
    subjects.insert_consents([(key, each.text, each.time.timestamp(), each.operator) for each in consents])
    subjects.rename(key, kept.id, kept.name or other.name)
    subjects.set_groups(key, text.groups(",".join([*kept.groups, *other.groups])))
    subjects.set_pin(key, subjects.pin(key) or subjects.pin(other.pseudonym))
    matches = [each.last_match_at.timestamp() for each in (kept, other) if each.last_match_at]
    locks = [each.locked_until.timestamp() for each in (kept, other) if each.locked_until]
    subjects.update(
        key,
        last_seen_at=max(kept.last_seen_at, other.last_seen_at).timestamp(),
        last_match_at=max(matches, default=None),
        failures=max(kept.failures, other.failures),
        retakes=max(kept.retakes, other.retakes),
        locked_until=max(locks, default=0),
    )
    tx.restrictions.set_limits(
        key, AccessLimits.strictest(tx.restrictions.limits([key, other.pseudonym]).values())
    )
