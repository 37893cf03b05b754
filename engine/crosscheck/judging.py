"""Compares the eyes with the filing, and blames the fewest files that explain it.

A person has one left eye and one right. An eye belongs to the subject where it has the most photographs,
less those of the rival that would have to go. Where two are equal, the finding is undecided.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice

from engine import Comparison, Probe, passing_score
from engine.capture.photograph import Side
from engine.crosscheck import wording
from engine.crosscheck.eyes import Eye, Pair, connected, eyes_by_subject, group_eyes, pair_of
from engine.crosscheck.findings import Finding, Kind
from engine.crosscheck.linking import Links
from engine.crosscheck.readings import Reading
from engine.crosscheck.wording import FindingText

MOST_COMPARED = 3
"""How many photographs of an eye, and how many eyes of a subject, are compared to settle a question."""
MAYBE_SAME_FMR = 1e-3
"""Two photographs as alike as this false match rate may be one eye, so they contradict nothing."""


def judge(readings: Sequence[Reading], links: Links) -> list[Finding]:
    return _Judge(readings, links).run()


class _Judge:
    def __init__(self, readings: Sequence[Reading], links: Links) -> None:
        self._readings, self._scores = readings, links.scores
        self._eyes = group_eyes(readings, links.scores)
        self._copies = {row: rows for rows in connected(len(readings), links.copies) for row in rows}
        by_subject = eyes_by_subject(readings, filter(self._can_be_judged, self._eyes))
        self._eyes_of = {
            subject: dict(sorted(eyes.items(), key=lambda held: -self._distinct(held[1])))
            for subject, eyes in by_subject.items()
        }
        """In each, the eye with the most photographs comes first."""
        self._eye_counts = Counter(
            (subject, eye.side) for eye in self._eyes for subject in self._subjects_of(eye)
        )
        """How many eyes of a side a subject holds, those too poor to be rivals included."""
        self._comparisons: dict[Pair, Comparison] = {}
        self._blamed: dict[int, Finding] = {}
        """A photograph gets the first finding that fits it."""
        self._one_person: dict[frozenset[str], Finding] = {}
        self._owners: dict[Eye, str] = {}
        self._disputed: set[Eye] = set()

    def run(self) -> list[Finding]:
        judged = list(filter(self._can_be_judged, self._eyes))
        shared = [eye for eye in judged if len(self._subjects_of(eye)) > 1]
        # The clearest cases go first, since a photograph that is moved away is a rival no longer.
        for eye in sorted(shared, key=self._lead, reverse=True):
            self._find_owner(eye)
        for eye in self._eyes:
            self._find_copies(eye)
        for subject in self._eyes_of:
            self._find_strays(subject)
        for eye in judged:
            self._find_wrong_sides(eye)
        self._find_unfit()
        return [*self._blamed.values(), *self._one_person.values()]

    def _find_owner(self, eye: Eye) -> None:
        owner, *others = self._claimants(eye)
        self._owners[eye], support = owner, self._net_support(owner, eye)
        for subject in others:
            rows, owners = self._eyes_of[subject][eye], self._eyes_of[owner][eye]
            text = self._text_for(subject, owner, eye, support > self._net_support(subject, eye))
            if not text.certain:
                self._disputed.add(eye)
            if text.kind is Kind.MISFILED:
                for row in rows:
                    self._blame(text, row, owners)
                if text.certain:
                    del self._eyes_of[subject][eye]
            elif self._shared_eyes(subject, owner) > 1 or not all(self._is_copied_in(r, owner) for r in rows):
                lesser, greater = sorted([rows, owners], key=lambda each: self._count_under(each[0]))
                finding = self._finding(text, lesser[0], greater)
                self._one_person.setdefault(frozenset([subject, owner]), finding)

    def _count_under(self, row: int) -> int:
        """The photographs of this one's subject."""
        return sum(map(len, self._eyes_of[self._readings[row].subject].values()))

    def _text_for(self, subject: str, owner: str, eye: Eye, outweighed: bool) -> FindingText:
        own, owners = (self._unshared_eyes(*both) for both in ((subject, owner), (owner, subject)))
        if not subject:
            return wording.MISFILED
        if self._rival(subject, eye) or any(self._compete(a, b) for a in own for b in owners):
            return wording.MISFILED if outweighed else wording.EITHER_MISFILED
        if not own or self._shared_eyes(subject, owner) > 1:
            return wording.TWO_IDS
        return wording.MISFILED_OR_TWO_IDS if outweighed else wording.TWO_IDS_OR_MISFILED

    def _find_copies(self, eye: Eye) -> None:
        def copy_rank(row: int) -> tuple[object, ...]:
            reading = self._readings[row]
            elsewhere, name = reading.subject != self._owners.get(eye), reading.photo.name
            sharpness = round(math.log(reading.scale), 1)
            return elsewhere, self._is_misnamed(row, eye), -sharpness, reading.modified, len(name), name

        for rows in {self._copies[row][0]: self._copies[row] for row in eye.rows}.values():
            original, *copies = sorted(rows, key=copy_rank)
            for row in copies:
                misfiled = self._blamed.pop(row, None)
                if self._readings[row].subject == self._readings[original].subject:
                    text = wording.COPY
                else:
                    text = wording.FOREIGN_COPY if misfiled and misfiled.certain else wording.EITHER_COPY
                self._blame(text, row, [original])

    def _find_strays(self, subject: str) -> None:
        subject_eyes = self._eyes_of[subject]
        for eye, rows in subject_eyes.items():
            rival = self._rival(subject, eye) if subject else None
            if not subject and eye not in self._owners:
                self._blame_all(wording.NOBODYS, rows, [])
            elif rival is None or eye in self._owners or rival in self._disputed:
                continue
            elif self._support(subject, eye) < self._support(subject, rival):
                self._blame_all(wording.STRAY, rows, subject_eyes[rival])
            elif self._support(subject, eye) == self._support(subject, rival):
                misnamed = [
                    all(self._is_misnamed(row, each) for row in subject_eyes[each]) for each in (eye, rival)
                ]
                misfit = [self._misfit(subject, each, (eye, rival)) for each in (eye, rival)]
                if misnamed == [True, False]:
                    self._blame_all(wording.WRONG_SIDE_OR_STRAY, rows, subject_eyes[rival], eye.side)
                elif rival in self._owners or (misnamed[0] == misnamed[1] and misfit[0] > misfit[1]):
                    self._blame_all(wording.EITHER_STRAY, rows, subject_eyes[rival])

    def _find_wrong_sides(self, eye: Eye) -> None:
        wrong = [row for row in eye.rows if self._is_misnamed(row, eye)]
        right = [row for row in eye.rows if row not in wrong]
        self._blame_all(
            wording.WRONG_SIDE if eye.side_is_sure else wording.EITHER_SIDE, wrong, right, eye.side
        )

    def _find_unfit(self) -> None:
        for row in (row for eye in self._eyes if not self._can_be_judged(eye) for row in eye.rows):
            photo, quality = self._readings[row].photo, self._readings[row].quality
            causes = ", ".join(cause.hint.lower() for cause in quality.causes)
            message = f"It is too poor to judge, and matches nothing: {causes} (quality {quality.score})."
            self._blamed.setdefault(
                row, Finding(Kind.UNFIT, photo, message, "Check its filing by other means.")
            )

    def _can_be_judged(self, eye: Eye) -> bool:
        """A poor photograph that matches another has been."""
        best = eye.rows[0]
        return self._readings[best].quality.fit_to_check or len(eye.rows) > len(self._copies[best])

    def _subjects_of(self, eye: Eye) -> list[str]:
        return list(dict.fromkeys(self._readings[row].subject for row in eye.rows))

    def _claimants(self, eye: Eye) -> list[str]:
        """The likeliest owner first."""
        return sorted(
            self._subjects_of(eye),
            key=lambda each: (-self._net_support(each, eye), self._misfit(each, eye, [eye])),
        )

    def _lead(self, eye: Eye) -> float:
        first, second, *_ = sorted(
            (self._net_support(each, eye) for each in self._subjects_of(eye)), reverse=True
        )
        return first - second

    def _net_support(self, subject: str, eye: Eye) -> float:
        if not subject:
            return -math.inf
        rival = self._rival(subject, eye)
        return self._support(subject, eye) - (self._support(subject, rival) if rival else 0)

    def _support(self, subject: str, eye: Eye) -> int:
        return self._distinct(self._eyes_of[subject][eye])

    def _distinct(self, rows: list[int]) -> int:
        """Copies of one photograph count once."""
        return len({self._copies[row][0] for row in rows})

    def _largest(self, subject: str, wanted: Callable[[Eye], bool]) -> list[Eye]:
        return list(islice(filter(wanted, self._eyes_of[subject]), MOST_COMPARED))

    def _rival(self, subject: str, eye: Eye) -> Eye | None:
        """The subject's eye that would have to go for this one to stay."""
        for other in self._largest(subject, lambda each: each is not eye and each.side is eye.side):
            if self._compete(eye, other):
                return other
        # Whatever the sides, nobody has three eyes.
        pair = self._largest(subject, lambda each: each is not eye)[:2]
        unsided = len(pair) == 2 and any(each.side is Side.UNKNOWN for each in (eye, *pair))
        if unsided and all(self._differ(a, b) for a, b in ((eye, pair[0]), (eye, pair[1]), pair)):
            return next((each for each in pair[::-1] if not eye.is_opposite(each)), None)
        return None

    def _unshared_eyes(self, subject: str, other: str) -> list[Eye]:
        return self._largest(subject, lambda eye: eye not in self._eyes_of[other])

    def _shared_eyes(self, subject: str, other: str) -> int:
        """Two groups of one side may be one eye, in views that share too little."""
        return len({eye.side for eye in self._eyes_of[subject] if eye in self._eyes_of[other]})

    def _compete(self, a: Eye, b: Eye) -> bool:
        return a.side is b.side is not Side.UNKNOWN and self._differ(a, b)

    def _differ(self, a: Eye, b: Eye) -> bool:
        """Whether they are surely two eyes. Poor pictures, and views that share little, cannot show it."""
        if a.is_opposite(b):
            return True
        pairs = [(first, second) for first in a.rows[:MOST_COMPARED] for second in b.rows[:MOST_COMPARED]]
        return all(self._compare(*pair).score < passing_score(MAYBE_SAME_FMR) for pair in pairs) and any(
            self._compare(*pair).conclusive and all(self._readings[row].quality.fit_to_check for row in pair)
            for pair in pairs
        )

    def _misfit(self, subject: str, eye: Eye, apart: Sequence[Eye]) -> tuple[object, ...]:
        """How ill the eye fits its subject: beside another of its side, by name, by camera and color."""
        subject_eyes = self._eyes_of[subject]
        reading = self._readings[subject_eyes[eye][0]]
        others = self._largest(subject, lambda each: each not in apart)
        fellows = [self._readings[row] for each in others for row in subject_eyes[each]]
        unlike = (math.dist(reading.appearance, each.appearance) for each in fellows)
        unnamed = subject.casefold() not in reading.photo.path.stem.casefold()
        crowded = self._eye_counts[subject, eye.side] > 1
        return crowded, unnamed, min(unlike, default=0), -len(fellows), reading.modified, reading.photo.name

    def _is_misnamed(self, row: int, eye: Eye) -> bool:
        return bool(self._readings[row].photo.sides - {eye.side})

    def _is_copied_in(self, row: int, subject: str) -> bool:
        return any(self._readings[each].subject == subject for each in self._copies[row])

    def _compare(self, a: int, b: int) -> Comparison:
        if (pair := pair_of(a, b)) not in self._comparisons:
            self._comparisons[pair] = Probe(self._readings[a].template).compare(self._readings[b].template)
        return self._comparisons[pair]

    def _blame_all(self, text: FindingText, rows: list[int], others: list[int], side: str = "") -> None:
        for row in rows:
            self._blame(text, row, others, side)

    def _blame(self, text: FindingText, row: int, others: list[int], side: str = "") -> None:
        if row not in self._blamed:
            self._blamed[row] = self._finding(text, row, others, side)

    def _finding(self, text: FindingText, row: int, others: list[int], side: str = "") -> Finding:
        """Of the `others`, the one that matches best shows it."""
        scores = {each: self._scores[pair] for each in others if (pair := pair_of(row, each)) in self._scores}
        scores = scores or {each: float(self._compare(row, each).score) for each in others[:1]}
        best = max(scores, key=scores.__getitem__, default=None)
        photo, other = self._readings[row].photo, None if best is None else self._readings[best].photo
        words = {"subject": photo.subject or "no subject", "side": side}
        if other:
            words |= {"other": other.subject or "no subject", "other_file": other.name}
        message, action = text.message.format_map(words), text.action.format_map(words)
        return Finding(
            text.kind, photo, message, action, other, max(scores.values(), default=None), text.certain
        )
