import shutil
import threading
from dataclasses import replace
from pathlib import Path

import pytest

import engine
from enrollment_db import RebuildPending, Registry, Status, upkeep
from enrollment_db.store.schema import FORMAT
from tests.enrollment_db.conftest import sql
from tests.enrollment_db.eyes import (
    CONSENT,
    ONE,
    ONE_LEFT,
    TWO,
    TWO_LEFT,
    blank,
    seen,
)

FORMATS = Path(__file__).parent / "formats"


@pytest.fixture
def outdated(registry):
    """Another engine's templates mean nothing to this one."""
    with sql(registry.path) as db:
        db.execute("UPDATE captures SET engine = 'older'")
        db.execute("UPDATE templates SET template = x'00', fingerprint = x'00'")
    return registry


def safety_copy(registry):
    return registry.path.with_name("store.db.before-rebuild")


def rebuild_one(registry, monkeypatch):
    monkeypatch.setattr(upkeep, "REBUILD_BATCH", 1)
    cancel = threading.Event()
    return registry.upkeep.rebuild(lambda done, total: cancel.set(), cancel)


def test_until_the_rebuild_only_one_to_one_checks_go_on(outdated):
    assert outdated.checks.verify(ONE, seen(ONE_LEFT, 1)).decision == "match"
    assert outdated.checks.verify(TWO, seen(ONE_LEFT, 1)).decision == "no_match"
    with pytest.raises(RebuildPending):
        outdated.checks.identify(seen(ONE_LEFT, 1))
    with pytest.raises(RebuildPending):
        outdated.enrollment.enroll("synthetic-03", [seen(ONE_LEFT, 1)], consent=CONSENT)


def test_a_rebuild_makes_a_safety_copy_and_goes_on_where_it_stopped(outdated, open_registry, monkeypatch):
    assert rebuild_one(outdated, monkeypatch) == outdated.upkeep.stale_captures() == 1
    with Registry.open(safety_copy(outdated), key_file=outdated.path.with_name("key")) as copy:
        assert copy.upkeep.stale_captures() == 2
    assert open_registry().upkeep.rebuild() == 1
    assert outdated.checks.identify(seen(TWO_LEFT, 1)).subject == TWO
    assert outdated.checks.identify(seen(ONE_LEFT)).replay
    assert not safety_copy(outdated).exists()


def test_a_rebuild_forgets_no_photograph_that_was_enrolled(registry, monkeypatch):
    with sql(registry.path) as db:
        db.execute("UPDATE captures SET engine = 'older'")
    extract, enrolled = engine.extract, seen(ONE_LEFT)
    monkeypatch.setattr(
        engine, "extract", lambda image: replace(extract(image), fingerprint=b"of another kind")
    )
    registry.upkeep.rebuild()
    assert registry.checks.verify(ONE, enrolled).replay


def test_erasing_during_a_rebuild_also_removes_the_safety_copy(outdated, monkeypatch):
    rebuild_one(outdated, monkeypatch)
    outdated.subjects.erase(TWO)
    assert not safety_copy(outdated).exists()


def test_no_capture_is_dropped_for_failing_a_newer_quality_gate(outdated, monkeypatch):
    extract, unfit, probe = engine.extract, blank().quality, seen(ONE_LEFT, 1)
    monkeypatch.setattr(engine, "extract", lambda photograph: replace(extract(photograph), quality=unfit))
    assert outdated.upkeep.rebuild() == 2
    assert outdated.checks.identify(probe).subject == ONE


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_store_of_each_format_still_works(tmp_path, version):
    """Each holds synthetic-01, who is suspended, and has a photograph of that eye beside it."""
    folder = shutil.copytree(FORMATS / str(version), tmp_path / "old")
    with Registry.open(folder / "store.db", key_file=folder / "key.json", create=False) as registry:
        registry.settings.update(retention_days=36_525)
        assert registry.subjects.get(ONE).status == Status.SUSPENDED
        registry.subjects.resume(ONE)
        registry.upkeep.rebuild()
        assert registry.checks.identify(engine.extract_file(folder / "probe.jpg")).subject == ONE
        assert registry.audit.verify() >= 5
        registry.upkeep.check()
