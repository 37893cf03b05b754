"""Files that earlier releases wrote. The eyes in them are synthetic."""

import shutil
import time
from datetime import date
from pathlib import Path

import pytest

import engine
from engine.capture.sources import Kind
from enrollment_db import AuditFilter, Registry, Status, StoreDamaged, SupervisorRequired
from enrollment_db.store.embedded import cipher, migrations
from enrollment_db.store.schema import FORMAT
from tests.enrollment_db.conftest import flip, recover, sql, statuses
from tests.enrollment_db.eyes import ONE, PASSPHRASE, TWO
from tests.enrollment_db.test_attempts import Scripted

FORMATS = Path(__file__).parent / "formats"
TWIN = f"{ONE}\u200b"
SUPERVISORS, CODE = "supervisor's own", "CHNA-Z343-7ZPG-NRKR-DBUW"


@pytest.fixture(autouse=True)
def _quick_passphrases():
    """These files were written with the real cost."""


@pytest.fixture
def old(tmp_path):
    """A store of format 1, and a backup of it.

    Two restores blanked some details, which format 1 then called altered. After the backup, it passed
    passed.jpg, removed a stranger's eye from synthetic-01, gave them an end date, erased synthetic-02,
    enrolled and suspended an id that looks like synthetic-01, and got a supervisor.
    """
    folder = shutil.copytree(FORMATS / "1-with-history", tmp_path / "station")
    (folder / "key.json").rename(folder / "key")
    return folder


def shown(registry, file):
    attempt = registry.checks.begin(ONE, Scripted(Kind.FOLDER))
    return attempt.offer(engine.extract_file(file), time.perf_counter())


@pytest.mark.parametrize("version", range(1, FORMAT))
def test_a_store_of_each_released_format_still_works(tmp_path, version):
    """Each holds synthetic-01, who is suspended, and has a photograph of that eye beside it."""
    folder = shutil.copytree(FORMATS / str(version), tmp_path / "old")
    with Registry.open(folder / "store.db", key_file=folder / "key.json", create=False) as registry:
        registry.settings.update(retention_days=36_525)
        assert registry.subjects.get(ONE).status == Status.SUSPENDED
        registry.subjects.resume(ONE)
        registry.maintenance.rebuild()
        assert registry.checks.identify(engine.extract_file(folder / "probe.jpg")).subject == ONE
        assert registry.audit.verify() >= 5
        registry.maintenance.check()


def test_format_1_opens_whole(old, open_registry):
    registry = open_registry()
    one, settings = registry.subjects.get(ONE), registry.settings.get()
    assert statuses(registry) == {ONE: Status.ACTIVE, TWIN: Status.SUSPENDED}
    assert (one.name, one.end_date, one.captures, one.consent.operator) == (
        "First",
        date(2999, 1, 1),
        1,
        "operator-1",
    )
    assert (registry.subjects.get(TWIN).name, one.last_match_at is None) == ("Twin id", False)
    assert (settings.operator, settings.station, settings.retention_days) == ("operator-1", "gate-1", 36_525)
    assert registry.audit.verify() == 21
    assert [entry.detail for entry in registry.audit.entries(AuditFilter(action="admit"))] == [
        "Eye patch",
        "",
    ]
    for _ in range(2):
        assert shown(registry, old / "passed.jpg").reason == "replay"
        registry.maintenance.rebuild()
    registry.maintenance.check()


def test_format_1_keeps_its_supervisor_and_recovery_code(old, open_registry):
    registry = open_registry()
    with pytest.raises(SupervisorRequired):
        registry.subjects.resume(TWIN)
    for each in (registry, open_registry()):
        each.supervisor.sign_in(SUPERVISORS)
    registry.subjects.rename(TWIN, new_id="synthetic-03")
    registry.supervisor.recover(CODE, PASSPHRASE)


def test_a_backup_of_format_1_brings_back_nothing_that_format_1_removed(old, open_registry):
    registry, before = open_registry(), (old / "backup").read_bytes()
    registry.supervisor.sign_in(SUPERVISORS)
    changes = registry.backups.restore(old / "backup", PASSPHRASE)
    assert (changes.added, changes.changed, changes.set_aside, changes.entries) == ((), (), (TWIN,), 0)
    assert registry.checks.verify(ONE, engine.extract_file(old / "stranger.jpg")).decision == "no_match"
    assert (old / "backup").read_bytes() == before


def test_a_backup_of_format_1_restores_whole_on_a_new_machine(old, open_registry, tmp_path):
    recover(old / "backup", tmp_path / "new")
    registry = open_registry("new")
    registry.maintenance.rebuild()
    assert registry.checks.identify(engine.extract_file(old / "passed.jpg")).subject == ONE
    assert (list(statuses(registry)), registry.settings.get().station) == ([ONE, TWO], "gate-1")
    assert (registry.audit.verify() > 13, registry.audit.damage_notes()) == (True, 0)


def test_migrating_hides_no_tampering(old, open_registry):
    with sql(old / "store.db") as db:
        db.execute("UPDATE audit SET outcome = 'match' WHERE number = 12")
    with pytest.raises(StoreDamaged, match="entry 12"):
        open_registry().audit.verify()


def test_an_interrupted_migration_leaves_format_1(old, open_registry, monkeypatch):
    def dying(*_):
        raise KeyboardInterrupt

    before = (old / "store.db").read_bytes()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(migrations, "_move_properties", dying)
        open_registry()
    assert (old / "store.db").read_bytes() == before


def test_a_damaged_store_of_format_1_still_says_whom_it_had_barred(old, open_registry):
    with sql(old / "store.db") as db:
        [(page,)] = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'templates'")
    flip(old / "store.db", (page - 1) * cipher.PAGE_BYTES + 1000)
    assert not recover(
        old / "backup", old, sign_in=lambda new: new.supervisor.sign_in(SUPERVISORS)
    ).restrictions_lost
    assert open_registry().subjects.count(TWO) == 0


def test_a_key_of_format_1_stays_for_copies_that_nobody_noted(old, open_registry, tmp_path):
    copy = shutil.copy(old / "store.db", tmp_path / "copy.db")
    with Registry.open(copy, key_file=old / "key") as registry:
        registry.supervisor.sign_in(SUPERVISORS)
        registry.maintenance.rotate_key()
    assert open_registry().subjects.count() == 2
