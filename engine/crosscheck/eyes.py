"""Photographs grouped by the eye that they show, whatever their filing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from scipy.cluster.hierarchy import DisjointSet

from engine.capture.photograph import Side
from engine.crosscheck.readings import Reading

Pair = tuple[int, int]
"""Two places in the list of readings, the lower first."""

LIKELY, SURE = 2.0, 8.0
"""How far the landmarks must point to one side to suggest it, and to overrule the files' names. Fewer than
one real photograph in 1,000 points that far the wrong way."""


@dataclass(frozen=True, eq=False)
class Eye:
    rows: list[int]
    """Its photographs, the best first."""
    side: Side
    side_is_sure: bool
    seen_side: Side
    """What the pictures alone suggest."""

    def is_opposite(self, other: "Eye") -> bool:
        return {self.side, other.side} == {Side.LEFT, Side.RIGHT}


SubjectEyes = dict[Eye, list[int]]
"""The eyes that are filed under one subject, each with its photographs there."""


def pair_of(a: int, b: int) -> Pair:
    return (a, b) if a < b else (b, a)


def connected(count: int, pairs: Iterable[Pair]) -> list[list[int]]:
    groups = DisjointSet(range(count))
    for pair in pairs:
        groups.merge(*pair)
    return [sorted(group) for group in groups.subsets()]


def group_eyes(readings: Sequence[Reading], matching: Iterable[Pair]) -> list[Eye]:
    """Their order depends on the pictures alone, so that no name can sway a finding."""

    def quality_rank(row: int) -> tuple[int, tuple[float, int]]:
        return readings[row].quality.score, readings[row].template.richness

    groups = [sorted(rows, key=quality_rank, reverse=True) for rows in connected(len(readings), matching)]
    groups.sort(key=lambda rows: quality_rank(rows[0]), reverse=True)
    eyes = [_eye(rows, readings) for rows in groups]
    by_subject = eyes_by_subject(readings, eyes)
    seen_sides = {
        subject: Counter(eye.seen_side for eye in subject_eyes)
        for subject, subject_eyes in by_subject.items()
    }
    return [_by_elimination(eye, seen_sides[readings[eye.rows[0]].subject]) for eye in eyes]


def eyes_by_subject(readings: Sequence[Reading], eyes: Iterable[Eye]) -> dict[str, SubjectEyes]:
    by_subject: dict[str, SubjectEyes] = defaultdict(dict)
    for eye in eyes:
        for row in eye.rows:
            by_subject[readings[row].subject].setdefault(eye, []).append(row)
    return dict(by_subject)


def _eye(rows: list[int], readings: Sequence[Reading]) -> Eye:
    """What the pictures show counts first. If some are mirrored or upside down, it cannot, and names vote."""
    ways = [readings[row].template.landmarks.nasal for row in rows]
    looks = [way.real for way in ways if abs(way.real) > abs(way.imag)] or [0.0]
    seen, agree = sum(looks), not min(looks) < -LIKELY < LIKELY < max(looks)
    claims = [side for row in rows for side in readings[row].photo.sides]
    named = claims.count(Side.RIGHT) - claims.count(Side.LEFT)
    seen_side = _side(seen) if agree and abs(seen) >= LIKELY else Side.UNKNOWN
    if agree and max(map(abs, looks)) >= SURE:
        return Eye(rows, seen_side, True, seen_side)
    if named:
        return Eye(rows, _side(named), True, seen_side)
    return Eye(rows, _side(seen) if claims or abs(seen) >= LIKELY else Side.UNKNOWN, False, seen_side)


def _by_elimination(eye: Eye, seen_sides: Counter[Side]) -> Eye:
    """A likely side overrules the names if the named side is another eye's, and its own is free."""
    is_free = eye.seen_side is not Side.UNKNOWN and seen_sides[eye.seen_side] == 1
    return replace(eye, side=eye.seen_side) if is_free and seen_sides[eye.side] else eye


def _side(rightward: float) -> Side:
    return Side.RIGHT if rightward > 0 else Side.LEFT
