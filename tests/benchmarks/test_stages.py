"""The time of each stage, taken inside the one real extraction."""

import inspect
import statistics
import time
from collections import Counter

import pytest

from engine import extraction, survey
from engine.lab.evaluation.labels import read_labels

IMAGES = 60


def test_each_stage(real_data, figure, monkeypatch):
    paths = [
        label.path for label in read_labels(real_data / "identity" / "grape" / "labels.csv", pytest.fail)
    ]
    extraction.extract_file(paths[0])
    spent = []

    def timed(stage):
        def run(*arguments, **options):
            start = time.perf_counter()
            result = stage(*arguments, **options)
            spent[-1][stage.__name__] += 1000 * (time.perf_counter() - start)
            return result

        return run

    for module in (extraction, survey):
        for name, stage in inspect.getmembers(module, inspect.isfunction):
            if stage.__module__ not in (extraction.__name__, survey.__name__):
                monkeypatch.setattr(module, name, timed(stage))
    for path in paths[:IMAGES]:
        spent.append(Counter())
        extraction.extract_file(path)
    for name in spent[0]:
        figure(f"grape: {name}", statistics.median(each[name] for each in spent), "ms")
