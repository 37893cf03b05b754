"""Fits the curve from score to false match rate on real impostor pairs."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from engine.arrays import Doubles, Indices
from engine.batch import in_order
from engine.documents.tables import read_table
from engine.extraction import extract_file
from engine.lab.evaluation.scoring import numbered
from engine.matching.comparison import Probe
from engine.matching.decision import passing_score
from engine.matching.template import Template
from engine.models import Model, save_model

LOG_RATES = np.r_[np.arange(-0.5, -12.1, -0.25), -30]
"""Powers of ten at which the curve is stated. The last stands for anything rarer."""
LEAST_COUNT = 10
"""A set's own count is believed down to the rate that this many of its pairs reach."""
TAIL = 60
"""The slope beyond that is fitted on this many of its highest scores."""
LEAST_PAIRS = 200_000
"""A smaller set's highest scores are not yet in the tail, so it has a say only as far as its counts reach."""
MARGIN = 5
"""Each rate is stated this many times higher than it was fitted. Eyes of another kind can be more alike:
ODIR's reach 3 to 8 times the rates that the other sets give."""
PAIRS_AT_ONCE = 20_000
"""For each process: enough to outweigh sending it the templates."""
ONE_EYE = 4.5
"""Two ids with a pair that scores this are one eye: no chance agreement comes near it. Each such pair is
reported, to be looked at, and the two ids' pairs are left out."""


def train(data: Path) -> list[str]:
    """Returns what was found: suspect labels, and how the curve holds on each set when fitted without it."""
    findings: list[str] = []
    report = findings.append
    sets = {
        labels.parent.name: impostor_scores(labels, report)
        for labels in sorted(data.glob("identity/*/labels.csv"))
    }
    for name, scores in sets.items():
        curve = fit_curve([other for other in sets.values() if other is not scores] or [scores])
        stated = np.interp(scores, curve["scores"], curve["log_fmrs"])
        counts = ", ".join(f"{(stated <= -power).sum()} reach FMR 1e-{power}" for power in range(3, 7))
        report(f"{name}, left out: of {len(scores):,} impostor pairs, {counts}; highest {scores.max():.2f}")
    save_model("calibration", with_margin(fit_curve(list(sets.values()))))
    passing_score.cache_clear()
    return findings


def impostor_scores(labels: Path, report: Callable[[str], None]) -> Doubles:
    """Every pair of different eyes within one set, so from one camera: fellow eyes and all poses included."""
    rows = read_table(labels, ["file", "eye_id"])
    eyes = numbered(row["eye_id"] for row in rows)
    pairs = np.argwhere(np.tril(eyes[:, None] != eyes))
    scores = _scores([row.path("file") for row in rows], pairs)
    eye_pairs = np.sort(eyes[pairs]) @ [len(rows), 1]
    mislabeled = np.flatnonzero(scores > ONE_EYE)
    for at in mislabeled:
        first, second = (rows[i]["file"] for i in pairs[at])
        report(f"{labels.parent.name}: {first} and {second} score {scores[at]:.1f}, like one eye")
    return np.asarray(scores[~np.isin(eye_pairs, eye_pairs[mislabeled])], np.float64)


def _scores(paths: Sequence[Path], pairs: Indices) -> Doubles:
    """`pairs` are in the order of their first photograph."""
    templates = list(in_order(lambda path: extract_file(path).template, paths))
    batches = np.array_split(pairs, 1 + len(pairs) // PAIRS_AT_ONCE)
    return np.concatenate(list(in_order(partial(_compare, templates), batches, processes=len(batches) > 1)))


def _compare(templates: Sequence[Template], pairs: Indices) -> list[float]:
    probe = lru_cache(maxsize=1)(lambda first: Probe(templates[first]))
    return [probe(first).compare(templates[second]).score for first, second in pairs.tolist()]


def fit_curve(sets: Sequence[Doubles]) -> Model:
    """At each rate, the score of the worst set, or of all together."""
    large = [each for each in sets if len(each) >= LEAST_PAIRS]
    curves = [np.nan_to_num(_counted(each)) for each in sets] + [
        *map(_with_tail, [*large, np.concatenate(sets)])
    ]
    rising = np.maximum.accumulate(np.max(curves, axis=0)) + 1e-4 * np.arange(1, len(LOG_RATES) + 1)
    return {"scores": np.r_[0, rising], "log_fmrs": np.r_[0, LOG_RATES]}


def with_margin(curve: Model) -> Model:
    return curve | {"log_fmrs": np.minimum(curve["log_fmrs"] + math.log10(MARGIN), 0)}


def _counted(scores: Doubles) -> Doubles:
    """The score at each rate, or NaN where too few pairs reach it."""
    rates = 10**LOG_RATES
    return np.where(rates * len(scores) >= LEAST_COUNT, np.quantile(scores, 1 - rates), np.nan)


def _with_tail(scores: Doubles) -> Doubles:
    """Beyond the counts, each tenfold drop takes the same rise in score.

    A score is the best of many alignments, each a sum of many small agreements. The excess of such a maximum
    over a high level tends to an exponential (Gumbel's case of the extreme value theorem), and the mean
    excess estimates its scale. That is taken two standard errors high.
    """
    highest = np.sort(scores)[::-1][: TAIL + 1]
    scale = (highest[:-1] - highest[-1]).mean() * (1 + 2 / math.sqrt(len(highest) - 1))
    start = highest[min(LEAST_COUNT, len(highest)) - 1]
    tail = start + scale * (math.log(LEAST_COUNT / len(scores)) - LOG_RATES * math.log(10))
    return np.asarray(np.where(np.isnan(counted := _counted(scores)), tail, counted))
