import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from enrollment_db import StoreError
from enrollment_db.store.embedded import cipher
from tests.conftest import ROOT
from tests.enrollment_db.conftest import on
from tests.enrollment_db.eyes import (
    CONSENT,
    ONE,
    ONE_LEFT,
    STRANGER_LEFT,
    STRANGER_RIGHT,
    TWO,
    TWO_LEFT,
    seen,
)


def trial(name, folder, count):
    command = [sys.executable, "-m", "tests.enrollment_db.trials", name, folder, str(count)]
    return json.loads(subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout)


def test_kills_at_random_moments_lose_nothing_and_leave_nothing_half_done(tmp_path):
    assert trial("kills", tmp_path, 8)["acknowledged"] > 0


def test_processes_on_one_store_agree_on_duplicates_locks_and_the_trail(tmp_path):
    assert trial("crowd", tmp_path, 5)["admissions"] == 30


@on("embedded")
def test_a_full_disk_refuses_the_whole_enrollment_and_loses_nothing(registry, open_registry, monkeypatch):
    pages = registry.path.stat().st_size // cipher.PAGE_BYTES
    captures, refused = [seen(STRANGER_LEFT), seen(STRANGER_RIGHT)], 0
    for room in range(0, 200, 4):
        monkeypatch.setattr(cipher, "SESSION", f"{cipher.SESSION} PRAGMA max_page_count = {pages + room};")
        cramped = open_registry()
        try:
            cramped.enrollment.enroll("synthetic-03", captures, consent=CONSENT)
            break
        except StoreError as error:
            refused += "disk is full" in str(error)
            assert (cramped.subjects.count(), cramped.audit.verify()) == (2, 2)
    assert refused >= 2
    assert registry.subjects.get("synthetic-03").captures == 2
    registry.maintenance.check()


def test_threads_share_one_registry(registry):
    probes = [seen(ONE_LEFT, 1), seen(TWO_LEFT, 1)] * 10
    with ThreadPoolExecutor(4) as pool:
        assert [check.subject for check in pool.map(registry.checks.identify, probes)] == [ONE, TWO] * 10
    assert registry.audit.verify() == 22
