"""Extracts a labeled set and compares all its pairs, on all cores."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from engine import Decision, Probe, Quality, Template, decide, extract_file
from engine.arrays import Floats, Ints, Mask
from engine.batch import Progress, attempt_each, in_order
from engine.documents.tables import write_table
from engine.errors import RetinaIDError
from engine.lab.evaluation.labels import Label

SCORE_COLUMNS = ("probe", "reference", "score", "fmr", "decision")


@dataclass(frozen=True, eq=False)
class Sample:
    """All that is kept of a photograph: a few kilobytes."""

    label: Label
    template: Template
    quality: Quality


@dataclass(frozen=True, eq=False)
class Scores:
    """One entry for each unordered pair, in the order (0, 1), (0, 2), ..., (1, 2), ..."""

    samples: Sequence[Sample]
    values: Floats
    matched: Mask
    retake: Mask
    """No decision could be made: a failure to acquire."""
    genuine: Mask

    def pairs(self, entries: Any) -> Ints:
        """The (n, 2) sample numbers of some entries."""
        starts = self.entries(np.arange(len(self.samples) - 1), np.arange(1, len(self.samples)))
        first = np.searchsorted(starts, entries, side="right") - 1
        return np.column_stack([first, first + 1 + entries - starts[first]]).astype(np.int32)

    def entries(self, one: Any, other: Any) -> Any:
        """Where the pairs of these sample numbers stand."""
        first, second = np.minimum(one, other).astype(np.int64), np.maximum(one, other)
        return first * (2 * len(self.samples) - first - 3) // 2 + second - 1


def extract_samples(
    labels: Sequence[Label], progress: Progress, on_error: Callable[[str, RetinaIDError], None]
) -> list[Sample]:
    def sample(label: Label) -> Sample:
        analysis = extract_file(label.path)
        return Sample(label, analysis.template, analysis.quality)

    samples = []
    for label, result in progress(attempt_each(sample, labels), "Tracing photographs", len(labels)):
        if isinstance(result, RetinaIDError):
            on_error(label.name, result)
        else:
            samples.append(result)
    return samples


def numbered(names: Iterable[str]) -> Ints:
    """The same number for the same name."""
    return np.unique(np.array(list(names), object), return_inverse=True)[1].astype(np.int32)


def score_pairs(samples: Sequence[Sample], table: Path, progress: Progress) -> Scores:
    """Compare every pair, and write each one's result to `table` as it comes."""
    count = len(samples) * (len(samples) - 1) // 2
    scores = Scores(samples, np.empty(count, np.float32), *np.empty((3, count), bool))
    eyes = numbered(sample.label.eye for sample in samples)

    def compare_with_later(first: int) -> list[tuple[object, ...]]:
        probe, later = samples[first], samples[first + 1 :]
        prepared = Probe(probe.template)
        results = [decide([prepared.compare(each.template)], probe.quality, each.quality) for each in later]
        start = scores.entries(first, first + 1)
        entries = slice(start, start + len(later))
        scores.values[entries] = [result.score for result in results]
        scores.matched[entries] = [result.decision is Decision.MATCH for result in results]
        scores.retake[entries] = [result.decision is Decision.RETAKE for result in results]
        scores.genuine[entries] = eyes[first + 1 :] == eyes[first]
        return [
            (probe.label.name, reference.label.name, result.score, result.fmr, result.decision)
            for reference, result in zip(later, results, strict=True)
        ]

    rows = (row for batch in in_order(compare_with_later, range(len(samples) - 1)) for row in batch)
    write_table(table, SCORE_COLUMNS, progress(rows, "Comparing pairs", count))
    return scores
