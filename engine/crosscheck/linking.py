"""Finds the pairs of photographs that show one eye, without comparing all with all.

Photographs are known by their place in the list of readings.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

import numpy as np

import engine
from engine import Probe, passing_score
from engine.crosscheck import shading
from engine.crosscheck.eyes import Eye, Pair, eyes_by_subject, group_eyes, pair_of
from engine.crosscheck.filing import ArchiveError
from engine.crosscheck.journal import Journal, key_of
from engine.crosscheck.readings import Reading
from engine.errors import ImageError
from engine.search import Index
from engine.search.anchors import NEAR, POSED
from engine.search.queries import Look
from engine.search.searching import Orders, Way
from engine.search.shortlist import best_rows

Job = TypeVar("Job")

OWN = 6
"""A photograph is compared with at most this many of its own subject's: the most alike."""
FIRST_LOOK, SECOND_LOOK = 3, 3
"""Comparisons with other subjects' photographs, for each photograph of the archive. Those of the second
look are all spent on the eyes that do not fit their subject. A match that is not among the first few is
seldom among the first hundred."""
FEWEST_COMPARISONS = 6000
"""A small archive gets this many in each look, which takes a few seconds."""
DEEPEST = 100
QUICK, THOROUGH = Look(64, 6), Look(400, 16)
"""Votes for every photograph, and for those that have no sure disc or do not fit their subject."""
FELLOWS = 3
"""How many photographs of each eye are compared when two subjects share an eye."""


@dataclass(frozen=True)
class Links:
    scores: dict[Pair, float]
    """Of the pairs that match."""
    copies: set[Pair]


def link(readings: Sequence[Reading], journal: Journal) -> Links:
    return _Linker(readings, journal).run()


class _Linker:
    def __init__(self, readings: Sequence[Reading], journal: Journal) -> None:
        self._readings, self._journal = readings, journal
        self._archive = key_of([(each.key, each.subject, sorted(each.photo.sides)) for each in readings])
        self._index = Index().extended([each.search_entry for each in readings])
        self._retinas = [row for row, each in enumerate(readings) if len(each.template.samples)]
        self._filed: dict[str, list[int]] = defaultdict(list)
        for row in self._retinas:
            self._filed[readings[row].subject].append(row)
        self._scores: dict[Pair, float] = {}
        self._likenesses: dict[Pair, float] = {}

    def run(self) -> Links:
        identical = self._identical()
        self._step("Comparing", self._first_look, self._depths(FIRST_LOOK, self._retinas))
        odd = [row for eye in self._odd_eyes() for row in eye.rows[:2]]
        self._step("Searching for odd eyes", self._second_look, self._depths(SECOND_LOOK, odd))
        self._step("Comparing the other eyes", lambda _, others: others, self._fellows())
        sure, perhaps = (
            {pair for pair, likeness in self._likenesses.items() if likeness >= least}
            for least in (shading.SURELY_COPY, shading.PERHAPS_COPY)
        )
        return Links(self._scores, identical | sure | self._copies(perhaps - sure))

    def _depths(self, each: int, rows: Sequence[int]) -> dict[int, int]:
        comparisons = max(each * len(self._retinas), FEWEST_COMPARISONS)
        return dict.fromkeys(rows, min(comparisons // max(len(rows), 1), DEEPEST))

    def _identical(self) -> set[Pair]:
        """Only the same pixels give the same template."""
        first: dict[bytes, int] = {}
        pairs = {
            (first.setdefault(self._readings[row].template.samples.tobytes(), row), row)
            for row in self._retinas
        }
        pairs = {(a, b) for a, b in pairs if a != b}
        for a, b in pairs:
            template = self._readings[a].template
            self._scores[a, b] = Probe(template).compare(template).score
        return pairs

    def _step(
        self, description: str, choose: Callable[[int, Job], Iterable[int]], jobs: Mapping[int, Job]
    ) -> None:
        """Compare each photograph that has a job with those that `choose` gives for it.

        The more photographs search, the more chances strangers get, and the surer a match with one must be.
        """
        across = passing_score(gallery=len(jobs))
        results = self._results(
            description, lambda row: self._matches(row, choose(row, jobs[row]), across), jobs
        )
        for row, (other, score, likeness) in results:
            pair = pair_of(row, other)
            self._scores[pair], self._likenesses[pair] = score, max(likeness, self._likenesses.get(pair, 0))

    def _results(
        self, description: str, work: Callable[[int], list[Any]], rows: Iterable[int]
    ) -> list[tuple[int, Any]]:
        keys = {key_of(self._archive, description, row): row for row in rows}
        self._journal.complete(description, work, keys)
        return [(row, result) for key, row in keys.items() for result in self._journal[key]]

    def _matches(self, row: int, others: Iterable[int], across: float) -> list[tuple[int, float, float]]:
        """Each with its score, and the likeness of its shading."""
        reading, matches = self._readings[row], []
        probe = Probe(reading.template)
        for other in dict.fromkeys(others):
            if other == row or pair_of(row, other) in self._scores:
                continue
            reference = self._readings[other]
            comparison = probe.compare(reference.template)
            passing = passing_score() if reference.subject == reading.subject else across
            if comparison.alignment and comparison.score >= passing:
                likeness = shading.likeness(reading.shading, reference.shading, comparison.alignment)
                matches.append((other, float(comparison.score), likeness))
        return matches

    def _first_look(self, row: int, depth: int) -> list[int]:
        template, own = self._readings[row].template, self._filed[self._readings[row].subject]
        ways = (NEAR, QUICK) if template.landmarks.sure else (THOROUGH,)
        # In a subject that is compared in full, each pair is left to its first photograph.
        later = [each for each in own if each > row] if len(own) <= OWN else []
        return later + self._likeliest(row, ways, OWN, depth)

    def _second_look(self, row: int, depth: int) -> list[int]:
        return self._likeliest(row, (THOROUGH, NEAR + POSED), depth, depth)

    def _likeliest(self, row: int, ways: Sequence[Way], within: int, elsewhere: int) -> list[int]:
        """About so many of a large subject's own photographs and of the others', shared among the orders."""
        own, rows = self._filed[self._readings[row].subject], []
        for merits in map(Orders(self._readings[row].template, self._index).by, ways):
            if len(own) > OWN:
                rows += [own[at] for at in np.argsort(-merits[own], kind="stable")[: 1 + within // len(ways)]]
            merits[own] = 0
            rows += best_rows(merits, -(-elsewhere // len(ways)))
        return rows

    def _odd_eyes(self) -> list[Eye]:
        """Those that compete for one side of a subject, and are not the better supported."""
        odd: dict[Eye, None] = {}
        eyes = group_eyes(self._readings, self._scores)
        fit = (eye for eye in eyes if len(eye.rows) > 1 or self._readings[eye.rows[0]].quality.fit_to_check)
        for subject_eyes in eyes_by_subject(self._readings, fit).values():
            largest = sorted(subject_eyes, key=lambda eye: -len(subject_eyes[eye]))[:3]
            for eye, rows in subject_eyes.items():
                rivals = [each for each in largest if each is not eye and not eye.is_opposite(each)]
                if any(len(subject_eyes[each]) >= len(rows) for each in rivals):
                    odd[eye] = None
        return list(odd)

    def _fellows(self) -> dict[int, list[int]]:
        """Two subjects that share an eye may be one person. Then their other eyes match too."""
        eyes = group_eyes(self._readings, self._scores)
        by_subject = eyes_by_subject(self._readings, eyes)
        fellows: dict[int, list[int]] = defaultdict(list)

        def own_rows(subject: str, other: str) -> list[int]:
            unshared = (
                rows[:FELLOWS] for eye, rows in by_subject[subject].items() if eye not in by_subject[other]
            )
            return [row for rows in islice(unshared, FELLOWS) for row in rows]

        for eye in eyes:
            first, *others = dict.fromkeys(self._readings[row].subject for row in eye.rows)
            for subject in others:
                for row in own_rows(subject, first):
                    fellows[row] += own_rows(first, subject)
        return {row: others for row, others in fellows.items() if others}

    def _copies(self, pairs: set[Pair]) -> set[Pair]:
        """The test needs one photograph's pixels again: the coarser one's, whose grain may be the other's."""
        suspects = defaultdict(list)
        for pair in sorted(pairs):
            probe, reference = sorted(
                pair, key=lambda row: (self._readings[row].scale, self._readings[row].aligned_hash)
            )
            suspects[probe].append(reference)
        results = self._results(
            "Looking for copies", lambda row: self._originals(row, suspects[row]), suspects
        )
        return {pair_of(row, other) for row, other in results}

    def _originals(self, row: int, others: list[int]) -> list[int]:
        try:
            analysis = engine.extract_file(self._readings[row].photo.path)
        except ImageError as error:
            raise ArchiveError(
                f"The archive changed during the cross-check: {error} Then run it again."
            ) from error
        probe, originals = Probe(analysis.template), []
        for other in others:
            reference = self._readings[other]
            alignment = probe.compare(reference.template).alignment
            if alignment and engine.read_aligned_hash(analysis, alignment).is_among(
                [reference.aligned_hash], frame=False
            ):
                originals.append(other)
        return originals
