"""Orders a gallery in several ways, and lets the matcher work down each order."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.matching.comparison import Probe
from engine.matching.template import Template
from engine.search.anchors import NEAR, POSED
from engine.search.codes import steadiest_patches
from engine.search.index import Index
from engine.search.patches import Patches
from engine.search.projection import shipped_projector
from engine.search.queries import Look
from engine.search.shortlist import best_rows, likeness
from engine.search.signature import Anchor
from engine.search.voting import votes

Way = Sequence[Anchor] | Look
"""To order a gallery: by projections from these anchors, or by a vote of patches."""
Step = tuple[Way, int]
"""With the number of rows that must fall short before the order is given up."""
Loader = Callable[[Sequence[int]], Iterable[tuple[int, Template]]]

IN_FULL = 32
"""So few rows are compared sooner than they are ordered."""
OTHER_CAMERA = 1.4
"""A patch is known within about 15% of its scale, so this reaches fields from 1.2 to 1.6 times narrower."""
ALWAYS: Sequence[Step] = ((NEAR, 2), (Look(40, 4), 2))
"""Nearly every enrolled eye is first by one of these. Both run, in case a second subject passes too."""
UNTIL_PASS: Sequence[Step] = (
    (Look(250, 10), 11),
    (POSED, 3),
    (Look(80, 4, OTHER_CAMERA), 2),
    (Look(80, 4, 1 / OTHER_CAMERA), 2),
)
"""For poor pictures and other fields, other poses, and other cameras."""
MOST_ROUNDS = 100
"""Bounds a walk through rows that all pass, or are all skipped."""


def search(
    template: Template, index: Index, load: Loader, passing: float, first: int = 0
) -> dict[int, float]:
    """Look, from row `first` on, for those that score `passing`. Returns the score of each one compared.

    `load` yields (row, template), and may skip rows.
    """
    walk = _Walk(template, index, load, passing, first)
    if len(index) - first <= IN_FULL:
        walk.compare(range(first, len(index)))
        return walk.scores
    for step in ALWAYS:
        walk.follow(*step)
    for step in UNTIL_PASS:
        if max(walk.scores.values(), default=0) < passing:
            walk.follow(*step)
    return walk.scores


class Orders:
    """The ways in which one probe can order an index."""

    def __init__(self, template: Template, index: Index) -> None:
        self._template, self._index = template, index

    def by(self, way: Way) -> NDArray[Any]:
        """A merit for each row. Zero or less says nothing for it."""
        if isinstance(way, Look):
            return votes(self._index, self._patches, way)
        views = shipped_projector()(self._template, way)
        return np.concatenate([likeness(each.projections, views) for each in self._index.segments])

    @cached_property
    def _patches(self) -> Patches:
        return steadiest_patches(self._template)


class _Walk:
    """The comparisons of one search. No row is asked for twice."""

    def __init__(self, template: Template, index: Index, load: Loader, passing: float, first: int) -> None:
        self.scores: dict[int, float] = {}
        self._probe, self._orders = Probe(template), Orders(template, index)
        self._load, self._passing, self._first = load, passing, first
        self._tried: list[int] = []

    def compare(self, rows: Sequence[int]) -> int:
        """Returns how many fell short."""
        self._tried += rows
        scores = {row: self._probe.compare(reference).score for row, reference in self._load(rows)}
        self.scores |= scores
        return sum(score < self._passing for score in scores.values())

    def follow(self, way: Way, depth: int) -> None:
        """Until `depth` rows have fallen short, so that one subject's many captures cannot hide another's."""
        merits = self._orders.by(way)
        merits[: self._first] = 0
        for _ in range(MOST_ROUNDS):
            merits[self._tried] = 0
            if depth <= 0 or not (rows := best_rows(merits, depth)):
                break
            depth -= self.compare(rows)
