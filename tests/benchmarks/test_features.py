"""The commands and the screens at a usual size and at ten times that, embedded and on a site."""

import math
import shutil
import threading
import time
from contextlib import closing, contextmanager, nullcontext, suppress
from itertools import cycle, islice

import pytest

from cli.app import run
from enrollment_db import Registry, StoreError
from enrollment_db.audit import chain
from enrollment_db.gallery.extraction import encode_image, extracted
from enrollment_db.store.entries import EntryFacts
from enrollment_db.support import clock
from gui import theme
from gui.screens import SCREENS
from tests.benchmarks.galleries import STRANGERS, filled, opened, seen
from tests.benchmarks.test_store import PASSPHRASE, seconds
from tests.benchmarks.test_window import idle, longest_stall, window_on
from tests.enrollment_db.postgres import Postgres, shared_server
from tests.gui.conftest import themed  # noqa: F401

SUBJECTS, ENTRIES, PHOTOGRAPHS, DAYS = 2_000, 50_000, 10, 365
SCALES = (1, 10)
MOST_GROWTH = 15
"""Of a command's time, for ten times the size."""
LONGEST_WAIT = 1
"""Seconds, for another process's check."""
LISTED = 100
"""One subject in so many is in each CSV file, or has expired."""
OUTCOMES = [("match", None)] * 17 + [("retake", "blurred"), ("retake", "dark"), ("no_match", "different_eye")]

EVERYWHERE = {
    "Groups": "groups filler-000001 staff lab",
    "PIN": "pin filler-000001",
    "Merge": "merge filler-000001 filler-000021 --yes",
    "Suspend 1% from a CSV": "suspend --csv suspend.csv",
    "Erase one": "erase filler-000002 --yes",
    "Erase 1% from a CSV": "erase --csv erase.csv --yes",
    "Purge 1%": "purge --yes",
    "Summary and its PDF": "summary --pdf summary.pdf",
    "Audit, by name": "audit --who number-nobody --let-in --limit 200",
    "Audit, by station": "audit --station door-1 --action admit --limit 200",
    "Audit export": "audit --export audit.csv",
    "Audit verify": "audit --verify",
    "Doctor": "doctor",
    "First daily backup": "backup --daily daily",
    "A change with its daily backup": "suspend filler-000003",
    "Stop daily backups": "backup --stop-daily",
    "Restore preview": "restore {daily} --dry-run",
    "Restore": "restore {daily} --yes",
    "Undo a restore": "restore --undo --yes",
    "Key rotation": "key rotate",
}
AT_A_SITE = {
    "Make the site": "site create {url}",
    "Invite": "site invite north invitation",
    "Join": "site join invitation --store door/store.db",
    "Stations": "site stations",
}
ACCOUNTS = {
    "Add an operator": "operators add supervisor-1 --role supervisor",
    "Sign in and list operators": "operators",
}
ONLY_USUAL = {"embedded": {"Doctor"}, "site": {"Doctor", "Audit export", "Restore", "Undo a restore"}}
"""Each would take a quarter of a minute or more, for work that another row times at the large size."""


def lived_in(folder, scale):
    """A store with a year of checks at four doors."""
    subjects, entries = SUBJECTS * scale, ENTRIES * scale
    filled(folder, islice(cycle([extracted(seen(seed)) for seed in STRANGERS]), subjects))
    with opened(folder) as registry, registry._store.write() as tx:
        rows = list(tx.subjects.all().values())[:subjects]

        def check(number):
            (outcome, reason), whose = OUTCOMES[number % len(OUTCOMES)], rows[number * 7919 % subjects]
            when, where = tx.now - DAYS * clock.DAY * (1 - number / entries), f"door-{number % 4}"
            facts = when, "verify", outcome, whose.pseudonym, "guard-1", where, 9.0, 1e-9, reason
            return EntryFacts(0, *facts, next(tx.receipts)), "camera:0"

        chain.append(tx, [check(number) for number in range(entries - subjects)])
        for row in rows[30::LISTED]:
            tx.subjects.update(row.pseudonym, last_seen_at=tx.now - 2000 * clock.DAY)
    for name, first in ("suspend", 10), ("erase", 20):
        ids = (row.id for row in rows[first::LISTED])
        (folder / f"{name}.csv").write_text("\n".join(["subject", *ids]))
    return folder


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folders = {scale: lived_in(tmp_path_factory.mktemp("lived-in"), scale) for scale in SCALES}
    yield folders
    for folder in folders.values():
        shutil.rmtree(folder)


@contextmanager
def at_a_desk(original, folder, monkeypatch):
    shutil.copytree(original, folder)
    with monkeypatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("RETINAID_STORE", "store.db")
        patch.setenv("RETINAID_KEY_FILE", "key")
        patch.setenv("RETINAID_OPERATOR", "supervisor-1")
        patch.setenv("RETINAID_NEW_PIN", "4711")
        for name in "BACKUP", "INVITE", "NEW", "OPERATOR":
            patch.setenv(f"RETINAID_{name}_PASSPHRASE", PASSPHRASE)
        yield folder
    shutil.rmtree(folder)


def timed(command, door=None):
    """The command's seconds, without Python's start, and those of the door's slowest search meanwhile."""
    waits, is_done = [0], threading.Event()

    def search():
        with suppress(StoreError):  # Its wait has been long enough to show.
            door.checks.identify(probe)

    def keep_searching():
        while not is_done.wait(0.02 if len(waits) == 1 else 0.25):
            waits.append(seconds(search))

    if door:
        probe = seen(0, 1)
        search()
        (searching := threading.Thread(target=keep_searching)).start()
    started = time.perf_counter()
    code = run(command.split())
    taken = time.perf_counter() - started
    is_done.set()
    if door:
        searching.join()
        waits.append(seconds(search))
    assert code == 0, command
    return taken, max(waits)


@pytest.mark.parametrize("where", ["embedded", "site"])
def test_commands(themed, originals, tmp_path, monkeypatch, capsys, figure, where):  # noqa: F811
    def times_at(scale, server):
        with at_a_desk(originals[scale], tmp_path / str(scale), monkeypatch) as folder:
            for name, command in AT_A_SITE.items() if server else ():
                url = "{url}" in command and server.empty_database(f"roster{scale}")
                yield name, timed(command.format(url=url))
            started, door = time.perf_counter(), folder / "door" if server else folder
            with Registry.open(door / "store.db") as registry:
                registry.prepare()
                yield "A station's start", (time.perf_counter() - started, 0)
                yield "A station's sync", (seconds(lambda: (registry.site.sync(), registry.revision())), 0)
                for name, command in (EVERYWHERE | ACCOUNTS).items():
                    if scale > 1 and name in ONLY_USUAL[where]:
                        continue
                    daily = next(folder.glob("daily/*-backup"), None)
                    yield name, timed(command.format(daily=daily and daily.relative_to(folder)), registry)
                    capsys.readouterr()

    with closing(Postgres()) if where == "site" else nullcontext() as server:
        usual, large = (dict(times_at(scale, server)) for scale in SCALES)
    for name, (taken, wait) in usual.items():
        figure(f"{name}, {where}", 1000 * taken, "ms")
        if name in large:
            limit, (taken, wait) = math.ceil(1000 * MOST_GROWTH * taken), large[name]
            figure("  at ten times the size", 1000 * taken, "ms", at_most=limit)
        if wait:
            figure("  a door's slowest search meanwhile", wait, "s", at_most=LONGEST_WAIT)


@pytest.mark.parametrize(("where", "scale"), [("embedded", 1), ("embedded", 10), ("site", 1)])
def test_screens(qtbot, themed, originals, tmp_path, figure, where, scale):  # noqa: F811
    def step(name, action, is_done=lambda: True):
        with longest_stall(figure, f"{name}, {size}"):
            began = time.perf_counter()
            action()
            idle(60, is_done)
            assert is_done()
            taken = time.perf_counter() - began
        figure("  until it is done", 1000 * taken, "ms")

    def filtering(name, action):
        before = records().total
        step(name, action, lambda: records().total != before)

    def is_restyled():
        return len({each.styleSheet() for each in operator.window.screens.values()}) == 1

    def records():
        return operator.screen.table.records

    size = f"{SUBJECTS * scale:,} subjects, {where}"
    has_loaded = {
        "Subjects": lambda: records().total,
        "History": lambda: records().total,
        "Summary": lambda: operator.screen.summary,
    }
    folder = shutil.copytree(originals[scale], tmp_path / "store")
    if where == "site":
        with opened(folder) as registry:
            registry.site.create(shared_server().empty_database("screens"))
    with opened(folder) as registry, window_on(qtbot, registry) as operator:
        for name in SCREENS:
            step(f"opening {name}", lambda name=name: operator.go(name), has_loaded.get(name, lambda: True))
        for each in theme.Theme.DARK, theme.Theme.LIGHT:
            step(f"the {each} theme", lambda each=each: theme.apply_theme(each), is_restyled)
        operator.go("History")
        filtering("History by outcome", lambda: operator.pick("Outcome", "let_in"))
        filtering("History by name", lambda: operator.type("Search", "number 1"))
        filtering("History by receipt", lambda: operator.type("Search", "0" * 20))
    shutil.rmtree(folder)


@pytest.mark.parametrize("scale", SCALES)
def test_folders(qtbot, themed, photograph, tmp_path, capsys, figure, scale):  # noqa: F811
    count = PHOTOGRAPHS * scale
    for number in range(count):
        (visit := tmp_path / "archive" / f"subject-{number // 2}" / f"visit-{number % 2}").mkdir(parents=True)
        shutil.copy(photograph(1 + number % 2), visit)
    with opened(tmp_path) as registry, window_on(qtbot, registry) as operator:
        screen = operator.go("Inspect")

        def show(action):
            before = screen.photo_area.held
            action()
            idle(30, lambda: screen.photo_area.held is not before)

        with longest_stall(figure, f"stepping through {count} in Inspect"):
            show(lambda: operator.drop(tmp_path / "archive"))
            steps = [seconds(lambda n=n: show(lambda: screen.stepper.stepped.emit(n))) for n in range(1, 10)]
        figure("  a step", 1000 * sum(steps) / len(steps), "ms")
    started = time.perf_counter()
    assert run(["trace", str(tmp_path / "archive"), "--out", str(tmp_path / "traces")]) == 0
    figure(f"Trace of {count} in nested folders, each", 1000 * (time.perf_counter() - started) / count, "ms")


@pytest.mark.parametrize("scale", SCALES)
def test_rebuild(tmp_path, figure, scale):
    count = PHOTOGRAPHS * scale
    with opened(filled(tmp_path, [extracted(seen(20))] * count, encode_image(seen(20)))) as registry:
        with registry._store.write() as tx:
            tx.db.run("UPDATE templates SET engine = 'older' WHERE capture <= :count", count=count)
        assert registry.maintenance.stale_captures() == count
        figure(f"Rebuild of {count}, each", 1000 * seconds(registry.maintenance.rebuild) / count, "ms")
