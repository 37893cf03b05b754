from datetime import date

import pytest

from enrollment_db import AuditFilter, InvalidInput, RestoreChanges, Status, UnknownSubject
from tests.enrollment_db.conftest import enroll, receipts, recover, statuses
from tests.enrollment_db.eyes import (
    ONE,
    ONE_LEFT,
    PASSPHRASE,
    STRANGER_LEFT,
    STRANGER_RIGHT,
    TWO,
    TWO_LEFT,
    seen,
)

LATER = "synthetic-later"
LIMITS = {
    Status.SUSPENDED: lambda registry, subject: registry.subjects.suspend(subject),
    Status.EXPIRED: lambda registry, subject: registry.subjects.set_end_date(subject, date(2001, 1, 1)),
}


@pytest.fixture
def back_up(tmp_path):
    def create(registry, name):
        registry.backups.create(tmp_path / name, PASSPHRASE)
        return tmp_path / name

    return create


def restore(registry, *files):
    return [registry.backups.restore(file, PASSPHRASE) for file in files][-1]


def found(registry, *eyes):
    return [registry.checks.identify(seen(eye, 1)).decision for eye in eyes]


def test_restoring_revives_nobody_who_was_erased_or_suspended(registry, backup, open_registry, held):
    other = open_registry()
    other.prepare()
    registry.subjects.erase(ONE)
    registry.subjects.rename(TWO, new_id="synthetic-renamed")
    registry.subjects.suspend("synthetic-renamed")
    enroll(registry, LATER, seen(STRANGER_LEFT))
    for _ in range(2):
        restore(registry, backup)
        assert statuses(other) == {TWO: Status.SUSPENDED}
    assert found(other, ONE_LEFT, TWO_LEFT, STRANGER_LEFT) == ["no_match", "denied", "no_match"]
    assert ONE.encode() not in held()
    registry.maintenance.check()


def test_a_removed_capture_stays_removed(registry, back_up):
    enroll(registry, ONE, seen(STRANGER_RIGHT), new_eye=True)
    backup = back_up(registry, "with the stranger")
    registry.subjects.remove_capture(registry.subjects.captures(ONE)[1].id)
    assert restore(registry, backup) == RestoreChanges()
    assert found(registry, STRANGER_RIGHT, ONE_LEFT) == ["no_match", "match"]


@pytest.mark.parametrize("limit", LIMITS)
def test_an_older_backup_and_then_a_newer_one_lose_no_bar_and_no_entry(registry, backup, back_up, limit):
    enroll(registry, LATER, seen(STRANGER_LEFT))
    registry.checks.admit(LATER, "Eye patch")
    newer = back_up(registry, "newer")
    LIMITS[limit](registry, LATER)
    registry.subjects.erase(TWO)
    entries = registry.audit.entries()
    restore(registry, backup, newer)
    assert statuses(registry) == {ONE: Status.ACTIVE, LATER: limit}
    assert registry.audit.entries()[2:] == entries
    assert registry.audit.verify() == len(entries) + 2


@pytest.mark.parametrize("limit", LIMITS)
def test_a_bar_follows_an_id_that_was_enrolled_twice(registry, backup, back_up, limit):
    enroll(registry, LATER, seen(STRANGER_LEFT))
    first = back_up(registry, "first")
    restore(registry, backup)
    enroll(registry, LATER, seen(STRANGER_LEFT))
    LIMITS[limit](registry, LATER)
    restore(registry, first)
    assert statuses(registry)[LATER] == limit
    restore(registry, backup)
    enroll(registry, LATER, seen(STRANGER_LEFT))
    assert statuses(registry)[LATER] == limit


def test_restoring_keeps_locks_and_the_supervisor(registry, backup, open_registry):
    for _ in range(5):
        registry.checks.verify(ONE, seen(STRANGER_LEFT))
    registry.supervisor.set_passphrase("supervisor's own")
    restore(registry, backup)
    assert statuses(registry)[ONE] == Status.LOCKED
    assert not open_registry().supervisor.is_signed_in


@pytest.mark.parametrize("holds", ["nobody", "another subject with the same id"])
def test_another_stores_backup_is_announced_loses_nothing_and_is_undone(
    registry, open_registry, back_up, holds
):
    other = open_registry("other")
    if holds != "nobody":
        enroll(other, ONE, seen(STRANGER_LEFT))
    other.settings.update(site_command="other-door")
    other.supervisor.set_passphrase("the other supervisor's")
    backup, subjects, entries = back_up(other, "other's"), registry.subjects.search(), receipts(registry)
    expected = RestoreChanges(
        (ONE,) * (holds != "nobody"), (ONE, TWO), entries=other.audit.count(), other_store=True
    )
    assert registry.backups.preview(backup, PASSPHRASE) == expected
    assert (registry.subjects.search(), receipts(registry)) == (subjects, entries)
    assert restore(registry, backup) == expected
    assert found(registry, ONE_LEFT, TWO_LEFT) == ["no_match"] * 2
    assert receipts(registry) > entries | receipts(other)
    assert (
        registry.backups.preview_undo()
        == registry.backups.undo()
        == RestoreChanges((ONE, TWO), expected.added)
    )
    assert registry.subjects.search() == subjects
    assert found(registry, ONE_LEFT, STRANGER_LEFT) == ["match", "no_match"]
    assert (registry.settings.get().site_command, registry.supervisor.is_set) == ("", False)
    assert registry.audit.verify()


def test_restores_are_undone_in_turn_and_what_happened_since_stays(registry, backup, back_up):
    registry.subjects.suspend(TWO)
    suspended = back_up(registry, "suspended")
    registry.subjects.resume(TWO)
    registry.subjects.rename(ONE, name="Renamed")
    enroll(registry, LATER, seen(STRANGER_LEFT))
    assert restore(registry, suspended) == RestoreChanges(
        set_aside=(LATER,), changed=(ONE,), restricted=(TWO,)
    )
    restore(registry, backup)
    registry.subjects.suspend(LATER)
    enroll(registry, "synthetic-since", seen(STRANGER_RIGHT))
    for _ in range(2):
        registry.backups.undo()
    assert statuses(registry) == {
        ONE: "active",
        TWO: "active",
        LATER: "suspended",
        "synthetic-since": "active",
    }
    assert registry.subjects.get(ONE).name == "Renamed"
    with pytest.raises(InvalidInput, match="no restore"):
        registry.backups.undo()


@pytest.mark.parametrize("limit", LIMITS)
def test_a_set_aside_eye_keeps_its_limits_under_a_new_id_and_never_gets_two(registry, backup, limit):
    enroll(registry, LATER, seen(STRANGER_LEFT))
    LIMITS[limit](registry, LATER)
    restore(registry, backup)
    assert registry.checks.identify(seen(STRANGER_LEFT, 1)).decision == "no_match"

    enroll(registry, "new-id", seen(STRANGER_LEFT, 1))
    enroll(registry, "other-eye", seen(STRANGER_RIGHT))
    assert registry.checks.verify("new-id", seen(STRANGER_LEFT, 2)).reason == limit
    registry.backups.undo()
    assert statuses(registry) == {ONE: "active", TWO: "active", "other-eye": "active", "new-id": limit}


def test_an_erasure_reaches_someone_whom_a_restore_set_aside(registry, backup, held):
    enroll(registry, LATER, seen(STRANGER_LEFT), name="Later name")
    restore(registry, backup)
    assert [subject.id for subject in registry.subjects.search(status=Status.SET_ASIDE)] == [LATER]
    with pytest.raises(UnknownSubject, match="aside"):
        registry.subjects.get(LATER)
    registry.subjects.erase(LATER)
    assert registry.backups.undo() == RestoreChanges()
    assert not any(trace in held() for trace in (LATER.encode(), b"Later name"))


def test_a_store_that_is_behind_learns_the_backups_erasures_and_entries(
    registry, backup, back_up, open_registry, tmp_path
):
    recover(backup, tmp_path / "behind")
    behind = open_registry("behind")
    behind.checks.admit(ONE, "Eye patch")
    registry.subjects.erase(ONE)
    registry.subjects.suspend(TWO)
    assert restore(behind, back_up(registry, "newer")) == RestoreChanges(
        restricted=(TWO,), erased=(ONE,), entries=3
    )
    assert statuses(behind) == {TWO: Status.SUSPENDED}
    assert receipts(behind) > receipts(registry)
    assert [entry.detail for entry in behind.audit.entries(AuditFilter(action="admit"))] == [""]
    assert behind.audit.verify()


@pytest.mark.parametrize(
    "tampering",
    ["UPDATE audit SET operator = 'someone' WHERE number = 1", "DELETE FROM audit WHERE number = 1"],
)
def test_an_altered_trail_keeps_every_entry_and_gains_the_original(registry, backup, tamper, tampering):
    original = registry.audit.get(1)
    registry.subjects.erase(TWO)
    tamper(tampering)
    kept = registry.audit.entries()
    restore(registry, backup, backup)
    restored, _, again, damage, *rest = registry.audit.entries()
    assert (rest, damage.action, restored.action) == (kept, "damage", "restore")
    assert (again.time, again.operator, again.subject) == (original.time, original.operator, ONE)
    assert registry.audit.verify()
