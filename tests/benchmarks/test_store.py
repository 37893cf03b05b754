"""The store at 100,000 eyes and 100,000 audit entries, through the Registry and the commands.

A few synthetic eyes are enrolled and looked for. The others are filler: the templates of 100 more synthetic
eyes over and over, each with a random projection and a token image. So these figures say nothing of recall.
"""

import time
from dataclasses import replace
from itertools import cycle

import cv2
import numpy as np
import pytest

import engine
from engine.lab.synthetic import SyntheticEye
from engine.search import PROJECTION_SIZE
from engine.search.projection import as_projections
from enrollment_db import AuditFilter, Registry, Status
from enrollment_db.audit.chain import record
from enrollment_db.gallery.extraction import encode_image, extracted
from enrollment_db.store import Store
from enrollment_db.store.captures import CaptureRow
from enrollment_db.store.embedded.file import StoreFile
from enrollment_db.store.embedded.keys import Keychain
from tests.benchmarks.timing import RETINAID, baseline, median_ms, run_process

EYES = 100_000
EYES_WITH_IMAGES = 2_000
ENROLLED, STRANGERS, FILLERS = range(20), range(20, 40), range(100, 200)
CONSENT, PASSPHRASE = "Synthetic eye", "benchmark passphrase"


def seen(seed, capture=0):
    return engine.extract(engine.Photograph.from_pixels(SyntheticEye(seed).photograph(capture)))


def opened(folder):
    return Registry.open(folder / "store.db", key_file=folder / "key")


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def filled(folder, fillers, count, *, images):
    """With one audit entry for each eye."""
    made = cycle([(extracted(each), encode_image(each) if images else b"token") for each in fillers])
    projections = as_projections(
        np.random.default_rng(0).standard_normal((count, PROJECTION_SIZE), np.float32)
    )
    store = Store(StoreFile(folder / "store.db", Keychain(folder / "key"), create=True))
    with store.write() as tx:
        for number, (projection, (filler, image)) in enumerate(zip(projections, made, strict=False)):
            pseudonym = tx.subjects.add(f"filler-{number:06}", f"Filler number {number}")
            tx.subjects.add_consent(pseudonym, CONSENT, "benchmark")
            row = CaptureRow(tx.new_capture_id(), pseudonym, pseudonym, 1, 1, "left", 90, tx.now)
            tx.captures.add(row, image, replace(filler, projection=projection.tobytes()))
            record(tx, "enroll", pseudonym, detail="left eye, quality 90")
    store.close()
    with opened(folder) as registry:
        for seed in ENROLLED:
            assert registry.enrollment.enroll(f"synthetic-{seed}", [seen(seed)], consent=CONSENT)[0].enrolled
    return folder


@pytest.fixture(scope="module")
def fillers():
    return [seen(seed) for seed in FILLERS]


@pytest.fixture(scope="module")
def large(tmp_path_factory, fillers):
    folder = filled(tmp_path_factory.mktemp("large"), fillers, EYES, images=False)
    yield folder
    (folder / "store.db").unlink()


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
    figure("1:N at 100,000, with its audit entry", median_ms(registry.checks.identify, probes.values()), "ms")
    figure(
        "1:N at 100,000, finding nobody",
        median_ms(registry.checks.identify, strangers[:5]),
        "ms",
        at_most=1000,
    )
    enrollments = (
        seconds(lambda n=n, eye=eye: registry.enrollment.enroll(f"new-{n}", [eye], consent=CONSENT))
        for n, eye in enumerate(strangers[5:10])
    )
    figure("Enrolling one more at 100,000", 1000 * np.median(list(enrollments)), "ms")


def test_search_against_orb(registry, real_data, figure):
    orb = baseline(real_data / "identity" / "ridb" / "labels.csv", "orb", "--impostors", 200)["impostor_ms"]
    search = median_ms(registry.checks.identify, [seen(seed, 2) for seed in ENROLLED])
    figure("1:N at 100,000, with its audit entry", search / orb, "ORB comparisons", at_most=5)


def test_whole_processes(large, fillers, tmp_path, figure):
    small, probe = filled(tmp_path, fillers, 0, images=False), tmp_path / "probe.jpg"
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


def test_upkeep(fillers, tmp_path, figure):
    with opened(filled(tmp_path, fillers, EYES_WITH_IMAGES, images=True)) as registry:
        figure("Store size for each capture", registry.path.stat().st_size / EYES_WITH_IMAGES / 1000, "KB")
        actions = {
            "Backup, verified": lambda: registry.backups.create(tmp_path / "backup", PASSPHRASE),
            "Restore": lambda: registry.backups.restore(tmp_path / "backup", PASSPHRASE),
            "Key rotation": registry.maintenance.rotate_key,
            "Check of every page": registry.maintenance.check,
        }
        for name, action in actions.items():
            figure(f"{name}, 2,000 captures with images", seconds(action), "s")
