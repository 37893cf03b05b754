"""Synthetic eyes by the hundred thousand, to crowd a gallery: halves of different eyes, turned and joined."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from engine.search.projection import as_projections, shipped_projector
from engine.search.shortlist import Projections
from engine.search.signature import Anchor, Pattern, signatures

HALVES = 4000
BATCH = 1000


def spliced_projections(donors: Sequence[Pattern], count: int) -> Projections:
    """Each is one donor's upper half and another's lower half, so they crowd where real eyes do."""
    random, projector = np.random.default_rng(0), shipped_projector()
    # A signature holds square roots of histograms, and histograms add.
    upper, lower = (
        signatures([_half(random, donors[i], sign) for i in random.integers(len(donors), size=HALVES)]) ** 2
        for sign in (-1, 1)
    )
    batches = []
    for start in range(0, count, BATCH):
        above, below = random.integers(HALVES, size=(2, min(BATCH, count - start)))
        points = projector.metric(np.sqrt(upper[above] + lower[below]))
        batches.append(as_projections(projector.isomap.project(points)))
    return np.concatenate(batches)


def _half(random: Generator, donor: Pattern, sign: int) -> Pattern:
    donor = donor.mirrored() if random.random() < 0.5 else donor
    x, y, turn, zoom = random.normal(0, (0.15, 0.15, 10, 0.1))
    seen = donor.seen_from(Anchor(x, y, turn, np.exp(zoom)))
    kept = sign * seen.points.imag > 0
    branches = seen.branches[sign * seen.branches.imag > 0]
    return Pattern(seen.points[kept], seen.directions[kept], seen.weights[kept], branches)
