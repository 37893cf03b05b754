"""How soon a search reaches the right eye, and what each part of the signature adds."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from engine import Photograph, Probe, Template, extract, extract_file, passing_score
from engine.arrays import Floats
from engine.batch import Progress, in_order
from engine.field.geometry import SIZE
from engine.lab.crowd import Crowd
from engine.lab.evaluation.scoring import Sample
from engine.lab.experiments.results import Record, Table, percent
from engine.lab.training.photographs import is_held_out
from engine.matching.warp import MIDDLE
from engine.search import Index, search, search_entry
from engine.search.anchors import NEAR
from engine.search.projection import shipped_projector, unit_rows
from engine.search.signature import PARTS, Pattern, signatures

SHORTLISTS = (1, 8)
SYNTHETIC_EYES, FOR_EACH_DONOR = 100_000, 100
"""Few real eyes would only make a crowd of near twins."""
HELD_OUT = "held out"
ZOOMS = (1.15, 1.7)
_ROUND = cv2.circle(np.zeros((SIZE, SIZE, 1), np.uint8), (SIZE // 2, SIZE // 2), SIZE // 2 - 2, 1, cv2.FILLED)


@dataclass(frozen=True, eq=False)
class Attempt:
    template: Template
    row: int
    """Where its eye stands in the gallery."""
    score: float
    groups: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Trial:
    """The first capture of every eye is enrolled. Each later one that matches it is an attempt."""

    gallery: list[Template]
    attempts: list[Attempt]

    @property
    def never_probed(self) -> list[Template]:
        probed = {attempt.row for attempt in self.attempts}
        return [template for row, template in enumerate(self.gallery) if row not in probed]

    @classmethod
    def of(cls, sets: Mapping[str, Sequence[Sample]]) -> "Trial":
        rows: dict[tuple[str, str], int] = {}
        gallery: list[Template] = []
        attempts: list[Attempt] = []
        for name, samples in sets.items():
            for sample in samples:
                row = rows.setdefault((name, sample.label.eye), len(gallery))
                if row == len(gallery):
                    gallery.append(sample.template)
                    continue
                groups = (name, "all", *([HELD_OUT] if is_held_out(sample.label.subject) else []))
                views = [(sample.template, groups), *_harder(sample, len(attempts))]
                attempts += [
                    Attempt(view, row, Probe(view).compare(gallery[row]).score, kinds)
                    for view, kinds in views
                ]
        return cls(gallery, [each for each in attempts if each.score >= passing_score()])


def _harder(sample: Sample, seed: int) -> Iterator[tuple[Template, tuple[str, ...]]]:
    """The photograph in another pose, without its disc, and through a narrower camera."""
    random, disc = np.random.default_rng(seed), sample.template.disc
    field = extract_file(sample.label.path).field
    image, pose = field.image * (field.mask > 0)[..., None], int(random.integers(1, 8))
    views: dict[str, NDArray[Any]] = {"any pose": np.rot90(image[:, :: -1 if pose > 3 else 1], pose)}
    if disc and abs(aside := disc.x - SIZE / 2) > 2 * disc.radius:
        views["no disc"] = image * (np.sign(aside) * (disc.x - np.arange(SIZE)) > 1.5 * disc.radius)[:, None]
    if disc:
        zoom = random.uniform(*ZOOMS)
        shift = (disc.center - MIDDLE) * (1 - 1 / zoom) + MIDDLE * (1 - 1 / zoom)
        to_image = np.array([[1 / zoom, 0, shift.real], [0, 1 / zoom, shift.imag]])
        views["narrower"] = (
            cv2.warpAffine(image, to_image, (SIZE, SIZE), flags=cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR)
            * _ROUND
        )
    for name, view in views.items():
        yield extract(Photograph.from_pixels(np.ascontiguousarray(view))).template, (name,)


def recall_table(trial: Trial, progress: Progress) -> Table:
    index, crowd = Index().extended(list(map(search_entry, trial.gallery))), Crowd(trial.never_probed)
    records = recall_records(trial, index, crowd, progress)
    if count := min(SYNTHETIC_EYES, FOR_EACH_DONOR * len(crowd.donors)):
        entries = progress(
            in_order(lambda row: search_entry(crowd[row]), range(count)), "Making synthetic eyes", count
        )
        records += recall_records(trial, index.extended(list(entries)), crowd, progress)
    return Table("search-recall", "Percent found, of the probes that a full comparison finds", records)


def place_in_search(attempt: Attempt, index: Index, template_at: Callable[[int], Template]) -> float:
    """How many rows the search compares before the right one: infinity if it never does."""
    passing = passing_score(gallery=len(index))
    rows = list(
        search(attempt.template, index, lambda rows: [(row, template_at(row)) for row in rows], passing)
    )
    return rows.index(attempt.row) if attempt.row in rows else np.inf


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
    return Table(
        "search-parts",
        f"What each part of the signature adds, for the probes {HELD_OUT}, if there are any",
        records,
    )


def recall_records(trial: Trial, index: Index, crowd: Crowd, progress: Progress) -> list[Record]:
    """The index holds the trial's gallery, and then the first eyes of the crowd."""

    def template_at(row: int) -> Template:
        return trial.gallery[row] if row < len(trial.gallery) else crowd[row - len(trial.gallery)]

    attempts = [each for each in trial.attempts if each.score >= passing_score(gallery=len(index))]
    searched = progress(attempts, f"Searching {len(index):,} eyes", len(attempts))
    places = np.array([place_in_search(each, index, template_at) for each in searched])
    records: list[Record] = []
    for group in sorted({group for attempt in attempts for group in attempt.groups}):
        chosen, synthetic = (
            places[[group in each.groups for each in attempts]],
            len(index) - len(trial.gallery),
        )
        records.append(
            {"real_eyes": len(trial.gallery), "synthetic": synthetic, "probes": group, "count": len(chosen)}
            | {f"first_{size}": percent(np.mean(chosen < size)) for size in SHORTLISTS}
            | {"found": percent(np.mean(np.isfinite(chosen)))}
        )
    return records


def _ranking(trial: Trial, embed: Callable[[Floats], Floats]) -> Record:
    patterns = {
        row: pattern for row, template in enumerate(trial.gallery) if (pattern := Pattern.of(template))
    }
    gallery, rows = embed(signatures(list(patterns.values()))), list(patterns)
    ranks = []
    for attempt in [each for each in trial.attempts if HELD_OUT in each.groups] or trial.attempts:
        if attempt.row in patterns and (probe := Pattern.of(attempt.template)):
            likeness = (gallery @ embed(signatures([probe.seen_from(each) for each in NEAR])).T).max(axis=1)
            ranks.append(np.sum(likeness > likeness[rows.index(attempt.row)]))
    return {
        "probes": len(ranks),
        "first_percent": percent(np.mean(np.less(ranks, 1))),
        "in_first_1_percent": percent(np.mean(np.less(ranks, max(1, len(rows) // 100)))),
    }
