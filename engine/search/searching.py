"""Works down the gallery's order until someone passes, or nobody is left who plausibly could."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from engine.matching.comparison import Probe
from engine.matching.template import Template
from engine.search.anchors import NEAR, POSED, WIDE
from engine.search.projection import shipped_projector
from engine.search.shortlist import Projections, blank_rows, shortlist

IN_FULL = 3000
"""A gallery up to this size is compared in full before the answer is "nobody"."""
FIRST_LOOK = 24
"""Rows compared by the near anchors' order, and then by that of the other poses. Nearly every enrolled
probe is found among them."""
DEEPEST = 1500
"""Rows compared by the wide anchors' order, in a larger gallery."""
FIRST_BATCH, BATCH = 4, 32
"""Rows loaded at a time. The first look takes few, since its very first row usually passes."""
FOLLOW_UP = 24
"""After a pass, this many more rows are compared in case a second subject passes too."""

FOLLOWED = 3
"""How many of the captures that passed lend their projections to a follow-up."""
MOST_FOLLOW_UPS = 8
"""Each new pass earns another, so that one subject's many captures cannot hide a second subject."""

Loader = Callable[[Sequence[int]], Iterable[tuple[int, Template]]]


@dataclass(frozen=True)
class SearchResult:
    scores: dict[int, float]
    """By row, for every row that was compared."""
    conclusive: bool
    """False for a probe without a disc in a gallery too large to compare in full. That is never "nobody"."""


def search(template: Template, projections: Projections, load: Loader, passing: float) -> SearchResult:
    """Look for the rows that score at least `passing`. `load` yields (row, template), and may skip rows."""
    walk, size = _Walk(template, projections, load, passing), len(projections)
    if size <= FIRST_LOOK + FOLLOW_UP:
        walk.compare(range(size))
        return SearchResult(walk.scores, conclusive=True)
    views = shipped_projector()(template, NEAR)
    if not views.any():
        walk.compare(range(size if size <= IN_FULL else 0))
        return SearchResult(walk.scores, conclusive=size <= IN_FULL)

    walk.until_pass(shortlist(projections, views, FIRST_LOOK), FIRST_BATCH)
    if not walk.passed:
        views = np.concatenate([views, posed := shipped_projector()(template, POSED)])
        walk.until_pass(shortlist(projections, posed, FIRST_LOOK), FIRST_BATCH)
    if not walk.passed and size <= IN_FULL:
        walk.until_pass(shortlist(projections, views, size))
    elif not walk.passed:
        walk.until_pass(shortlist(projections, shipped_projector()(template, WIDE), DEEPEST))
    blank = blank_rows(projections)
    walk.until_pass(blank)
    if walk.passed:
        walk.compare(blank[:FOLLOW_UP])
        walk.follow_up(views)
    return SearchResult(walk.scores, conclusive=True)


class _Walk:
    """The comparisons of one search. No row is asked for twice."""

    def __init__(self, template: Template, projections: Projections, load: Loader, passing: float) -> None:
        self.scores: dict[int, float] = {}
        self.passed: list[int] = []
        self._tried: set[int] = set()
        self._probe, self._projections, self._load, self._passing = (
            Probe(template),
            projections,
            load,
            passing,
        )

    def compare(self, rows: Iterable[int]) -> None:
        fresh = [row for row in rows if row not in self._tried]
        self._tried.update(fresh)
        for row, reference in self._load(fresh) if fresh else ():
            self.scores[row] = self._probe.compare(reference).score
            if self.scores[row] >= self._passing:
                self.passed.append(row)

    def until_pass(self, rows: Sequence[int], batch: int = BATCH) -> None:
        for start in range(0, len(rows), batch):
            if not self.passed:
                self.compare(rows[start : start + batch])

    def follow_up(self, views: Projections) -> None:
        """Whoever else would pass resembles the probe, and the captures that passed."""
        for _ in range(MOST_FOLLOW_UPS):
            known = len(self.passed)
            alike = np.concatenate([views, self._projections[self.passed[-FOLLOWED:]]])
            order = shortlist(self._projections, alike[alike.any(axis=1)], len(self._tried) + FOLLOW_UP)
            self.compare(islice((row for row in order if row not in self._tried), FOLLOW_UP))
            if len(self.passed) == known:
                break
