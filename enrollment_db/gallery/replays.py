"""Recognizing a photograph that the store has met before.

A fingerprint recognizes the photograph as it was. An imprint is read where the photograph lies on an enrolled
capture, so it also recognizes a copy that was turned, shifted or cropped.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import engine
from enrollment_db.records import Capture
from enrollment_db.store import Transaction
from enrollment_db.store.used import Kind, Mark

FINGERPRINTS = (Kind.ENROLLED_FINGERPRINT, Kind.PASSED_FINGERPRINT)


@dataclass(frozen=True, eq=False)
class Reference:
    """An enrolled capture, ready to be compared."""

    capture: Capture
    template: engine.Template
    placement: bytes
    marks: tuple[Mark, ...] = ()
    """Those that the store lacks until the capture has been rebuilt."""


@dataclass(frozen=True)
class Likeness:
    """What a copy of one probe would share with it."""

    fingerprint: bytes
    imprints: dict[str, engine.Imprint]
    """By the uid of each capture that the probe matches, the closest first."""
    is_frame: bool
    as_passed: Mark
    """What to keep of it."""

    @classmethod
    def of(
        cls, analysis: engine.Analysis, is_frame: bool, matched: Mapping[Reference, engine.Comparison]
    ) -> Likeness:
        closest_first = sorted(matched.items(), key=lambda pair: -pair[1].score)
        imprints = {
            reference.capture.uid: engine.read_imprint(analysis, comparison.alignment, reference.placement)
            for reference, comparison in closest_first
        }
        uid, closest = next(iter(imprints.items()))
        return cls(
            analysis.fingerprint, imprints, is_frame, Mark(Kind.PASSED_IMPRINT, uid, closest.to_bytes())
        )

    def is_among(self, marks: Sequence[Mark]) -> bool:
        return has_fingerprint(self.fingerprint, marks) or any(
            imprint.is_among(
                [mark.value for mark in marks if mark.capture == uid and mark.kind not in FINGERPRINTS],
                frame=self.is_frame,
            )
            for uid, imprint in self.imprints.items()
        )


def enrolled_marks(uid: str, analysis: engine.Analysis, placement: bytes = b"") -> list[Mark]:
    imprint = engine.read_imprint(analysis, None, placement).to_bytes()
    return [
        Mark(Kind.ENROLLED_FINGERPRINT, uid, analysis.fingerprint),
        Mark(Kind.ENROLLED_IMPRINT, uid, imprint),
    ]


def lacking(rebuilt: Iterable[Mark], stored: Sequence[Mark]) -> list[Mark]:
    """Of a stored image's marks, the fingerprint, and the imprint where the photograph left none."""
    imprinted = {mark.capture for mark in stored if mark.kind == Kind.ENROLLED_IMPRINT}
    return [mark for mark in rebuilt if mark.kind in FINGERPRINTS or mark.capture not in imprinted]


def has_fingerprint(fingerprint: bytes, marks: Iterable[Mark]) -> bool:
    """Fingerprints outlast upgrades. One of another length was made in another way, and says nothing."""
    known = (mark.value for mark in marks if mark.kind in FINGERPRINTS)
    return any(len(each) == len(fingerprint) and engine.is_replay(fingerprint, each) for each in known)


def hand_on_imprints(tx: Transaction, leaving: Capture, references: Sequence[Reference]) -> None:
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
            engine.move_imprint(mark.value, comparison.alignment, old.placement, heir.placement)
            for mark in tx.used.of_subject(leaving.pseudonym)
            if mark.capture == leaving.uid and mark.kind not in FINGERPRINTS
        ]
        tx.used.delete_under(leaving.pseudonym, [leaving.uid])
        tx.used.add(leaving.pseudonym, (Mark(Kind.PASSED_IMPRINT, heir.capture.uid, each) for each in moved))
