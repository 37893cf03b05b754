"""Durability trials, each in a process of its own. The tests run short ones. In full:

python -m tests.enrollment_db.trials kills EMPTY_FOLDER 200
python -m tests.enrollment_db.trials crowd EMPTY_FOLDER 300
python -m tests.enrollment_db.trials full-disk EMPTY_FOLDER_ON_A_SMALL_DISK 200
"""

import json
import multiprocessing
import random
import shutil
import sys
import time
from collections import Counter
from pathlib import Path

from enrollment_db import AuditFilter, Registry, StoreDamaged, StoreError, StoreKeyError
from enrollment_db.support import passphrases
from tests.enrollment_db.eyes import (
    CONSENT,
    ONE,
    ONE_LEFT,
    ONE_RIGHT,
    PASSPHRASE,
    STRANGER_LEFT,
    TWO,
    TWO_LEFT,
    seen,
)

PROCESSES = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
SMALL_DISK_BYTES = 64 << 20


def opened(folder):
    return Registry.open(folder / "store.db", key_file=folder / "key")


def enroll(registry, subject, *captures):
    return registry.enrollment.enroll(subject, [seen(*capture) for capture in captures], consent=CONSENT)


ROUND = [
    lambda registry: enroll(registry, ONE, (ONE_LEFT, 0), (ONE_LEFT, 2), (ONE_RIGHT, 0)),
    lambda registry: registry.checks.verify(ONE, seen(STRANGER_LEFT, 0)),
    lambda registry: registry.checks.verify(ONE, seen(ONE_LEFT, 1)),
    lambda registry: registry.backups.create(registry.path.with_name("backup"), PASSPHRASE),
    lambda registry: enroll(registry, TWO, (TWO_LEFT, 0), (TWO_LEFT, 1)),
    lambda registry: registry.maintenance.rotate_key(),
    lambda registry: registry.subjects.suspend(ONE),
    lambda registry: registry.backups.restore(registry.path.with_name("backup"), PASSPHRASE),
    lambda registry: registry.backups.undo(),
    lambda registry: registry.subjects.erase(TWO),
    lambda registry: registry.subjects.erase(ONE),
]
"""It ends as it began, with an empty store."""


def state(folder):
    """Raises unless the file, every capture and the audit trail are whole."""
    with opened(folder) as registry:
        registry.maintenance.check()
        subjects = registry.subjects.search()
        assert len(subjects) == registry.subjects.count()
        for capture in (capture for each in subjects for capture in registry.subjects.captures(each.id)):
            assert registry.subjects.photograph(capture.id) and registry.subjects.template(capture.id)
        return [
            (each.id, each.captures, each.status, each.failures) for each in subjects
        ], registry.audit.verify()


def rehearse(folder):
    """The subjects before each step, and how long a round takes."""
    before, seconds = [], 0
    for step in ROUND * 2:
        before.append(state(folder)[0])
        with opened(folder) as registry:
            started = time.monotonic()
            step(registry)
            seconds = seconds * (step is not ROUND[0]) + time.monotonic() - started
    return before[: len(ROUND)], seconds


def prepare():
    """So that kills fall on the disk's work. A forked process has it all already."""
    passphrases.SCRYPT_COST = passphrases.ARGON2_KILOBYTES = 16
    for capture in (ONE_LEFT, 0), (ONE_LEFT, 1), (ONE_LEFT, 2), (ONE_RIGHT, 0), (TWO_LEFT, 0), (TWO_LEFT, 1):
        seen(*capture)


def work(folder, step, acknowledge):
    prepare()
    acknowledge.send("ready")
    with opened(folder) as registry:
        while True:
            ROUND[step](registry)
            step = (step + 1) % len(ROUND)
            acknowledge.send((step, registry.audit.count()))


def kills(folder, count):
    """After each kill, the store holds every acknowledged step, and all or nothing of the next."""
    before, seconds = rehearse(folder)
    step, entries, tally, chance = 0, 0, Counter(), random.Random(1)
    for kill in range(count):
        acknowledged, acknowledge = PROCESSES.Pipe(duplex=False)
        worker = PROCESSES.Process(target=work, args=(folder, step, acknowledge))
        worker.start()
        assert acknowledged.poll(300) and acknowledged.recv() == "ready"
        if kill % 2:  # However busy the machine is, some workers finish a step.
            assert acknowledged.poll(300)
        time.sleep(chance.uniform(0, seconds))
        assert worker.is_alive()
        worker.kill()
        worker.join()
        while acknowledged.poll():
            step, entries = acknowledged.recv()
            tally["acknowledged"] += 1
        tally["kills"] += 1
        tally["kills inside a write"] += (folder / "store.db-journal").exists()
        subjects, found_entries = state(folder)
        assert found_entries >= entries
        if subjects != before[step]:
            step = (step + 1) % len(ROUND)
            assert subjects == before[step]
    assert len(list(folder.glob("*.partial"))) <= 2, "at most the last drafts of the backup and the key"
    return tally


def full_disk(folder, count):
    """With little or no room, each step does all of its work or says that it cannot and does none."""
    assert shutil.disk_usage(folder).total <= SMALL_DISK_BYTES, (
        "this trial fills the disk: give it a small one"
    )
    before, _ = rehearse(folder)
    step, tally, chance, ballast = 0, Counter(), random.Random(1), folder / "ballast"
    for _ in range(count):
        room = chance.choice([0, chance.randrange(100_000), chance.randrange(1_000_000)])
        ballast.write_bytes(bytes(max(0, shutil.disk_usage(folder).free - room)))
        try:
            with opened(folder) as registry:
                ROUND[step](registry)
            step = (step + 1) % len(ROUND)
            tally["done"] += 1
        except StoreError as error:
            assert not isinstance(error, StoreDamaged | StoreKeyError), error
            tally[str(error).replace(str(folder), "")] += 1
        ballast.unlink()
        assert state(folder)[0] == before[step]
    return tally


def jostle(folder, number, count, together, results):
    prepare()
    together.wait()
    with opened(folder) as registry:
        [enrollment] = enroll(registry, f"synthetic-{number}", (ONE_LEFT, number % 3))
        subject = enrollment.duplicate_of or enrollment.subject
        tally = Counter(["enrolled"] if enrollment.enrolled else [enrollment.reason])
        tally.update(str(registry.checks.verify(subject, seen(STRANGER_LEFT, 0)).decision) for _ in range(3))
        for turn in range(count):
            registry.checks.admit(subject, "Trial")
            if number == 0 and turn % 20 == 1:
                registry.maintenance.rotate_key()
            if number == 1 and turn % 20 == 1:
                registry.backups.create(folder / "backup", PASSPHRASE)
    results.put(tally)


def crowd(folder, count, size=6):
    """Processes race to make the store, enroll one eye, fail checks and write, while another reads."""
    rehearse(folder / "rehearsal")
    together, results = PROCESSES.Barrier(size), PROCESSES.SimpleQueue()
    workers = [
        PROCESSES.Process(target=jostle, args=(folder, n, count, together, results)) for n in range(size)
    ]
    for worker in workers:
        worker.start()
    with opened(folder) as window:
        while any(worker.is_alive() for worker in workers):
            window.prepare()
            assert len(window.subjects.search()) <= 1
            time.sleep(0.02)
        assert [worker.exitcode for worker in workers] == [0] * size
        tally = sum((results.get() for _ in workers), Counter())
        tally["admissions"] = window.audit.count(AuditFilter(action="admit"))
    expected = {"enrolled": 1, "duplicate": size - 1, "no_match": 5, "denied": 3 * size - 5}
    assert tally == expected | {"admissions": size * count}, tally
    assert len(state(folder)[0]) == 1
    return tally


if __name__ == "__main__":
    prepare()
    trial = {"kills": kills, "full-disk": full_disk, "crowd": crowd}[sys.argv[1]]
    print(json.dumps(trial(Path(sys.argv[2]), int(sys.argv[3]))))
