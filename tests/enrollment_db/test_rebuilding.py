import threading

import cv2
import numpy as np
import pytest

import engine
import engine.extraction
from enrollment_db import RebuildPending, Registry, maintenance
from tests.enrollment_db.conftest import on, sql
from tests.enrollment_db.eyes import CONSENT, ONE, ONE_LEFT, TWO, TWO_LEFT, blank, seen, turned


@pytest.fixture
def outdated(registry, tamper):
    """Another engine's templates mean nothing to this one."""
    tamper("UPDATE templates SET engine = 'older', template = ''")
    with registry._store.write() as tx:
        tx.start_edition()
    return registry


def safety_copy(registry):
    return registry.path.with_name("store.db.before-rebuild")


def rebuild_one(registry, monkeypatch):
    monkeypatch.setattr(maintenance, "REBUILD_BATCH", 1)
    cancel = threading.Event()
    return registry.maintenance.rebuild(lambda done, total: cancel.set(), cancel)


def test_until_the_rebuild_only_one_to_one_checks_go_on(outdated):
    assert outdated.checks.verify(ONE, seen(ONE_LEFT, 1)).decision == "match"
    assert outdated.checks.verify(TWO, seen(ONE_LEFT, 1)).decision == "no_match"
    with pytest.raises(RebuildPending):
        outdated.checks.identify(seen(ONE_LEFT, 1))
    with pytest.raises(RebuildPending):
        outdated.enrollment.enroll("synthetic-03", [seen(ONE_LEFT, 1)], consent=CONSENT)


@on("embedded")
def test_a_rebuild_makes_a_safety_copy_and_goes_on_where_it_stopped(outdated, open_registry, monkeypatch):
    assert rebuild_one(outdated, monkeypatch) == outdated.maintenance.stale_captures() == 1
    with Registry.open(safety_copy(outdated), key_file=outdated.path.with_name("key")) as copy:
        assert copy.maintenance.stale_captures() == 2
    assert open_registry().maintenance.rebuild() == 1
    assert outdated.checks.identify(seen(TWO_LEFT, 1)).subject == TWO
    assert outdated.checks.identify(seen(ONE_LEFT)).replay
    assert not safety_copy(outdated).exists()


def test_a_rebuild_forgets_no_photograph_that_was_enrolled(outdated):
    outdated.maintenance.rebuild()
    assert [outdated.checks.verify(ONE, turned(ONE_LEFT, shot)).replay for shot in (0, 1)] == [True, False]


@on("embedded")
def test_erasing_during_a_rebuild_also_removes_the_safety_copy(outdated, monkeypatch):
    rebuild_one(outdated, monkeypatch)
    outdated.subjects.erase(TWO)
    assert not safety_copy(outdated).exists()


def test_a_capture_that_a_newer_engine_calls_no_retina_still_gets_its_template(outdated, monkeypatch):
    unfit, probe = blank().quality, seen(ONE_LEFT, 1)
    monkeypatch.setattr(engine.extraction, "judge", lambda *_: unfit)
    assert not len(engine.extract(outdated.subjects.photograph(1)).template.points)
    assert outdated.maintenance.rebuild() == 2
    assert outdated.checks.identify(probe).subject == ONE


@on("embedded")
def test_a_capture_that_gives_no_template_is_reported_and_keeps_its_safety_copy(outdated):
    with sql(outdated.path) as db:
        gray = cv2.imencode(".jpg", np.full((512, 512, 3), 90, np.uint8))[1].tobytes()
        db.execute("UPDATE images SET image = ? WHERE capture = 1", [gray])
    outdated.maintenance.rebuild()
    assert [capture.subject for capture in outdated.maintenance.unfit_captures()] == [ONE]
    assert safety_copy(outdated).exists()
    assert outdated.checks.identify(seen(TWO_LEFT, 1)).subject == TWO
    with pytest.raises(RebuildPending, match="enroll them again"):
        outdated.checks.verify(ONE, seen(ONE_LEFT, 1))
