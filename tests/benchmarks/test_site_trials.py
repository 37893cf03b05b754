"""A site under races, kills, cuts and a failover. Nothing acknowledged is lost or recorded twice."""

import random
import signal
import time
from collections import Counter
from contextlib import closing

import pytest

from engine.capture.sources import Kind
from tests.benchmarks.stations import FORK, Crew, await_check, joined, new_site, opened, reckon
from tests.enrollment_db.conftest import enroll
from tests.enrollment_db.eyes import ONE_LEFT, STRANGER_LEFT, TWO, seen
from tests.enrollment_db.postgres import Postgres
from tests.enrollment_db.relay import Relay
from tests.enrollment_db.test_attempts import begin, offer

STATIONS, KILLS, CUTS = 20, 100, 100


@pytest.fixture
def server():
    with closing(Postgres()) as running:
        yield running


@pytest.fixture
def desk(server, tmp_path):
    return new_site(tmp_path, server.empty_database("roster"))


def doors(desk, count, **how):
    return [joined(desk, desk.with_name(f"station-{number}"), **how) for number in range(count)]


def report(figure, trial, steps):
    figure(f"{trial}: acknowledged steps, each recorded once", steps.total())
    figure(f"{trial}: of those, admissions that had to wait", steps["waiting"])


def race(folder, together, results):
    with opened(folder) as registry:
        outcomes = []
        for step in (
            lambda: enroll(registry, folder.name, seen(STRANGER_LEFT))[0].reason or "enrolled",
            lambda: offer(begin(registry, Kind.FOLDER), seen(ONE_LEFT, 2)).reason or "passed",
            lambda: registry.checks.verify(TWO, seen(STRANGER_LEFT)).reason,
        ):
            together.wait(60)
            outcomes.append(step())
    results.put(outcomes)


def test_twenty_stations_at_once(desk, figure):
    folders = doors(desk, STATIONS, kind="desk")
    seen(STRANGER_LEFT), seen(ONE_LEFT, 2)
    together, results = FORK.Barrier(STATIONS), FORK.Queue()
    for folder in folders:
        FORK.Process(target=race, args=(folder, together, results), daemon=True).start()
    outcomes = Counter(outcome for _ in folders for outcome in results.get(timeout=120))
    others = STATIONS - 1
    assert outcomes == {
        "enrolled": 1,
        "duplicate": others,
        "passed": 1,
        "replay": others,
        "different_eye": 5,
        "locked": STATIONS - 5,
    }
    with opened(desk) as registry:
        registry.subjects.unlock("synthetic-01")
    with Crew(folders):
        await_check(folders, time.time())
        time.sleep(10)
    report(figure, "20 stations", reckon(desk, folders))


def test_kills(desk, server, figure):
    folders, chance = doors(desk, 3), random.Random(1)
    with Crew(folders, pause=0.005) as crew:
        for _ in range(KILLS):
            await_check(folders, time.time())
            time.sleep(chance.uniform(0, 0.05))
            crew.kill(chance.choice(folders))
            time.sleep(chance.uniform(0, 0.15))
            server.kill()
            server.start()
    report(figure, "100 kills each of a station and the server", reckon(desk, folders))


def test_cuts_in_commits(desk, server, figure):
    with closing(Relay(server.port)) as relay:
        folders, chance = doors(desk, 1, url=server.url("roster", ports=[relay.port])), random.Random(1)
        with Crew(folders):
            for _ in range(CUTS):
                time.sleep(chance.uniform(0, 0.05))
                relay.cuts_commit = chance.choice(["before", "after"])
                while relay.cuts_commit:
                    time.sleep(0.005)
        report(figure, "100 cuts in a commit", reckon(desk, folders))


def test_failover(server, tmp_path, figure):
    with closing(Postgres(primary=server)) as standby:
        server.configure(synchronous_standby_names="*")
        server.execute("SELECT pg_reload_conf()")
        server.empty_database("roster")
        desk = new_site(tmp_path, server.url("roster", ports=[server.port, standby.port]))
        assert server.execute("SELECT sync_state FROM pg_stat_replication") == [("sync",)]
        with Crew(folders := doors(desk, 4), pause=0.005):
            await_check(folders, time.time())
            time.sleep(3)
            server.kill()
            time.sleep(1)
            promoted = time.time()
            standby.execute("SELECT pg_promote()")
            figure("Failover: from promoting until every station checks", await_check(folders, promoted), "s")
            time.sleep(2)
        report(figure, "Failover", reckon(desk, folders))


@pytest.mark.parametrize("fault", ["stopped", "frozen"])
def test_noticing_a_lost_server(desk, server, figure, fault):
    with opened(desk) as registry:
        server.stop() if fault == "stopped" else server.send(signal.SIGSTOP)
        try:
            started = time.monotonic()
            assert registry.site.sync().problem
            figure(f"Noticing a {fault} server", time.monotonic() - started, "s", at_most=2.5)
        finally:
            server.start() if fault == "stopped" else server.send(signal.SIGCONT)
        started = time.monotonic()
        while registry.site.sync().problem:
            assert time.monotonic() < started + 10
            time.sleep(0.05)
