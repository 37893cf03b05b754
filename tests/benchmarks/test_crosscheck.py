"""The cross-check on the real sets: faults that are planted in them, and an archive of 10,000."""

import os
import sys

import cv2
import numpy as np

import engine
from engine.batch import in_order
from engine.crosscheck.findings import COLUMNS
from engine.documents.tables import read_table
from tests.benchmarks.planting import Planter, grade
from tests.benchmarks.timing import RETINAID, run_process
from tests.conftest import ROOT
from tests.engine import copies

LARGE = 10_000
EXTRACT_ALL = """
import sys, pathlib, engine
from engine.batch import attempt_each
for _ in attempt_each(engine.extract_file, pathlib.Path(sys.argv[1]).glob("*/*")): pass
"""


def worked():
    times = os.times()
    return times.children_user + times.children_system


def test_planted_faults(real_data, tmp_path, figure):
    planter = Planter(real_data, seed=101)
    faults = planter.plant(100)
    planter.write(tmp_path / "archive")

    run_process(*RETINAID, "crosscheck", tmp_path / "archive", "--out", tmp_path, codes=[1])

    rows = read_table(tmp_path / "findings.csv", COLUMNS)
    missed, others = grade(faults, rows)
    listed = {row["file"] for row in rows}
    unlisted = [fault for fault in missed if not any(str(file.path) in listed for file in fault.files)]
    blamed = [row for row in others if row["kind"] != "unfit"]
    figure(
        f"of 100 faults among {len(planter.files):,} photographs, right file",
        100 - len(unlisted),
        at_least=98,
    )
    figure("  and the kind that was planted", 100 - len(missed))
    figure("other photographs blamed, the sets' own faults included", len(blamed))
    figure("other photographs unfit", len(others) - len(blamed))


def test_ten_thousand_photographs(real_data, tmp_path, figure):
    """There are too few real ones, so each comes again, disguised, and has matches to follow up."""
    files, archive = Planter(real_data, seed=0).files, tmp_path / "archive"

    def write(number):
        file, random = files[number % len(files)], np.random.default_rng(number)
        (archive / file.subject).mkdir(parents=True, exist_ok=True)
        path = archive / file.subject / f"{number}_{file.named}.jpg"
        if number < len(files):
            path.symlink_to(file.source)
        else:
            cv2.imwrite(path, copies.shaded(copies.turned(cv2.imread(file.source), random), random))

    list(in_order(write, range(LARGE)))
    engine.warm_up()
    start = worked()
    extraction = run_process(sys.executable, "-c", EXTRACT_ALL, archive, PYTHONPATH=ROOT)
    extracted = worked()
    check = run_process(*RETINAID, "crosscheck", archive, "--out", tmp_path, codes=[1])

    figure(f"{LARGE:,} photographs", check.seconds, "s")
    figure(
        f"  against their extraction ({extraction.seconds:.0f} s)",
        check.seconds / extraction.seconds,
        "×",
        at_most=3,
    )
    figure("  in processor time", (worked() - extracted) / (extracted - start), "×", at_most=3)
    figure("  peak memory", check.peak_mb, "MB", at_most=1000)
    figure("  findings", len(check.out.splitlines()))
