import os
import re
import shutil
from contextlib import suppress

import keyring
import keyring.backend
import platformdirs
import pytest

from enrollment_db import (
    KeyPassphraseRequired,
    Registry,
    StoreDamaged,
    StoreError,
    StoreKeyError,
    WrongPassphrase,
)
from enrollment_db.store.embedded import cipher
from tests.enrollment_db.conftest import key_of, sql
from tests.enrollment_db.eyes import (
    CONSENT,
    ONE,
    ONE_LEFT,
    PASSPHRASE,
    seen,
)


@pytest.fixture
def back_end():
    return "embedded"


class MemoryKeyring(keyring.backend.KeyringBackend):
    priority = 0

    def __init__(self):
        super().__init__()
        self.secrets, self.steps_left = {}, float("inf")

    def get_password(self, service, username):
        return self.secrets.get((service, username))

    def set_password(self, service, username, password):
        self._step()
        self.secrets[service, username] = password

    def delete_password(self, service, username):
        self._step()
        del self.secrets[service, username]

    def _step(self):
        self.steps_left -= 1
        if self.steps_left < 0:
            raise OSError("The keyring has been locked")


@pytest.fixture
def system_keyring():
    before, memory = keyring.get_keyring(), MemoryKeyring()
    keyring.set_keyring(memory)
    yield memory
    keyring.set_keyring(before)


def keys_in(values):
    return re.findall("[0-9a-f]{64}", " ".join(values))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_nothing_is_readable_in_the_store_its_journal_or_a_backup(registry, tmp_path):
    registry.backups.create(tmp_path / "backup", PASSPHRASE)
    with sql(registry.path) as db, cipher.transaction(db, write=True):
        db.execute("DELETE FROM subjects")
        journal = registry.path.with_name("store.db-journal")
        files = contents(tmp_path)
        if os.name == "posix":
            assert {path.stat().st_mode & 0o777 for path in files} == {0o600}
    assert len(files[journal]) > 10_000
    template = seen(ONE_LEFT).template.to_bytes()[100:120]
    for secret in (ONE.encode(), b"Name of", CONSENT.encode(), b"JFIF\0", b"SQLite format", template):
        assert not any(secret in data for data in files.values())


@pytest.mark.parametrize("key", [None, b"", b"not a key", b"[]", "another station's"])
def test_a_missing_or_wrong_key_is_an_error_that_changes_nothing(registry, open_registry, tmp_path, key):
    key_file = registry.path.with_name("key")
    key_file.unlink()
    if key is not None:
        key_file.write_bytes(
            key if isinstance(key, bytes) else open_registry("other").path.with_name("key").read_bytes()
        )
    before = contents(tmp_path)
    with pytest.raises(StoreKeyError, match="key"):
        open_registry()
    assert contents(tmp_path) == before


def test_the_key_goes_to_the_keyring_and_follows_a_moved_store(tmp_path, system_keyring):
    with Registry.open(tmp_path / "store.db") as registry:
        registry.settings.update(station="gate-2")
        registry.maintenance.rotate_key()
    assert len(keys_in(system_keyring.secrets.values())) == 1
    assert not (platformdirs.user_config_path("retinaid") / "keys.json").exists()
    with Registry.open(shutil.move(tmp_path / "store.db", tmp_path / "moved.db")) as registry:
        assert registry.settings.get().station == "gate-2"


def test_without_a_keyring_the_key_is_in_the_config_folder():
    with Registry.open() as registry:
        assert registry.path.parent == platformdirs.user_data_path("retinaid").resolve()
        assert registry.maintenance.key_location.startswith(str(platformdirs.user_config_path("retinaid")))


def test_rotation_retires_the_old_key_and_other_processes_follow(registry, open_registry):
    other, old = open_registry(), key_of(registry.path)
    other.subjects.count()
    registry.maintenance.rotate_key()
    assert old.secret.hex() not in registry.path.with_name("key").read_text()
    with pytest.raises(StoreKeyError):
        cipher.connect(registry.path, old)
    assert other.checks.verify(ONE, seen(ONE_LEFT, 1)).decision == "match"
    registry.maintenance.check()


def test_rotation_spares_another_store_that_shares_the_key_file(empty, tmp_path):
    def sibling():
        return Registry.open(tmp_path / "sibling.db", key_file=empty.path.with_name("key"))

    sibling().close()
    empty.maintenance.rotate_key()
    with sibling() as registry:
        assert registry.subjects.count() == 0


@pytest.mark.parametrize(("folder", "opened"), [("station", False), ("station", True), ("elsewhere", True)])
@pytest.mark.parametrize("first", [0, 1])
def test_a_store_and_its_copy_each_outlast_the_others_rotation(registry, tmp_path, folder, opened, first):
    registry.close()
    (tmp_path / folder).mkdir(exist_ok=True)
    files, key_file = (
        [registry.path, shutil.copy(registry.path, tmp_path / folder / "copy.db")],
        registry.path.with_name("key"),
    )
    old = key_of(registry.path).secret.hex()
    if opened:
        Registry.open(files[1], key_file=key_file).close()
    retired = []
    for file in (files[first], files[1 - first], files[first]):
        with Registry.open(file, key_file=key_file) as each:
            retired.append(each.maintenance.rotate_key())
            assert each.subjects.count() == 2
    assert retired[:2] == [False, True]
    assert old not in key_file.read_text()
    assert len(keys_in([key_file.read_text()])) == 2


@pytest.mark.parametrize("steps", range(6))
def test_a_keyring_that_fails_at_any_step_of_a_rotation_loses_no_key(tmp_path, system_keyring, steps):
    with Registry.open(tmp_path / "store.db") as registry, suppress(StoreKeyError):
        registry.settings.update(station="gate-2")
        system_keyring.steps_left = steps
        registry.maintenance.rotate_key()
    with Registry.open(tmp_path / "store.db") as registry:
        assert registry.settings.get().station == "gate-2"


def test_a_locked_keyring_is_an_error_and_never_a_plain_key_file(tmp_path, system_keyring):
    system_keyring.steps_left = 0
    with pytest.raises(StoreKeyError, match="Unlock"):
        Registry.open(tmp_path / "store.db")
    assert not (tmp_path / "store.db").exists()
    assert not (platformdirs.user_config_path("retinaid") / "keys.json").exists()


def test_a_protected_key_file_takes_its_passphrase(empty, open_registry):
    secret = key_of(empty.path).secret.hex()
    empty.maintenance.protect_key(PASSPHRASE)
    assert secret not in empty.path.with_name("key").read_text()
    with pytest.raises(KeyPassphraseRequired):
        open_registry()
    with pytest.raises(WrongPassphrase):
        open_registry(key_passphrase="wrong horse")
    opened = open_registry(key_passphrase=PASSPHRASE)
    opened.maintenance.rotate_key()
    opened.maintenance.protect_key(None)
    assert open_registry().audit.verify() == 3


def test_a_newer_format_is_refused_untouched_even_by_a_running_process(registry, open_registry):
    with sql(registry.path) as db:
        db.execute("PRAGMA user_version = 99")
    before = registry.path.read_bytes()
    for use in (open_registry, lambda: registry.subjects.suspend(ONE)):
        with pytest.raises(StoreError, match="newer"):
            use()
    assert registry.path.read_bytes() == before


@pytest.mark.parametrize("kept", [0, 100, 3 * cipher.PAGE_BYTES, -cipher.PAGE_BYTES])
def test_a_truncated_store_is_reported_and_not_replaced(registry, open_registry, kept):
    registry.close()
    remains = registry.path.read_bytes()[:kept]
    registry.path.write_bytes(remains)
    with pytest.raises(StoreDamaged):
        open_registry()
    assert registry.path.read_bytes() == remains


def test_damage_to_any_page_is_reported_and_never_misread(registry, open_registry):
    expected = (
        registry.subjects.search(),
        registry.subjects.template(1).to_bytes(),
        registry.audit.entries(),
    )
    registry.close()
    whole = registry.path.read_bytes()
    for start in range(0, len(whole), cipher.PAGE_BYTES):
        damaged = bytearray(whole)
        damaged[start + 1000] ^= 1
        registry.path.write_bytes(damaged)
        with pytest.raises(StoreError, match="damaged"), open_registry() as opened:
            read = (opened.subjects.search(), opened.subjects.template(1).to_bytes(), opened.audit.entries())
            assert read == expected
            opened.maintenance.check()
