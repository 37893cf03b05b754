import functools
import shutil
from contextlib import ExitStack, closing, contextmanager

import pytest

import engine
from enrollment_db import Registry
from enrollment_db.store.embedded import cipher
from enrollment_db.store.embedded.file import unlock
from enrollment_db.store.embedded.keys import Keychain
from enrollment_db.store.postgres import server
from enrollment_db.store.schema import TABLES
from enrollment_db.store.transaction import ENGINE
from enrollment_db.support import clock, passphrases
from tests.enrollment_db.eyes import CONSENT, ONE, ONE_LEFT, PASSPHRASE, TWO, TWO_LEFT, seen
from tests.enrollment_db.postgres import shared_server

DATABASE = "roster"
EMPTYING = "".join(
    f"DELETE FROM {table};" for table in reversed(TABLES) if table not in ("properties", "chain")
)
EMPTYING += """UPDATE chain SET number = 0, mark = '';
    DELETE FROM properties WHERE name !~ '^(server|began|generation)';
    DELETE FROM stations WHERE name ~ '^(door|desk)-'"""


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
def postgres():
    return shared_server()


@pytest.fixture(params=["embedded", "site"])
def back_end(request):
    return request.param


def on(back_end):
    """Marks a test that is about one back end."""
    return pytest.mark.parametrize("back_end", [back_end])


@functools.cache
def first_desk(folder):
    """The files of a new site's desk. Emptying that site for each test is quicker than making another."""
    with Registry.open(folder / "store.db", key_file=folder / "key") as registry:
        registry.site.create(shared_server().empty_database(DATABASE))
    return folder


@pytest.fixture
def fresh(open_registry, back_end, tmp_path, tmp_path_factory):
    """fresh(station) is an empty store, or the only desk of the one site, emptied."""

    def make(station="station"):
        if back_end == "site":
            shutil.copytree(first_desk(tmp_path_factory.getbasetemp() / "first-desk"), tmp_path / station)
            version = (
                f"""UPDATE properties SET value = '"{engine.engine_version()}"' WHERE name = '{ENGINE}'"""
            )
            shared_server().execute(f"{EMPTYING}; {version}", DATABASE)
        return open_registry(station)

    return make


@pytest.fixture
def empty(fresh):
    return fresh()


@pytest.fixture
def tamper(empty, back_end):
    """tamper(statement) changes the roster's database as its owner could."""

    def run(statement):
        if back_end == "site":
            return shared_server().execute(statement, DATABASE)
        with sql(empty.path) as db:
            return db.execute(statement)

    return run


@pytest.fixture
def held(empty, back_end):
    """held() is all that the store's files or the site's database show to someone with the station's key."""
    return lambda: decrypted(empty.path) + (shared_server().dump(DATABASE) if back_end == "site" else b"")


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
    monkeypatch.setattr(server, "server_time", lambda _: time[0])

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
