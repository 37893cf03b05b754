"""A site's speed on loopback, against an embedded store's. Extraction is left out."""

import shutil
import sys
import time
from contextlib import closing

import numpy as np
import pytest

from tests.benchmarks.galleries import CONSENT, ENROLLED, EYES, STRANGERS, filled, seen
from tests.benchmarks.stations import Crew, acknowledged, await_check, joined, new_site, opened
from tests.benchmarks.test_store import seconds
from tests.benchmarks.timing import run_process
from tests.enrollment_db.postgres import Postgres

SUSTAINED_SECONDS = 10
START = "from enrollment_db import Registry; Registry.open().prepare()"


@pytest.fixture
def server():
    with closing(Postgres()) as running:
        yield running


@pytest.mark.parametrize("eyes", [0, EYES])
def test_a_door_against_an_embedded_store(server, crowd, tmp_path, figure, eyes):
    size = f"at {eyes + len(ENROLLED):,}"
    embedded = filled(tmp_path / "embedded", crowd[:eyes])
    with opened(desk := shutil.copytree(embedded, tmp_path / "desk")) as registry:
        figure(
            f"Making the site, {size}",
            seconds(lambda: registry.site.create(server.empty_database("roster"))),
            "s",
        )
    door = joined(desk, tmp_path / "door")
    where = {"RETINAID_STORE": door / "store.db", "RETINAID_KEY_FILE": door / "key"}
    start = min(run_process(sys.executable, "-c", START, **where).seconds for _ in range(3))
    figure(f"A new process, ready to search {size}", start, "s", at_most=5)
    probes = [(f"synthetic-{seed}", seen(seed, shot)) for shot in (1, 2, 3) for seed in ENROLLED]
    with opened(embedded) as alone, opened(door) as station, opened(desk) as at_desk:
        for kind, check in {
            "1:1": lambda registry, subject, probe: registry.checks.verify(subject, probe),
            "1:N": lambda registry, _, probe: registry.checks.identify(probe),
        }.items():
            times = [
                [
                    seconds(lambda each=each, claim=claim, check=check: check(each, *claim))
                    for each in (alone, station)
                ]
                for claim in probes
            ]
            local, remote = 1000 * np.median(times, axis=0)
            figure(f"{kind} at a door, {size}", remote, "ms")
            figure(f"{kind} at a door, against embedded, {size}", remote / local, "×", at_most=2)
        probe = seen(STRANGERS[0], 1)
        assert at_desk.enrollment.enroll("new", [seen(STRANGERS[0])], consent=CONSENT)[0].enrolled
        started = time.perf_counter()
        assert station.checks.identify(probe).subject == "new"
        figure(
            f"From an enrollment to its match at a door, {size}",
            time.perf_counter() - started,
            "s",
            at_most=1,
        )


def test_sustained_checks(server, tmp_path, figure):
    desk = new_site(tmp_path, server.empty_database("roster"))
    with Crew(doors := [joined(desk, tmp_path / f"door-{number}") for number in range(4)], admits=False):
        await_check(doors, time.time())
        started = time.time()
        time.sleep(SUSTAINED_SECONDS)
    done = sum(0 < at - started <= SUSTAINED_SECONDS for door in doors for _, _, at in acknowledged(door))
    figure("Checks by 4 doors on the server's computer", done / SUSTAINED_SECONDS, "a second", at_least=100)
