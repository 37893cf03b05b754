"""How long one check takes, measured on one thread while nothing else of ours runs."""

import statistics
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np

from engine import Probe, extract_file
from engine.lab.evaluation.scoring import Scores

TIMED_IMAGES, TIMED_PAIRS = 25, 60
"""Enough for a steady median, and few enough not to hold up a large set's other cores."""


def median_times(scores: Scores) -> dict[str, float | None]:
    """Extraction runs from the file to a prepared probe, so adding one comparison gives a whole check."""
    random = np.random.default_rng(0)
    samples = scores.samples

    def comparisons(genuine: bool) -> Iterable[Callable[[], object]]:
        entries = np.flatnonzero(scores.genuine == genuine)
        for first, second in scores.pairs(
            random.choice(entries, min(len(entries), TIMED_PAIRS), replace=False)
        ):
            yield partial(Probe(samples[first].template).compare, samples[second].template)

    images = random.permutation(len(samples))[:TIMED_IMAGES]
    return {
        "extract_ms": _median_ms(partial(_prepare, samples[image].label.path) for image in images),
        "genuine_ms": _median_ms(comparisons(genuine=True)),
        "impostor_ms": _median_ms(comparisons(genuine=False)),
    }


def _prepare(path: Path) -> Probe:
    return Probe(extract_file(path).template)


def _median_ms(jobs: Iterable[Callable[[], object]]) -> float | None:
    seconds = []
    for job in jobs:
        start = time.perf_counter()
        job()
        seconds.append(time.perf_counter() - start)
    return round(1000 * statistics.median(seconds), 3) if seconds else None
