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
class Member:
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


def is_member(analysis: engine.Analysis, members: list[Member]) -> bool:
    return any(has_photo_hash(analysis.photo_hash, member.hashes) for member in members)


def place(
    analysis: engine.Analysis, side: Side, members: list[Member], threshold: float, *, new_eye: bool
) -> Member | Refusal:
    """The capture as one more of the subject's.

    An eye keeps its side once that is known, and takes none from a photograph that is turned or mirrored.
    """
    sides = {member.eye: member.side for member in members}
    eye, upright = _matching_eye(analysis.template, members, threshold)
    others = [other for number, other in sides.items() if number != eye]
    if eye is not None:
        if sides[eye] != Side.UNKNOWN or side in others or not upright:
            side = sides[eye]
    elif len(sides) >= MAX_EYES:
        return THIRD_EYE
    elif members and not new_eye:
        return NEW_EYE
    elif side != Side.UNKNOWN and side in others:
        return Refusal(
            "same_side",
            f"The subject already has a different {side} eye. Check the id, or correct the side.",
        )
    else:
        eye = max(sides, default=0) + 1
    return Member(
        eye, side, analysis.template, [StoredHash(HashKind.ENROLLED_PHOTO, "", analysis.photo_hash)]
    )


def _matching_eye(
    template: engine.Template, members: list[Member], threshold: float
) -> tuple[int | None, bool]:
    """And whether the template lies upright on it."""
    if not members:
        return None, True
    probe = engine.Probe(template)
    best, eye = max(
        ((probe.compare(each.template), each.eye) for each in members), key=lambda pair: pair[0].score
    )
    matches = best.score >= engine.passing_score(threshold, chances=len(members))
    return eye if matches else None, best.pose == engine.Pose.UPRIGHT
