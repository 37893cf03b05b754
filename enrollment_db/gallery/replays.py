"""Recognizing a photograph that the store has met before.

A photo hash recognizes the photograph as it was. An aligned hash is read where the photograph lies on an
enrolled capture, so it also recognizes a copy that was turned, shifted or cropped.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import engine
from enrollment_db.records import Capture
from enrollment_db.store import Transaction
from enrollment_db.store.used import HashKind, StoredHash

PHOTO_HASHES = (HashKind.ENROLLED_PHOTO, HashKind.PASSED_PHOTO)


@dataclass(frozen=True, eq=False)
class Reference:
    """An enrolled capture, ready to be compared."""

    capture: Capture
    template: engine.Template
    placement: bytes
    hashes: tuple[StoredHash, ...] = ()
    """Those that the store lacks until the capture has been rebuilt."""


@dataclass(frozen=True)
class ProbeHashes:
    """What a copy of one probe would share with it."""

    photo_hash: bytes
    aligned_hashes: dict[str, engine.AlignedHash]
    """By the uid of each capture that the probe matches, the closest first."""
    is_frame: bool
    as_passed: StoredHash
    """What to keep of it."""

    @classmethod
    def of(
        cls, analysis: engine.Analysis, is_frame: bool, matched: Mapping[Reference, engine.Comparison]
    ) -> ProbeHashes:
        closest_first = sorted(matched.items(), key=lambda pair: -pair[1].score)
        aligned_hashes = {
            reference.capture.uid: engine.read_aligned_hash(
                analysis, comparison.alignment, reference.placement
            )
            for reference, comparison in closest_first
        }
        uid, closest = next(iter(aligned_hashes.items()))
        return cls(
            analysis.photo_hash,
            aligned_hashes,
            is_frame,
            StoredHash(HashKind.PASSED_ALIGNED, uid, closest.to_bytes()),
        )

    def is_among(self, hashes: Sequence[StoredHash]) -> bool:
        return has_photo_hash(self.photo_hash, hashes) or any(
            aligned_hash.is_among(
                [used.value for used in hashes if used.capture == uid and used.kind not in PHOTO_HASHES],
                frame=self.is_frame,
            )
            for uid, aligned_hash in self.aligned_hashes.items()
        )


def enrolled_hashes(uid: str, analysis: engine.Analysis, placement: bytes = b"") -> list[StoredHash]:
    aligned_hash = engine.read_aligned_hash(analysis, None, placement).to_bytes()
    return [
        StoredHash(HashKind.ENROLLED_PHOTO, uid, analysis.photo_hash),
        StoredHash(HashKind.ENROLLED_ALIGNED, uid, aligned_hash),
    ]


def lacking(rebuilt: Iterable[StoredHash], stored: Sequence[StoredHash]) -> list[StoredHash]:
    """Of a stored image's hashes: its photo hash, and its aligned hash if the photograph left none."""
    covered = {used.capture for used in stored if used.kind == HashKind.ENROLLED_ALIGNED}
    return [used for used in rebuilt if used.kind in PHOTO_HASHES or used.capture not in covered]


def has_photo_hash(photo_hash: bytes, hashes: Iterable[StoredHash]) -> bool:
    """Photo hashes outlast upgrades. One of another length was made in another way, and says nothing."""
    known = (used.value for used in hashes if used.kind in PHOTO_HASHES)
    return any(len(each) == len(photo_hash) and engine.is_replay(photo_hash, each) for each in known)


def hand_on_hashes(tx: Transaction, leaving: Capture, references: Sequence[Reference]) -> None:
    """Before a capture is removed, another of the same eye takes over the photographs used against it."""
    others = [each for each in references if each.capture != leaving and each.capture.eye == leaving.eye]
    old = next((each for each in references if each.capture == leaving), None)
    if not (old and others):
        return
    probe = engine.Probe(old.template)
    comparison, heir = max(
        ((probe.compare(each.template), each) for each in others), key=lambda pair: pair[0].score
    )
    if comparison.alignment and comparison.score >= engine.passing_score():
        moved = [
            engine.move_aligned_hash(used.value, comparison.alignment, old.placement, heir.placement)
            for used in tx.used.of_subject(leaving.pseudonym)
            if used.capture == leaving.uid and used.kind not in PHOTO_HASHES
        ]
        tx.used.delete_under(leaving.pseudonym, [leaving.uid])
        tx.used.add(
            leaving.pseudonym, (StoredHash(HashKind.PASSED_ALIGNED, heir.capture.uid, each) for each in moved)
        )
