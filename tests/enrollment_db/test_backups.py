from datetime import date

import pytest

from enrollment_db import (
    BackupError,
    InvalidInput,
    Registry,
    Status,
    StoreError,
    SupervisorRequired,
    WrongPassphrase,
    clock,
)
from enrollment_db.store import cipher, copies
from tests.enrollment_db.conftest import decrypted, sql
from tests.enrollment_db.eyes import (
    CONSENT,
    ONE,
    ONE_LEFT,
    PASSPHRASE,
    STRANGER_LEFT,
    TWO,
    TWO_LEFT,
    seen,
)


@pytest.fixture
def backup(registry, tmp_path):
    registry.backups.create(tmp_path / "backup", PASSPHRASE)
    return tmp_path / "backup"


def statuses(registry):
    return {subject.id: subject.status for subject in registry.subjects.search()}


def recover(backup, folder, passphrase=PASSPHRASE):
    return Registry.recover(backup, passphrase, folder / "store.db", key_file=folder / "key")


def flip(path, offset):
    data = bytearray(path.read_bytes())
    data[offset] ^= 1
    path.write_bytes(data)


def test_a_backup_restores_on_another_machine_without_the_key(registry, open_registry, tmp_path):
    registry.settings.update(retention_days=30)
    registry.supervisor.set_passphrase("supervisor's own")
    registry.backups.create(tmp_path / "backup", PASSPHRASE)
    registry.path.with_name("key").unlink()
    recover(tmp_path / "backup", tmp_path / "elsewhere")
    restored = open_registry("elsewhere")
    assert restored.subjects.search() == registry.subjects.search()
    assert restored.audit.verify() == registry.audit.count() + 1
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


def test_restoring_revives_nobody_who_was_erased_or_suspended(registry, backup, open_registry):
    other = open_registry()
    other.prepare()
    registry.subjects.erase(ONE)
    registry.subjects.rename(TWO, new_id="synthetic-renamed")
    registry.subjects.suspend("synthetic-renamed")
    registry.enrollment.enroll("synthetic-later", [seen(STRANGER_LEFT)], consent=CONSENT)
    for _ in range(2):
        registry.backups.restore(backup, PASSPHRASE)
        assert statuses(other) == {TWO: Status.SUSPENDED}
    decisions = [other.checks.identify(seen(eye, 1)).decision for eye in (ONE_LEFT, TWO_LEFT, STRANGER_LEFT)]
    assert decisions == ["no_match", "denied", "no_match"]
    assert ONE.encode() not in decrypted(registry.path)
    registry.upkeep.check()


def test_restoring_the_wrong_backup_first_lifts_no_suspension(registry, backup, tmp_path):
    registry.enrollment.enroll("synthetic-later", [seen(STRANGER_LEFT)], consent=CONSENT)
    registry.backups.create(tmp_path / "newer", PASSPHRASE)
    registry.subjects.suspend("synthetic-later")
    for file in (backup, tmp_path / "newer"):
        registry.backups.restore(file, PASSPHRASE)
    assert statuses(registry)["synthetic-later"] == Status.SUSPENDED


def test_restoring_keeps_locks_end_dates_the_supervisor_and_the_later_trail(registry, backup, open_registry):
    for _ in range(5):
        registry.checks.verify(ONE, seen(STRANGER_LEFT))
    registry.subjects.set_end_date(TWO, date(2001, 1, 1))
    registry.supervisor.set_passphrase("supervisor's own")
    entries = registry.audit.count()
    registry.backups.restore(backup, PASSPHRASE)
    assert statuses(registry) == {ONE: Status.LOCKED, TWO: Status.EXPIRED}
    assert registry.audit.verify() == entries + 1
    assert not open_registry().supervisor.is_signed_in


def test_capture_ids_are_never_reused_and_grow_only_with_the_captures(registry, backup):
    for _ in range(3):
        registry.backups.restore(backup, PASSPHRASE)
        registry.backups.create(backup, PASSPHRASE)
    assert [capture.id for subject in (ONE, TWO) for capture in registry.subjects.captures(subject)] == [7, 8]


def test_restoring_replaces_an_altered_trail(registry, backup):
    registry.subjects.suspend(ONE)
    with sql(registry.path) as db:
        db.execute("UPDATE audit SET action = 'resume' WHERE action = 'suspend'")
    registry.backups.restore(backup, PASSPHRASE)
    assert registry.audit.verify() == 4


def test_a_damaged_store_is_set_aside_and_still_says_whom_it_had_barred(registry, backup, open_registry):
    registry.subjects.erase(ONE)
    registry.subjects.suspend(TWO)
    registry.close()
    flip(registry.path, -1000)
    damaged = registry.path.read_bytes()
    recovery = recover(backup, registry.path.parent)
    assert (recovery.set_aside.read_bytes(), recovery.bars_lost) == (damaged, False)
    restored = open_registry()
    assert statuses(restored) == {TWO: Status.SUSPENDED}
    assert restored.audit.verify() == 6
    restored.upkeep.check()


def test_recovering_from_a_lost_key_says_that_the_bars_are_unknown(registry, backup, open_registry):
    registry.close()
    registry.path.with_name("key").unlink()
    assert recover(backup, registry.path.parent).bars_lost
    assert open_registry().subjects.count() == 2


@pytest.mark.parametrize("erases", [False, True])
def test_a_backup_is_one_consistent_moment_while_work_goes_on(
    registry, open_registry, monkeypatch, tmp_path, erases
):
    transaction, batches = cipher.transaction, []

    def between_batches(db, *, write):
        batches.append(db)
        if len(batches) == 2:
            registry.enrollment.enroll("synthetic-03", [seen(STRANGER_LEFT)], consent=CONSENT)
            if erases:
                registry.subjects.erase(ONE)
        return transaction(db, write=write)

    monkeypatch.setattr(copies, "BATCH_CAPTURES", 1)
    monkeypatch.setattr(copies, "transaction", between_batches)
    registry.backups.create(tmp_path / "backup", PASSPHRASE)
    recover(tmp_path / "backup", tmp_path / "elsewhere")
    restored = open_registry("elsewhere")
    assert restored.subjects.search() == registry.subjects.search()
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
