"""Restoring over a store that is damaged or whose key is missing."""

import os
import re
import shutil
from contextlib import suppress
from functools import partial

import pytest

from enrollment_db import Status, StoreKeyError, SupervisorRequired
from enrollment_db.store.embedded import cipher
from tests.enrollment_db.conftest import decrypted, enroll, flip, receipts, recover, sql, statuses
from tests.enrollment_db.eyes import ONE, ONE_LEFT, PASSPHRASE, STRANGER_LEFT, TWO, seen


@pytest.fixture
def back_end():
    return "embedded"


SUPERVISORS = "supervisor's own"


@pytest.fixture
def guarded(registry, backup):
    """Since its backup, it has barred both subjects and got a supervisor."""
    registry.subjects.erase(ONE)
    registry.subjects.suspend(TWO)
    registry.supervisor.set_passphrase(SUPERVISORS)
    return registry


def sign_in(registry):
    registry.supervisor.sign_in(SUPERVISORS)


def damage(registry, table):
    with sql(registry.path) as db:
        [(page,)] = db.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [table])
    registry.close()
    flip(registry.path, (page - 1) * cipher.PAGE_BYTES + 1000)


@pytest.mark.parametrize(
    "table", ["images", "templates", "subjects", "consents", "chain", "audit_by_subject"]
)
def test_a_damaged_store_still_says_whom_it_had_barred(guarded, backup, open_registry, table):
    entries = receipts(guarded)
    damage(guarded, table)
    damaged = guarded.path.read_bytes()
    with pytest.raises(SupervisorRequired):
        recover(backup, guarded.path.parent)
    assert recover(backup, guarded.path.parent, sign_in=sign_in).old_store.read_bytes() == damaged
    restored = open_registry()
    assert statuses(restored) == {TWO: Status.SUSPENDED}
    assert receipts(restored) > entries
    assert restored.subjects.photograph(restored.subjects.captures(TWO)[0].id)
    assert restored.audit.verify()
    restored.maintenance.check()


def test_a_bad_page_costs_only_its_own_entries_and_later_subjects_can_be_had_back(
    registry, backup, open_registry
):
    enroll(registry, "synthetic-later", seen(STRANGER_LEFT))
    for number in range(12):
        registry.checks.admit(None, f"Long reason {number}. " * 130)
    entries = receipts(registry)
    registry.close()
    in_its_row = re.search(rb"[0-9a-f]{20}Long reason 6", decrypted(registry.path))  # After the receipt.
    page = in_its_row.start() // (cipher.PAGE_BYTES - 80)
    flip(registry.path, page * cipher.PAGE_BYTES + 1000)
    assert not recover(backup, registry.path.parent).restrictions_lost
    restored = open_registry()
    assert 0 < len(entries - receipts(restored)) <= 4
    assert restored.audit.damage_notes() == 1
    assert restored.backups.undo().added == ("synthetic-later",)


@pytest.mark.parametrize("renames", range(6))
def test_a_kill_at_any_rename_forgets_no_bar_and_no_supervisor(
    guarded, backup, open_registry, monkeypatch, renames
):
    damage(guarded, "images")
    left = iter(range(renames))

    def dying(rename, *paths):
        if next(left, None) is None:
            raise KeyboardInterrupt
        rename(*paths)

    with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
        for name in ("rename", "replace"):
            patch.setattr(os, name, partial(dying, getattr(os, name)))
        recover(backup, guarded.path.parent, sign_in=sign_in)
    recover(backup, guarded.path.parent, sign_in=sign_in)
    restored = open_registry()
    assert (statuses(restored), restored.supervisor.is_signed_in) == ({TWO: Status.SUSPENDED}, False)


@pytest.mark.parametrize("noted", [True, False])
def test_a_sound_store_is_not_replaced_because_its_key_is_elsewhere(guarded, backup, tmp_path, noted):
    guarded.close()
    if not noted:
        guarded.path.with_name("store.db.key-location").unlink()
    before = guarded.path.read_bytes()
    with pytest.raises(StoreKeyError, match="not replaced"):
        recover(backup, guarded.path.parent, key_file=tmp_path / "another key")
    assert guarded.path.read_bytes() == before


def test_with_a_lost_key_the_backups_supervisor_is_needed_and_the_bars_are_unknown(
    guarded, tmp_path, open_registry
):
    guarded.backups.create(tmp_path / "newer", PASSPHRASE)
    guarded.close()
    guarded.path.with_name("key").unlink()
    with pytest.raises(SupervisorRequired):
        recover(tmp_path / "newer", guarded.path.parent)
    assert recover(tmp_path / "newer", guarded.path.parent, sign_in=sign_in).restrictions_lost
    assert open_registry().subjects.count() == 1


def test_an_erasure_reaches_the_store_that_was_replaced(registry, backup, open_registry):
    shutil.copy(registry.path, registry.path.with_name("my own copy"))
    damage(registry, "templates")
    old = recover(backup, registry.path.parent).old_store
    restored = open_registry()
    assert restored.checks.verify(ONE, seen(ONE_LEFT, 1)).decision == "match"
    assert old.exists()
    restored.subjects.erase(ONE)
    assert (old.exists(), registry.path.with_name("my own copy").exists()) == (False, True)
