"""How soon a search reaches the right eye, and what each part of the signature adds."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine import Probe, Template, passing_score
from engine.arrays import Floats
from engine.batch import Progress
from engine.lab.evaluation.scoring import Sample
from engine.lab.experiments.results import Record, Table, percent
from engine.lab.splicing import spliced_projections
from engine.lab.training.photographs import LEARNABLE_IDENTITY_SETS, is_held_out
from engine.search import project, search
from engine.search.anchors import NEAR
from engine.search.projection import shipped_projector, unit_rows
from engine.search.shortlist import Projections
from engine.search.signature import PARTS, Pattern, signatures

SHORTLISTS = (1, 8, 24, 100, 500)
SYNTHETIC_EYES = 100_000
UNSEEN = "never trained on"


@dataclass(frozen=True, eq=False)
class Attempt:
    template: Template
    row: int
    """Where its eye stands in the gallery."""
    groups: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Trial:
    """The first capture of every eye is enrolled. Each later one that matches it is an attempt."""

    gallery: list[Template]
    attempts: list[Attempt]

    @classmethod
    def of(cls, sets: Mapping[str, Sequence[Sample]]) -> "Trial":
        rows: dict[tuple[str, str], int] = {}
        gallery: list[Template] = []
        later = []
        for name, samples in sets.items():
            for sample in samples:
                row = rows.setdefault((name, sample.label.eye), len(gallery))
                if row == len(gallery):
                    gallery.append(sample.template)
                else:
                    learned = name in LEARNABLE_IDENTITY_SETS and not is_held_out(sample.label.subject)
                    later.append(Attempt(sample.template, row, (name, "all", *([] if learned else [UNSEEN]))))
        passing = passing_score(gallery=len(gallery))
        return cls(gallery, [a for a in later if Probe(a.template).compare(gallery[a.row]).score >= passing])


def recall_table(trial: Trial, progress: Progress) -> Table:
    real = np.array([project(template) for template in trial.gallery])
    probed = {attempt.row for attempt in trial.attempts}
    donors = [template for row, template in enumerate(trial.gallery) if row not in probed]
    records = _recall(trial, real, progress)
    if patterns := [pattern for template in donors if (pattern := Pattern.of(template))]:
        records += _recall(trial, np.vstack([real, spliced_projections(patterns, SYNTHETIC_EYES)]), progress)
    return Table("search-recall", "Percent of probes whose eye is among the first rows compared", records)


def place_in_search(attempt: Attempt, enrolled: Template, projections: Projections) -> float:
    """How many rows the search asks for before the right one: infinity if it never does."""
    asked: list[int] = []

    def load(rows: Sequence[int]) -> Iterator[tuple[int, Template]]:
        asked.extend(rows)
        if attempt.row in rows:
            yield attempt.row, enrolled

    search(attempt.template, projections, load, passing_score())
    return asked.index(attempt.row) if attempt.row in asked else np.inf


def parts_table(trial: Trial) -> Table:
    """A part is left out by setting it to its mean. Probes are seen from the near anchors only."""
    projector = shipped_projector()
    owners = np.repeat(list(PARTS), [np.prod(bins) for bins in PARTS.values()])

    def projected(kept: Sequence[str], rows: Floats) -> Floats:
        masked = np.where(np.isin(owners, kept), rows, projector.metric.mean)
        return unit_rows(projector.isomap.project(projector.metric(masked)))

    variants: dict[str, Callable[[Floats], Floats]] = {"shipped": partial(projected, list(PARTS))}
    for part in PARTS:
        variants[f"only {part}"] = partial(projected, [part])
        variants[f"without {part}"] = partial(projected, [other for other in PARTS if other != part])
    variants["without Isomap"] = projector.metric
    variants["without Isomap or metric"] = lambda rows: unit_rows(rows - projector.metric.mean)
    records = [{"signature": name} | _ranking(trial, embed) for name, embed in variants.items()]
    return Table("search-parts", f"What each part of the signature adds, for probes {UNSEEN}", records)


def _recall(trial: Trial, projections: Projections, progress: Progress) -> list[Record]:
    attempts = progress(trial.attempts, f"Searching {len(projections):,} eyes", len(trial.attempts))
    places = np.array([place_in_search(each, trial.gallery[each.row], projections) for each in attempts])
    records: list[Record] = []
    for group in sorted({group for attempt in trial.attempts for group in attempt.groups}):
        chosen = places[[group in attempt.groups for attempt in trial.attempts]]
        synthetic = len(projections) - len(trial.gallery)
        records.append(
            {"real_eyes": len(trial.gallery), "synthetic": synthetic, "probes": group, "count": len(chosen)}
            | {f"first_{size}": percent(np.mean(chosen < size)) for size in SHORTLISTS}
            | {"first_1_percent": percent(np.mean(chosen < max(1, len(projections) // 100)))}
            | {"found": percent(np.mean(np.isfinite(chosen)))}
        )
    return records


def _ranking(trial: Trial, embed: Callable[[Floats], Floats]) -> Record:
    patterns = {
        row: pattern for row, template in enumerate(trial.gallery) if (pattern := Pattern.of(template))
    }
    gallery, rows = embed(signatures(list(patterns.values()))), list(patterns)
    ranks = []
    for attempt in trial.attempts:
        if UNSEEN in attempt.groups and attempt.row in patterns and (probe := Pattern.of(attempt.template)):
            likeness = (gallery @ embed(signatures([probe.seen_from(each) for each in NEAR])).T).max(axis=1)
            ranks.append(np.sum(likeness > likeness[rows.index(attempt.row)]))
    return {
        "probes": len(ranks),
        "first_percent": percent(np.mean(np.less(ranks, 1))),
        "in_first_1_percent": percent(np.mean(np.less(ranks, max(1, len(rows) // 100)))),
    }
