"""The store's files, where the systems differ."""

import sys
import threading
import uuid
from types import SimpleNamespace

import pytest

from enrollment_db import BackupError, Registry, StoreError
from enrollment_db.store.embedded import copies
from enrollment_db.support import files
from tests.enrollment_db.conftest import enroll, on, recover
from tests.enrollment_db.eyes import ONE, PASSPHRASE, STRANGER_LEFT, seen


@on("embedded")
def test_backups_a_store_and_its_key_work_in_any_folder(registry, awkward_folder):
    registry.backups.create(awkward_folder / "backup", PASSPHRASE)
    registry.backups.schedule(awkward_folder / "daily", PASSPHRASE)
    registry.backups.run_daily()
    enroll(registry, "synthetic-03", seen(STRANGER_LEFT))
    recover(registry.backups.run_daily(), awkward_folder)
    with Registry.open(awkward_folder / "store.db", key_file=awkward_folder / "key") as moved:
        assert moved.subjects.count() == 3
        moved.maintenance.rotate_key()
        moved.backups.restore(awkward_folder / "backup", PASSPHRASE)
        assert moved.subjects.count() == 2
        assert moved.subjects.get(ONE).captures == 1


def test_a_file_that_ends_in_ctrl_z_keeps_it(tmp_path):
    with files.private_file(tmp_path / "backup") as draft:
        draft.write_bytes(b"\r\n\x1a")
    assert (tmp_path / "backup").read_bytes() == b"\r\n\x1a"


@on("embedded")
def test_a_backup_that_lost_its_final_ctrl_z_restores_and_no_other_cut_one(backup, tmp_path, monkeypatch):
    data = backup.read_bytes()
    backup.write_bytes(data[:-1])
    monkeypatch.setattr(copies, "CTRL_Z", bytes([data[-1] ^ 1]))
    with pytest.raises((BackupError, StoreError), match="damaged"):
        recover(backup, tmp_path / "elsewhere")
    monkeypatch.setattr(copies, "CTRL_Z", data[-1:])  # Only one backup in 256 ends in the real one.
    assert len(recover(backup, tmp_path / "elsewhere").changes.added) == 2
    assert backup.read_bytes() == data[:-1]


def test_a_file_that_is_being_read_for_a_moment_is_still_replaced(tmp_path):
    (tmp_path / "key").write_text("old")
    reader = (tmp_path / "key").open()
    with files.private_file(tmp_path / "key") as draft:
        draft.write_text("new")
        threading.Timer(0.2, reader.close).start()
    assert (tmp_path / "key").read_text() == "new"


def test_on_macos_the_drive_is_told_to_write_the_draft_before_it_takes_its_place(tmp_path, monkeypatch):
    asked = []
    fcntl = SimpleNamespace(
        F_FULLFSYNC=51, fcntl=lambda _, request: asked.append((request, (tmp_path / "key").exists()))
    )
    monkeypatch.setitem(sys.modules, "fcntl", fcntl)
    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="darwin"))
    with files.private_file(tmp_path / "key") as draft:
        draft.write_text("new")
    assert asked[0] == (fcntl.F_FULLFSYNC, False)


@pytest.mark.skipif(sys.platform != "win32", reason="needs Windows' Credential Manager")
def test_rotation_leaves_no_old_key_in_the_credential_manager(tmp_path, monkeypatch, request):
    import keyring
    import win32cred
    from keyring.backends.Windows import WinVaultKeyring

    from enrollment_db.store.embedded import vaults
    from enrollment_db.store.embedded.file import unlock
    from enrollment_db.store.embedded.keys import Keychain

    service = f"retinaid-test-{uuid.uuid4()}"
    monkeypatch.setattr(vaults, "SERVICE", service)
    monkeypatch.setattr(keyring.core, "_keyring_backend", WinVaultKeyring())

    def rows():
        return [row for row in win32cred.CredEnumerate() if service in row["TargetName"]]

    request.addfinalizer(lambda: [win32cred.CredDelete(row["TargetName"], row["Type"]) for row in rows()])
    with Registry.open(tmp_path / "store.db") as registry:
        for _ in range(3):
            registry.maintenance.rotate_key()
    db, key = unlock(registry.path, Keychain())
    db.close()
    values = {row["CredentialBlob"].decode("utf-16-le") for row in rows()}
    assert {value for value in values if not value.startswith("[")} == {key.secret.hex()}
    for value in "earlier", "later":
        vaults.Keyring().put("name", value)
    assert [row["UserName"] for row in rows()].count("name") == 1
