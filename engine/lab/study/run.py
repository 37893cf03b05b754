"""A whole study: from a labels file to summary.json and report.html."""

import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.distance import pdist

from engine.arrays import Floats
from engine.batch import Progress, attempt_each
from engine.documents.pages import write_page
from engine.documents.tables import TableError
from engine.errors import RetinaIDError
from engine.lab.evaluation.labels import read_labels
from engine.lab.evaluation.run import REPORT, SUMMARY
from engine.lab.evaluation.scoring import Sample, score_pairs
from engine.lab.study import charts
from engine.lab.study.features import (
    FEWEST_DISTINCT,
    NEIGHBORS,
    ROWS,
    Described,
    FeatureSet,
    describe,
    equal_error_rate,
    feature_sets,
)
from engine.search.anchors import NEAR
from engine.search.projection import project, shipped_projector
from engine.search.shortlist import likeness


def study(
    labels: Path, out: Path, progress: Progress, on_error: Callable[[str, RetinaIDError], None]
) -> dict[str, Any]:
    """Write both files to `out`, and return the summary. Bad rows go to `on_error` and are left out."""
    rows = read_labels(labels, on_error)
    out.mkdir(parents=True, exist_ok=True)
    described = []
    for label, result in progress(attempt_each(describe, rows), "Tracing photographs", len(rows)):
        if isinstance(result, RetinaIDError):
            on_error(label.name, result)
        else:
            described.append(result)
    sets = feature_sets(described)
    if not sets:
        raise TableError(f"{labels} must list at least {FEWEST_DISTINCT} different photographs of retinas.")
    summary = _summary(described, sets, progress)
    (out / SUMMARY).write_text(json.dumps(summary, indent=2) + "\n")
    _write_report(out / REPORT, "/".join(labels.resolve().parts[-2:]), sets, summary)
    return summary


def _summary(
    described: Sequence[Described], sets: Sequence[FeatureSet], progress: Progress
) -> dict[str, Any]:
    samples = [each.sample for each in described]
    scores = score_pairs(samples, Path(os.devnull), progress)
    genuine = scores.genuine
    return {
        "images": len(samples),
        "genuine_pairs": int(genuine.sum()),
        "impostor_pairs": int((~genuine).sum()),
        "features": {
            each.name: {
                "eer": equal_error_rate(-pdist(each.points), genuine),
                "isomap_eer": equal_error_rate(-pdist(each.isomap), genuine),
            }
            for each in sets
        },
        "signature_eer": equal_error_rate(_signature_scores(samples), genuine),
        "matcher_eer": equal_error_rate(scores.values, genuine),
    }


def _signature_scores(samples: Sequence[Sample]) -> Floats:
    """For each pair, the likeness by which a search would first order it."""
    gallery = np.array([project(sample.template) for sample in samples])
    rows = [
        likeness(gallery[first + 1 :], shipped_projector()(sample.template, NEAR))
        for first, sample in enumerate(samples)
    ]
    return np.concatenate(rows).astype(np.float32)


def _write_report(file: Path, name: str, sets: Sequence[FeatureSet], summary: dict[str, Any]) -> None:
    write_page(
        file,
        Path(__file__).with_name("report.html"),
        name=name,
        summary=summary,
        rows=ROWS,
        neighbors=NEIGHBORS,
        geodesics=charts.geodesic_chart(sets),
        leading=charts.embedding_chart(sets, [each.isomap[:, :2] for each in sets]),
        trailing=charts.embedding_chart(sets, [each.isomap[:, 16:18] for each in sets]),
        mds=charts.embedding_chart(sets, [each.mds for each in sets]),
    )
