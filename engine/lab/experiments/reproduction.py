"""Runs the experiments on whatever labeled photographs a folder holds."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from engine.batch import Progress, attempt_each
from engine.errors import RetinaIDError
from engine.lab.discs.examples import masked_example, read_circles
from engine.lab.evaluation.labels import read_labels
from engine.lab.evaluation.scoring import Sample
from engine.lab.experiments import anatomy, disc_table, fibers, recall, repeatability
from engine.lab.experiments.results import Record, Table, percent
from engine.lab.study.features import Described, describe, ranked_vector_rates

Item = TypeVar("Item")
Result = TypeVar("Result")

DISC_MASKS, VESSEL_MASKS = "*.disc.png", "*.vessels.png"
FEWEST_DISCS = 2 * disc_table.FOLDS


class Reproduction:
    """One method for each experiment. Each folder with labels or masks is a set, named after that folder.

    An experiment whose kind of label the folder lacks yields nothing. Bad files go to `on_error`.
    """

    def __init__(
        self, folder: Path, progress: Progress, on_error: Callable[[str, RetinaIDError], None]
    ) -> None:
        self._folder, self._progress, self._on_error = folder.resolve(), progress, on_error

    def fibers(self) -> Iterator[Table]:
        yield fibers.fiber_accuracy()
        yield fibers.time_against_length()

    def vessels(self) -> Iterator[Table]:
        if masks := self._files(VESSEL_MASKS):
            yield anatomy.centerline_table(self._each(anatomy.vessels_against_mask, masks))
            few = {name: paths[: anatomy.TABLE_II_ROWS] for name, paths in masks.items()}
            yield anatomy.table_two(self._each(anatomy.from_one_seed, few, workers=1))

    def discs(self) -> Iterator[Table]:
        circles = {name: read_circles(table) for name, (table,) in self._files("circles.csv").items()}
        found = self._each(anatomy.disc_against_circle, circles)
        if found := found | self._each(anatomy.disc_against_mask, self._files(DISC_MASKS)):
            yield anatomy.disc_table(found)

    def table1(self) -> Iterator[Table]:
        sets = self._each(masked_example, self._files(DISC_MASKS))
        examples = [example for each in sets.values() for example in each]
        if len(examples) >= FEWEST_DISCS:
            yield disc_table.table_one(examples, self._progress)

    def pairs(self) -> Iterator[Table]:
        yield repeatability.center_table(self._samples)
        yield repeatability.branch_table(self._samples)
        records: list[Record] = [
            {"set": name} | {feature: percent(eer) for feature, eer in rates.items()}
            for name, described in self._described.items()
            if (rates := ranked_vector_rates(described))
        ]
        yield Table("ranked-vectors", "Equal error rate in percent of the published ranked vectors", records)

    def search(self) -> Iterator[Table]:
        trial = recall.Trial.of(self._samples)
        if trial.attempts:
            yield recall.recall_table(trial, self._progress)
            yield recall.parts_table(trial)

    @cached_property
    def _described(self) -> dict[str, list[Described]]:
        tables = self._files("labels.csv")
        return self._each(
            describe, {name: read_labels(path, self._on_error) for name, (path,) in tables.items()}
        )

    @property
    def _samples(self) -> dict[str, list[Sample]]:
        return {name: [each.sample for each in described] for name, described in self._described.items()}

    def _files(self, pattern: str) -> dict[str, list[Path]]:
        folders = defaultdict(list)
        for path in sorted(self._folder.rglob(pattern)):
            folders[path.parent].append(path)
        distinct = len({folder.name for folder in folders}) == len(folders)
        return {folder.name if distinct else str(folder): paths for folder, paths in folders.items()}

    def _each(
        self,
        measure: Callable[[Item], Result],
        sets: Mapping[str, Sequence[Item]],
        workers: int | None = None,
    ) -> dict[str, list[Result]]:
        results = defaultdict(list)
        for name, items in sets.items():
            for _, result in self._progress(attempt_each(measure, items, workers), name, len(items)):
                if isinstance(result, RetinaIDError):
                    self._on_error(name, result)
                else:
                    results[name].append(result)
        return dict(results)
