"""Which of a subject's eyes a capture is, or why it is none of them."""

from __future__ import annotations

from dataclasses import dataclass

import engine
from engine.capture.photograph import Side
from enrollment_db.gallery.replays import has_photo_hash
from enrollment_db.records import MAX_EYES
from enrollment_db.store.used import HashKind, StoredHash


@dataclass(frozen=True)
class Refusal:
    reason: str
    message: str
    duplicate_of: str | None = None


@dataclass(frozen=True)
class OwnCapture:
    """A capture of the subject's, stored or about to be."""

    eye: int
    side: Side
    template: engine.Template
    hashes: list[StoredHash]


ALREADY_ENROLLED = Refusal("already_enrolled", "This photograph is already enrolled.")
THIRD_EYE = Refusal(
    "third_eye", "This is neither of the subject's two enrolled eyes. Check the id, or take it again."
)
NEW_EYE = Refusal(
    "new_eye",
    "This matches none of the subject's captures. Check the id. If it is right, add it as a new eye.",
)


def is_among(analysis: engine.Analysis, own_captures: list[OwnCapture]) -> bool:
    return any(has_photo_hash(analysis.photo_hash, own.hashes) for own in own_captures)


def place(
    analysis: engine.Analysis, side: Side, own_captures: list[OwnCapture], threshold: float, *, new_eye: bool
) -> OwnCapture | Refusal:
    """The capture as one more of the subject's.

    An eye keeps its side once that is known, and takes none from a photograph that is turned or mirrored.
    """
    sides = {own.eye: own.side for own in own_captures}
    eye, upright = _matching_eye(analysis.template, own_captures, threshold)
    others = [other for number, other in sides.items() if number != eye]
    if eye is not None:
        if sides[eye] != Side.UNKNOWN or side in others or not upright:
            side = sides[eye]
    elif len(sides) >= MAX_EYES:
        return THIRD_EYE
    elif own_captures and not new_eye:
        return NEW_EYE
    elif side != Side.UNKNOWN and side in others:
        return Refusal(
            "same_side",
            f"The subject already has a different {side} eye. Check the id, or correct the side.",
        )
    else:
        eye = max(sides, default=0) + 1
    return OwnCapture(
        eye, side, analysis.template, [StoredHash(HashKind.ENROLLED_PHOTO, "", analysis.photo_hash)]
    )


def _matching_eye(
    template: engine.Template, own_captures: list[OwnCapture], threshold: float
) -> tuple[int | None, bool]:
    """And whether the template lies upright on it."""
    if not own_captures:
        return None, True
    probe = engine.Probe(template)
    best, eye = max(
        ((probe.compare(each.template), each.eye) for each in own_captures), key=lambda pair: pair[0].score
    )
    matches = best.score >= engine.passing_score(threshold, chances=len(own_captures))
    return eye if matches else None, best.pose == engine.Pose.UPRIGHT
