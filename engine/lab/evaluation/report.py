"""report.html: the rates, the curves, and the worst pairs with their traces."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from engine import Decision, MatchResult, Probe, Quality, decide, extract_file, passing_score
from engine.batch import in_order
from engine.disc.shape import Circle
from engine.documents.pages import picture_address, write_page
from engine.field.geometry import SIZE
from engine.lab.evaluation import charts
from engine.lab.evaluation.labels import Label
from engine.lab.evaluation.results import Results
from engine.lab.evaluation.scoring import Sample

WORST_PAIRS = 5
"""Of each kind. Each adds two pictures to the page."""
STROKE_REACH = 2
"""Half the spacing of a template's points, so that their strokes join up."""


@dataclass(frozen=True)
class View:
    label: Label
    quality: Quality
    disc: Circle | None
    picture: str
    strokes: str


@dataclass(frozen=True)
class PairView:
    probe: View
    reference: View
    result: MatchResult
    is_error: bool
    agreeing: str
    differing: str


def write_report(file: Path, name: str, results: Results, summary: Mapping[str, Any]) -> None:
    identification = results.identification_rates()
    write_page(
        file,
        Path(__file__).with_name("report.html"),
        name=name,
        summary=summary,
        size=SIZE,
        eyes=results.eyes.max() + 1,
        subjects=results.subjects.max() + 1,
        left_out=results.left_out,
        points=results.operating_points,
        histogram=charts.histogram_chart(results.scores, passing_score()),
        det=charts.det_chart(results.rates) if results.rates else None,
        cmc=charts.cmc_chart(identification) if len(identification) else None,
        rank_one=identification[0] if len(identification) else None,
        refusals=_refusals([sample.quality for sample in results.scores.samples]),
        worst_genuine=_worst_pairs(results, genuine=True),
        worst_impostor=_worst_pairs(results, genuine=False),
    )


def _refusals(qualities: Sequence[Quality]) -> list[tuple[str, int]]:
    unfit = [quality for quality in qualities if not quality.fit_to_enroll]
    causes = Counter(cause.hint for quality in unfit for cause in quality.causes[:1])
    return [
        ("Unfit to check", sum(not quality.fit_to_check for quality in qualities)),
        ("Unfit to enroll (failure to enroll, FTER)", len(unfit)),
        *((f"… mainly: {hint.lower()}", count) for hint, count in causes.most_common()),
    ]


def _worst_pairs(results: Results, genuine: bool) -> list[PairView]:
    samples = results.scores.samples
    pairs = results.scores.pairs(results.worst(genuine, WORST_PAIRS))
    return list(in_order(lambda pair: _pair_view(samples[pair[0]], samples[pair[1]]), pairs))


def _pair_view(probe: Sample, reference: Sample) -> PairView:
    prepared = Probe(probe.template)
    comparison = prepared.compare(reference.template)
    result = decide([comparison], probe.quality, reference.quality)
    agreeing = differing = ""
    if comparison.alignment:
        starts, ends = (comparison.alignment.apply(points) for points in _stroke_ends(reference))
        agrees = prepared.agreeing(reference.template, comparison)
        agreeing, differing = _path(starts[agrees], ends[agrees]), _path(starts[~agrees], ends[~agrees])
    wrong = Decision.NO_MATCH if probe.label.eye == reference.label.eye else Decision.MATCH
    is_error = result.decision is wrong
    return PairView(_view(probe), _view(reference), result, is_error, agreeing, differing)


def _view(sample: Sample) -> View:
    picture = picture_address(extract_file(sample.label.path).field.image)
    return View(sample.label, sample.quality, sample.template.disc, picture, _path(*_stroke_ends(sample)))


def _stroke_ends(sample: Sample) -> tuple[Any, Any]:
    points, directions = sample.template.points, sample.template.directions
    reach = STROKE_REACH * np.column_stack([np.cos(directions), np.sin(directions)])
    return points - reach, points + reach


def _path(starts: Any, ends: Any) -> str:
    """SVG path data."""
    return "".join(f"M{a:.1f} {b:.1f} {c:.1f} {d:.1f}" for a, b, c, d in np.hstack([starts, ends]).tolist())
