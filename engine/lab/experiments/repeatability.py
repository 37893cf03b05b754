"""What is found again in a second photograph of an eye: the disc's center, and the ranked branches."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
from scipy.spatial.distance import cdist

from engine import Template
from engine.features import RANKED
from engine.lab.aligning import aligning_anchor, matching_alignment
from engine.lab.evaluation.scoring import Sample
from engine.lab.experiments.results import Record, Table, percent

SAME_CENTER = 0.25
"""Disc radii."""
SAME_BRANCH = 5
"""Working pixels."""


def genuine_pairs(samples: Sequence[Sample]) -> list[tuple[Template, Template]]:
    eyes = defaultdict(list)
    for sample in samples:
        eyes[sample.label.eye].append(sample.template)
    return [pair for templates in eyes.values() for pair in combinations(templates, 2)]


def center_table(sets: Mapping[str, Sequence[Sample]]) -> Table:
    """A pair counts against the share if it lacks a disc, or does not match and so cannot be aligned."""
    records: list[Record] = []
    for name, samples in sets.items():
        pairs = genuine_pairs(samples)
        gaps = [np.hypot(anchor.x, anchor.y) for pair in pairs if (anchor := aligning_anchor(*pair))]
        if gaps:
            records.append(
                {
                    "set": name,
                    "pairs": len(pairs),
                    "aligned_with_discs": len(gaps),
                    "agree_percent": percent(sum(gap <= SAME_CENTER for gap in gaps) / len(pairs)),
                    "median_gap_radii": round(float(np.median(gaps)), 3),
                }
            )
    return Table("disc-centers", "Genuine pairs whose disc centers agree within a quarter radius", records)


def branch_table(sets: Mapping[str, Sequence[Sample]]) -> Table:
    records: list[Record] = []
    for name, samples in sets.items():
        counts = [found for pair in genuine_pairs(samples) if (found := branches_found_again(*pair))]
        if counts:
            anywhere, among_best, at_same_rank = np.mean(counts, axis=0).round(1).tolist()
            records.append(
                {
                    "set": name,
                    "aligned_pairs": len(counts),
                    "in_template": anywhere,
                    f"in_top_{RANKED}": among_best,
                    "at_same_rank": at_same_rank,
                }
            )
    return Table("branches", f"How many of the top {RANKED} branches a second photograph has too", records)


def branches_found_again(probe: Template, reference: Template) -> tuple[int, int, int] | None:
    """Of the reference's best: those in the probe's template, among its best, and at the very same rank."""
    alignment = matching_alignment(probe, reference)
    if alignment is None:
        return None
    same = cdist(alignment.apply(reference.branches[:RANKED]), probe.branches) <= SAME_BRANCH
    return int(same.any(axis=1).sum()), int(same[:, :RANKED].any(axis=1).sum()), int(same.trace())
