"""Clocks for the benchmarks."""

import json
import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.conftest import DATA, ROOT

BASELINE = DATA.parent / "bench" / "baseline.py"
RETINAID = (sys.executable, ROOT / "main.py")
MEASURE = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print("\\0", os.waitstatus_to_exitcode(status), time.perf_counter() - start, usage.ru_maxrss)
"""
"""A process's peak memory starts at its parent's size, so a small one stands between it and the benchmark."""


def median_ms(function, items):
    """The median time of function(item), after one untimed call."""
    items = list(items)
    function(items[0])
    seconds = []
    for item in items:
        start = time.perf_counter()
        function(item)
        seconds.append(time.perf_counter() - start)
    return 1000 * statistics.median(seconds)


@dataclass(frozen=True)
class Process:
    seconds: float
    peak_mb: float
    out: str


def run_process(*command, codes=(0,), cores=None, **environment):
    """Time a whole process, on at most `cores` cores. Its exit code must be one of `codes`."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    finished = subprocess.run(
        [sys.executable, "-c", MEASURE, *map(str, command)],
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {name: str(value) for name, value in environment.items()},
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
        check=True,
    )
    out, _, figures = finished.stdout.rpartition("\0")
    code, seconds, peak_kb = map(float, figures.split())
    assert code in codes
    return Process(seconds, peak_kb / 1024, out)


def baseline(labels: Path, method: str, *options):
    """The figures of the ORB or SIFT matcher that lies beside the real photographs."""
    if not BASELINE.exists():
        pytest.skip(f"needs the baseline matcher, {BASELINE}")
    return json.loads(run_process(sys.executable, BASELINE, labels, "--method", method, *options).out)
