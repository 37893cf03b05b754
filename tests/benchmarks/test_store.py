"""The store at 100,000 eyes and 100,000 audit entries, through the Registry and the commands."""

import time

import cv2
import numpy as np
import pytest

from engine.lab.synthetic import SyntheticEye
from enrollment_db import AuditFilter, Status
from enrollment_db.gallery.extraction import encode_image
from tests.benchmarks.galleries import CONSENT, ENROLLED, EYES, STRANGERS, filled, opened, seen
from tests.benchmarks.timing import RETINAID, median_ms, run_process

PASSPHRASE = "benchmark passphrase"


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


@pytest.fixture
def registry(large):
    with opened(large) as registry:
        yield registry


def test_checks(registry, figure):
    figure("Window ready to search at 100,000", seconds(registry.prepare), "s", at_most=1)
    probes = {f"synthetic-{seed}": seen(seed, 1) for seed in ENROLLED}
    strangers = [seen(seed) for seed in STRANGERS]
    figure(
        "1:1 at 100,000, with its audit entry",
        median_ms(lambda claim: registry.checks.verify(*claim), probes.items()),
        "ms",
    )
    enrollments = (
        seconds(lambda n=n, eye=eye: registry.enrollment.enroll(f"new-{n}", [eye], consent=CONSENT))
        for n, eye in enumerate(strangers[5:10])
    )
    figure("Enrolling one more at 100,000", 1000 * np.median(list(enrollments)), "ms")


def test_whole_processes(large, tmp_path, figure):
    small, probe = filled(tmp_path, []), tmp_path / "probe.jpg"
    cv2.imwrite(str(probe), SyntheticEye(0).photograph(3))

    def fastest(folder, *command):
        where = {"RETINAID_STORE": folder / "store.db", "RETINAID_KEY_FILE": folder / "key"}
        return min(
            (run_process(*RETINAID, *command, probe, **where) for _ in range(3)), key=lambda run: run.seconds
        )

    verify, identify = (
        [fastest(folder, *command) for folder in (small, large)]
        for command in (("verify", "synthetic-0"), ("identify",))
    )
    figure("retinaid verify: 100,000 eyes against 20", verify[1].seconds / verify[0].seconds, "×")
    figure(
        "retinaid identify: 100,000 eyes beyond 20", identify[1].seconds - identify[0].seconds, "s", at_most=1
    )
    figure("retinaid identify at 100,000: memory", identify[1].peak_mb, "MB", at_most=1000)


def test_lists(registry, tmp_path, figure):
    subjects, audit = registry.subjects, registry.audit
    actions = {
        "Subjects: first page": subjects.search,
        "Subjects: last page": lambda: subjects.search(offset=EYES - 200),
        "Subjects: search and count": lambda: (subjects.search("number 9999"), subjects.count("number 9999")),
        "Subjects: count the expired": lambda: subjects.count(status=Status.EXPIRED),
        "Subjects: all": lambda: subjects.search(limit=-1),
        "Audit: first page and count": lambda: (audit.entries(), audit.count()),
        "Audit: one subject": lambda: audit.entries(AuditFilter(subject="filler-000007")),
        "Audit: one outcome": lambda: audit.entries(AuditFilter(outcome="denied")),
        "Audit: verify": audit.verify,
        "Audit: export": lambda: audit.export(tmp_path / "audit.csv"),
        "Erase a subject": lambda: subjects.erase("filler-000007"),
    }
    for name, action in actions.items():
        figure(f"{name}, at 100,000", 1000 * seconds(action), "ms")


@pytest.mark.parametrize("count", [2_000, 20_000])
def test_maintenance(crowd, tmp_path, figure, count):
    with opened(filled(tmp_path, crowd[:count], encode_image(seen(0)))) as registry:
        figure("Store size for each capture", registry.path.stat().st_size / count / 1000, "KB")
        actions = {
            "Backup, verified": lambda: registry.backups.create(tmp_path / "backup", PASSPHRASE),
            "Restore": lambda: registry.backups.restore(tmp_path / "backup", PASSPHRASE),
            "Key rotation": registry.maintenance.rotate_key,
            "Check of every page": registry.maintenance.check,
        }
        for name, action in actions.items():
            figure(f"{name}, {count:,} captures with images", seconds(action), "s")
