import pytest

from enrollment_db import Registry
from enrollment_db.support import passphrases
from tests.enrollment_db.eyes import (
    CONSENT,
    ONE,
    ONE_LEFT,
    TWO,
    TWO_LEFT,
    saved,
    seen,
)
from tests.enrollment_db.postgres import shared_server


@pytest.fixture(autouse=True)
def store(_own_folders, tmp_path, monkeypatch):
    monkeypatch.setenv("RETINAID_STORE", str(tmp_path / "store.db"))
    monkeypatch.setenv("RETINAID_KEY_FILE", str(tmp_path / "key"))
    return tmp_path / "store.db"


@pytest.fixture
def enrolled(store, monkeypatch):
    monkeypatch.setattr(passphrases, "SCRYPT_COST", 16)
    monkeypatch.setattr(passphrases, "ARGON2_KILOBYTES", 16)
    with Registry.open() as registry:
        for subject, eye in ((ONE, ONE_LEFT), (TWO, TWO_LEFT)):
            registry.enrollment.enroll(subject, [seen(eye)], consent=CONSENT)


@pytest.fixture
def image(tmp_path):
    return lambda eye, capture=0: saved(tmp_path, eye, capture)


@pytest.fixture
def postgres():
    return shared_server()
