from contextlib import ExitStack, closing, contextmanager

import pytest

from enrollment_db import Registry
from enrollment_db.store.embedded import cipher
from enrollment_db.store.embedded.file import unlock
from enrollment_db.store.embedded.keys import Keychain
from enrollment_db.support import clock, passphrases
from tests.enrollment_db.eyes import CONSENT, ONE, ONE_LEFT, PASSPHRASE, TWO, TWO_LEFT, seen


@pytest.fixture(autouse=True)
def _quick_passphrases(monkeypatch):
    monkeypatch.setattr(passphrases, "SCRYPT_COST", 16)
    monkeypatch.setattr(passphrases, "ARGON2_KILOBYTES", 16)


@pytest.fixture
def open_registry(tmp_path):
    """Each call is like another process. Another `station` has its own store and key."""
    with ExitStack() as stack:

        def open_one(station="station", **options):
            folder = tmp_path / station
            return stack.enter_context(Registry.open(folder / "store.db", key_file=folder / "key", **options))

        yield open_one


@pytest.fixture
def empty(open_registry):
    return open_registry()


@pytest.fixture
def tamper(empty):
    """tamper(statement) changes the roster's database as its owner could."""

    def run(statement):
        with sql(empty.path) as db:
            db.execute(statement)

    return run


@pytest.fixture
def registry(empty):
    """Two subjects, each with one capture of the left eye."""
    for subject, eye in ((ONE, ONE_LEFT), (TWO, TWO_LEFT)):
        [result] = empty.enrollment.enroll(subject, [seen(eye)], consent=CONSENT, name=f"Name of {subject}")
        assert result.enrolled, result.message
    return empty


@pytest.fixture
def backup(registry, tmp_path):
    registry.backups.create(tmp_path / "backup", PASSPHRASE)
    return tmp_path / "backup"


@pytest.fixture
def wait(monkeypatch):
    """wait(seconds) moves the store's clock, which otherwise stands still."""
    time = [clock.now()]
    monkeypatch.setattr(clock, "now", lambda: time[0])

    def advance(seconds):
        time[0] += seconds

    return advance


def key_of(path):
    db, key = unlock(path, Keychain(path.with_name("key")))
    db.close()
    return key


@contextmanager
def sql(path):
    """The store as someone with its key sees it."""
    with closing(cipher.connect(path, key_of(path))) as db:
        yield db


def decrypted(path):
    """Every page of the file in the clear, the free ones too."""
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

    data, secret, trailer = path.read_bytes(), key_of(path).secret, 16 + 64
    clear = b""
    for start in range(0, len(data), cipher.PAGE_BYTES):
        page = data[start or 16 : start + cipher.PAGE_BYTES]
        decryptor = Cipher(algorithms.AES(secret), modes.CBC(page[-trailer:][:16])).decryptor()
        clear += decryptor.update(page[:-trailer])
    return clear


def enroll(registry, subject, *analyses, **options):
    return registry.enrollment.enroll(subject, analyses, consent=CONSENT, **options)


def statuses(registry):
    return {subject.id: subject.status for subject in registry.subjects.search()}


def receipts(registry):
    return {entry.receipt for entry in registry.audit.each()}


def recover(backup, folder, passphrase=PASSPHRASE, **options):
    return Registry.recover(backup, passphrase, folder / "store.db", **{"key_file": folder / "key"} | options)


def flip(path, offset):
    data = bytearray(path.read_bytes())
    data[offset] ^= 1
    path.write_bytes(data)
