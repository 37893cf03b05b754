"""Large galleries for the benchmarks. Their filler is the synthetic crowd: bent copies of real templates."""

import shutil

import pytest

import engine
from engine.batch import in_order
from engine.lab.crowd import Crowd
from engine.lab.evaluation.labels import read_labels
from engine.lab.evaluation.scoring import extract_samples
from engine.lab.experiments.recall import Trial
from engine.lab.synthetic import SyntheticEye
from engine.search import search_entry
from enrollment_db import Registry
from enrollment_db.audit.chain import record
from enrollment_db.store import Store
from enrollment_db.store.captures import CaptureRow, Extracted
from enrollment_db.store.embedded.file import StoreFile
from enrollment_db.store.embedded.keys import Keychain

EYES = 100_000
ENROLLED, STRANGERS = range(20), range(20, 40)
CONSENT = "Synthetic eye"


def quietly(items, description, total):
    return iter(items)


def seen(seed, capture=0):
    return engine.extract(engine.Photograph.from_pixels(SyntheticEye(seed).photograph(capture)))


def opened(folder):
    return Registry.open(folder / "store.db", key_file=folder / "key")


def filled(folder, fillers, image=b"token"):
    """With one audit entry for each filler, and the synthetic eyes of ENROLLED."""
    store = Store(StoreFile(folder / "store.db", Keychain(folder / "key"), create=True))
    with store.write() as tx:
        for number, filler in enumerate(fillers):
            pseudonym = tx.subjects.add(f"filler-{number:06}", f"Filler number {number}")
            tx.subjects.add_consent(pseudonym, CONSENT, "benchmark")
            row = CaptureRow(tx.new_capture_id(), pseudonym, pseudonym, 1, 1, "left", 90, tx.now)
            tx.captures.add(row, image, filler)
            record(tx, "enroll", pseudonym, detail="left eye, quality 90")
    store.close()
    with opened(folder) as registry:
        for seed in ENROLLED:
            assert registry.enrollment.enroll(f"synthetic-{seed}", [seen(seed)], consent=CONSENT)[0].enrolled
    return folder


@pytest.fixture(scope="session")
def trial(real_data):
    tables = sorted(real_data.glob("identity/*/labels.csv"))
    return Trial.of(
        {
            each.parent.name: extract_samples(read_labels(each, pytest.fail), quietly, pytest.fail)
            for each in tables
        }
    )


@pytest.fixture(scope="session")
def donors(trial):
    return Crowd(trial.never_probed)


@pytest.fixture(scope="session")
def crowd(donors):
    """What a store keeps of each of EYES synthetic eyes."""

    def extracted(number):
        template = donors[number]
        return Extracted(engine.engine_version(), template.to_bytes(), search_entry(template))

    return list(in_order(extracted, range(EYES)))


@pytest.fixture(scope="session")
def large_original(tmp_path_factory, crowd):
    folder = filled(tmp_path_factory.mktemp("large"), crowd)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def large(large_original, tmp_path):
    """The folder of a store of EYES, to change at will."""
    folder = shutil.copytree(large_original, tmp_path / "large")
    yield folder
    shutil.rmtree(folder)
