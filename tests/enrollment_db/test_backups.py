"""Making backups. Restoring them is in test_restoring.py, and replacing a store in test_recovery.py."""

import shutil

import pytest

from enrollment_db import BackupError, InvalidInput, Status, StoreError, SupervisorRequired, WrongPassphrase
from enrollment_db.store import mirror
from enrollment_db.support import clock
from tests.enrollment_db.conftest import enroll, flip, on, recover, statuses
from tests.enrollment_db.eyes import ONE, ONE_RIGHT, PASSPHRASE, STRANGER_LEFT, TWO, TWO_LEFT, seen


def test_a_backup_restores_on_another_machine_without_the_key(registry, open_registry, tmp_path):
    registry.settings.update(retention_days=30)
    registry.supervisor.set_passphrase("supervisor's own")
    registry.backups.create(tmp_path / "backup", PASSPHRASE)
    registry.path.with_name("key").unlink()
    recover(tmp_path / "backup", tmp_path / "elsewhere")
    restored = open_registry("elsewhere")
    assert restored.subjects.search() == registry.subjects.search()
    assert restored.audit.verify() == registry.audit.count() + 1
    assert restored.audit.entries()[1:] == registry.audit.entries()
    assert restored.subjects.captures(TWO) == registry.subjects.captures(TWO)
    assert restored.checks.identify(seen(TWO_LEFT, 1)).subject == TWO
    with pytest.raises(SupervisorRequired):
        restored.subjects.erase(ONE)


def test_a_wrong_passphrase_or_a_damaged_backup_changes_nothing(registry, backup, tmp_path):
    before = registry.path.read_bytes()
    with pytest.raises(WrongPassphrase):
        registry.backups.restore(backup, "wrong horse")
    with pytest.raises(WrongPassphrase):
        recover(backup, tmp_path / "elsewhere", "wrong horse")
    flip(backup, -1000)
    with pytest.raises((BackupError, StoreError), match="damaged"):
        registry.backups.restore(backup, PASSPHRASE)
    assert registry.path.read_bytes() == before
    assert not list((tmp_path / "elsewhere").glob("store.db"))


def test_a_short_passphrase_is_refused(registry, tmp_path):
    with pytest.raises(InvalidInput):
        registry.backups.create(tmp_path / "backup", "short")


@pytest.mark.parametrize("erases", [False, True])
def test_a_backup_is_one_consistent_moment_while_work_goes_on(
    registry, open_registry, monkeypatch, tmp_path, erases
):
    copy_ahead, other = mirror.copy_ahead, open_registry()

    def overtaken(*arguments):
        generation = copy_ahead(*arguments)
        enroll(other, "synthetic-03", seen(STRANGER_LEFT))
        if erases:
            other.subjects.erase(ONE)
        return generation

    monkeypatch.setattr(mirror, "BATCH", 1)
    monkeypatch.setattr(mirror, "PAGE", 1)
    monkeypatch.setattr(mirror, "copy_ahead", overtaken)
    registry.backups.create(tmp_path / "backup", PASSPHRASE)
    recover(tmp_path / "backup", tmp_path / "elsewhere")
    restored = open_registry("elsewhere")
    assert restored.subjects.search() == registry.subjects.search()
    assert restored.audit.entries()[1:] == registry.audit.entries()
    assert restored.checks.identify(seen(STRANGER_LEFT, 1)).subject == "synthetic-03"


def test_daily_backups_are_made_once_a_day_and_only_their_own_old_ones_are_dropped(registry, tmp_path, wait):
    folder = tmp_path / "backups"
    assert registry.backups.run_daily() is None
    assert "No daily backup" in registry.backups.reminder()
    registry.backups.schedule(folder, PASSPHRASE)
    registry.settings.update(backups_kept=2)
    others = {folder / "notes.txt", folder / "daily-00000000-2001-01-01.retinaid-backup"}
    made = []
    for file in others:
        file.touch()
    for _ in range(3):
        wait(clock.DAY + 3600)
        made.append(registry.backups.run_daily())
        assert registry.backups.run_daily() is None
    assert set(folder.iterdir()) == others | set(made[1:])
    assert registry.backups.reminder() is None
    registry.backups.restore(made[-1], PASSPHRASE)
    wait(5 * clock.DAY)
    assert "no recent" in registry.backups.reminder()


def test_a_missing_backup_folder_is_reported_and_not_made_on_the_wrong_disk(registry, tmp_path):
    registry.backups.schedule(tmp_path / "stick", PASSPHRASE)
    (tmp_path / "stick").rmdir()
    with pytest.raises(BackupError, match="missing"):
        registry.backups.run_daily()


def test_todays_backup_follows_the_days_changes_and_earlier_ones_its_erasures(
    registry, open_registry, tmp_path, wait
):
    registry.backups.schedule(tmp_path / "backups", PASSPHRASE)
    earlier = registry.backups.run_daily()
    wait(clock.DAY + 3600)
    today = registry.backups.run_daily()
    enroll(registry, "synthetic-03", seen(STRANGER_LEFT))
    registry.subjects.suspend(TWO)
    registry.subjects.erase(ONE)
    assert [registry.backups.run_daily() for _ in range(2)] == [today, None]
    for file in (earlier, today):
        recover(file, tmp_path / file.stem)
        restored = open_registry(file.stem)
        assert restored.audit.verify()
        assert statuses(restored) == (statuses(registry) if file == today else {TWO: Status.ACTIVE})


@on("embedded")
def test_todays_backup_follows_a_store_that_was_put_back_from_a_copy(registry, open_registry, tmp_path):
    registry.backups.schedule(tmp_path / "backups", PASSPHRASE)
    registry.backups.run_daily()
    shutil.copytree(registry.path.parent, tmp_path / "copy")
    enroll(registry, "synthetic-03", seen(STRANGER_LEFT))
    registry.backups.run_daily()
    copy = open_registry("copy")
    enroll(copy, ONE, seen(ONE_RIGHT), new_eye=True)
    recover(copy.backups.run_daily(), tmp_path / "elsewhere")
    restored = open_registry("elsewhere")
    assert restored.audit.entries()[1:] == copy.audit.entries()
    assert restored.checks.identify(seen(ONE_RIGHT, 1)).subject == ONE


def test_a_damaged_daily_backup_is_written_anew(registry, tmp_path):
    registry.backups.schedule(tmp_path / "backups", PASSPHRASE)
    flip(registry.backups.run_daily(), 100)
    registry.subjects.suspend(TWO)
    assert recover(registry.backups.run_daily(), tmp_path / "elsewhere").changes.added == (ONE, TWO)
