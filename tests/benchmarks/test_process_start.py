"""Whole processes: the first ever, which compiles, and warm ones."""

import statistics
import sys

from tests.benchmarks.timing import RETINAID, run_process

LIBRARIES = "numpy, cv2, numba, PIL.Image, sqlite_utils, sqlcipher3, keyring, typer"
REPEATS = 7


def median_seconds(*command):
    return statistics.median(run_process(*command).seconds for _ in range(REPEATS))


def test_first_ever_start(photograph, tmp_path, figure):
    demo = run_process(
        *RETINAID, "demo", "--no-window", "--out", tmp_path, NUMBA_CACHE_DIR=tmp_path / "kernels"
    )
    figure("First-ever start: the whole demo, compiling included", demo.seconds, "s", at_most=15)


def test_warm_start(photograph, tmp_path, figure, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # An installation has its bytecode.
    monkeypatch.setenv("RETINAID_STORE", str(tmp_path / "store.db"))
    monkeypatch.setenv("RETINAID_KEY_FILE", str(tmp_path / "key"))
    run_process(*RETINAID, "enroll", "synthetic-01", photograph(1), "--consent", "benchmark")
    imports = median_seconds(sys.executable, "-c", f"import {LIBRARIES}")
    verify = median_seconds(*RETINAID, "verify", "synthetic-01", photograph(1, 1))
    figure("retinaid --help", median_seconds(*RETINAID, "--help"), "s")
    figure("retinaid compare", median_seconds(*RETINAID, "compare", photograph(1), photograph(1, 1)), "s")
    figure("retinaid verify", verify, "s")
    figure(f"  against the {imports:.2f} s of importing its libraries", verify / imports, "×", at_most=1.5)
