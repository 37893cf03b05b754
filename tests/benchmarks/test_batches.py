"""Batch commands on two cores against one, as whole processes, and with ten times the work."""

import pytest

from engine.batch import core_count
from engine.documents.tables import write_table
from engine.lab.evaluation.labels import read_labels
from tests.benchmarks.timing import RETINAID, run_process

FEW = 2
"""A batch this small shows what a process costs whatever its size."""


@pytest.fixture(scope="module")
def labels(real_data):
    return read_labels(real_data / "identity" / "odir" / "labels.csv", pytest.fail)


def run_batch(command, labels, folder, cores=None):
    folder.mkdir()
    table = folder / "labels.csv"
    write_table(
        table, ["file", "eye_id", "subject"], [(label.path, label.eye, label.eye) for label in labels]
    )
    arguments = {
        "evaluate": [table, "--out", folder],
        "trace": [*(label.path for label in labels), "--out", folder, "--format", "json,png"],
        "enroll": ["--csv", table, "--consent", "benchmark", "--store", folder / "store.db"],
    }[command]
    return run_process(
        *RETINAID, command, *arguments, codes=(0, 2), cores=cores, RETINAID_KEY_FILE=folder / "key"
    )


@pytest.mark.skipif(core_count() < 2, reason="needs two cores")
@pytest.mark.parametrize("command", ["evaluate", "trace", "enroll"])
def test_two_cores_against_one(labels, tmp_path, figure, command):
    run_batch(command, labels[:FEW], tmp_path / "warm-up")
    start = run_batch(command, labels[:FEW], tmp_path / "start").seconds
    tenth = run_batch(command, labels[: len(labels) // 10], tmp_path / "tenth", 2)
    one, two = (run_batch(command, labels, tmp_path / str(cores), cores) for cores in (1, 2))
    figure(f"{command}: {len(labels)} photographs on two cores", two.seconds, "s")
    figure(f"{command}:   faster than on one, whole process", one.seconds / two.seconds, "×")
    figure(
        f"{command}:   less its {start:.1f} s start",
        (one.seconds - start) / (two.seconds - start),
        "×",
        at_least=1.8,
    )
    figure(f"{command}:   peak memory ({tenth.peak_mb:.0f} MB for a tenth of them)", two.peak_mb, "MB")
