"""Fits the curve from score to false match rate on real impostor pairs."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from engine.arrays import Doubles
from engine.batch import in_order
from engine.extraction import extract_file
from engine.matching.comparison import Probe
from engine.matching.decision import passing_score
from engine.models import Model, save_model
from engine.tables import read_table

MEASURED = np.array([0.3, 0.1, 3e-2, 1e-2, 3e-3, 1e-3, 3e-4, 1e-4])
"""The rates whose scores are read off the pairs. The curve beyond the last is extrapolated."""
LEAST_EVIDENCE = 5
"""A set has a say at a rate only if it has this many pairs that rare."""
TAIL_FROM = 3
"""The tail's slope is that from this entry of MEASURED to the last."""
TAIL_STRETCH = 1.7
"""Beyond the last measured rate, each tenfold drop takes this many times the score that it took before."""
FLOOR = -30
"""The lowest power of ten that is ever stated."""
ONE_EYE = 2.0
"""Two ids whose pair scores this many times the score of rate 1e-4 are one eye. They are reported."""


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
        report(
            f"{name}, left out: of {len(scores):,} impostor pairs, {(stated <= -3).sum()} reach FMR 1e-3 and "
            f"{(stated <= -4).sum()} reach 1e-4; the highest scores {scores.max():.2f}"
        )
    save_model("calibration", fit_curve(list(sets.values())))
    passing_score.cache_clear()
    return findings


def impostor_scores(labels: Path, report: Callable[[str], None]) -> Doubles:
    """Every pair of different eyes within one set, so from one camera, fellow eyes included."""
    rows = read_table(labels, ["file", "eye_id"])
    templates = list(in_order(lambda row: extract_file(row.path("file")).template, rows))
    others = [[j for j in range(i) if rows[j]["eye_id"] != row["eye_id"]] for i, row in enumerate(rows)]

    def against_earlier(i: int) -> list[float]:
        probe = Probe(templates[i])
        return [probe.compare(templates[j]).score for j in others[i]]

    scores = np.concatenate(list(in_order(against_earlier, range(len(rows)))))
    pairs = [(i, j) for i in range(len(rows)) for j in others[i]]
    mislabeled = scores > ONE_EYE * np.quantile(scores, 1 - 1e-4)
    for at in np.flatnonzero(mislabeled):
        first, second = (rows[i]["file"] for i in pairs[at])
        report(f"{labels.parent.name}: {first} and {second} score {scores[at]:.1f}, like one eye")
    return np.asarray(scores[~mislabeled], np.float64)


def fit_curve(sets: Sequence[Doubles]) -> Model:
    """At each rate, the score of the worst set. Beyond them, an exponential tail."""
    scores = np.quantile(np.concatenate(sets), 1 - MEASURED)
    for each in sets:
        scores = np.maximum(
            scores, np.quantile(each, 1 - MEASURED) * (len(each) * MEASURED >= LEAST_EVIDENCE)
        )
    scores = np.maximum.accumulate(scores) + 1e-3 * np.arange(1, len(scores) + 1)
    log_fmrs = np.log10(MEASURED)
    per_decade = TAIL_STRETCH * (scores[-1] - scores[TAIL_FROM]) / (log_fmrs[TAIL_FROM] - log_fmrs[-1])
    return {
        "scores": np.r_[0, scores, scores[-1] + per_decade * (log_fmrs[-1] - FLOOR)],
        "log_fmrs": np.r_[0, log_fmrs, FLOOR],
    }
