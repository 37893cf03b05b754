from datetime import date

import pytest

from engine.capture.photograph import Side
from enrollment_db import InvalidInput, SupervisorRequired, WrongPassphrase
from enrollment_db.support import clock
from tests.enrollment_db.eyes import (
    CONSENT,
    ONE,
    ONE_LEFT,
    PASSPHRASE,
    TWO,
    TWO_LEFT,
    seen,
)


def test_everything_guarded_is_refused_before_it_does_anything(registry, open_registry, tmp_path):
    registry.settings.update(checkpoint_mode=True)
    registry.backups.create(tmp_path / "backup", PASSPHRASE)
    registry.supervisor.set_passphrase(PASSPHRASE)
    other, file = open_registry(), tmp_path / "export"
    guarded = [
        lambda: other.enrollment.enroll(ONE, [seen(ONE_LEFT, 1)], consent=CONSENT),
        lambda: other.enrollment.import_rows([], consent=CONSENT),
        lambda: other.subjects.rename(ONE, name="Other"),
        lambda: other.subjects.set_end_date(ONE, None),
        lambda: other.subjects.resume(ONE),
        lambda: other.subjects.unlock(ONE),
        lambda: other.subjects.erase(ONE),
        lambda: other.subjects.remove_capture(1),
        lambda: other.subjects.correct_side(1, Side.RIGHT),
        lambda: other.subjects.export(ONE, file),
        lambda: other.audit.export(file),
        lambda: other.audit.record_export("record of a check", ONE),
        lambda: other.settings.update(threshold=1e-4),
        lambda: other.settings.update(operator="operator-2", site_command="door"),
        lambda: other.settings.update(checkpoint_mode=False),
        lambda: other.backups.create(file, PASSPHRASE),
        lambda: other.backups.schedule(tmp_path, PASSPHRASE),
        lambda: other.backups.restore(tmp_path / "backup", PASSPHRASE),
        lambda: other.supervisor.set_passphrase("another passphrase"),
        lambda: other.maintenance.protect_key(PASSPHRASE),
        lambda: other.backups.preview(tmp_path / "backup", PASSPHRASE),
        lambda: other.checks.admit(None, "In checkpoint mode"),
        lambda: other.subjects.photograph(1),
        lambda: other.subjects.template(1),
        other.backups.undo,
        other.audit.note_damage,
        other.checks.unlock_searches,
        other.maintenance.rotate_key,
        other.subjects.purge_expired,
    ]
    before = other.revision()
    for action in guarded:
        with pytest.raises(SupervisorRequired):
            action()
    assert other.revision() == before
    assert not file.exists()


def test_an_operator_alone_can_check_suspend_and_enter_checkpoint_mode(registry):
    registry.supervisor.set_passphrase(PASSPHRASE)
    registry.supervisor.sign_out()
    assert registry.checks.verify(ONE, seen(ONE_LEFT, 1)).decision == "match"
    registry.subjects.suspend(ONE)
    assert registry.settings.update(
        operator="operator-2", source="camera:0", checkpoint_mode=True
    ).checkpoint_mode
    with pytest.raises(SupervisorRequired):
        registry.settings.update(source="camera:1", checkpoint_mode=True)


def test_signing_in_holds_until_signing_out_or_a_new_passphrase(empty, open_registry):
    empty.supervisor.set_passphrase(PASSPHRASE)
    other = open_registry().supervisor
    with pytest.raises(WrongPassphrase):
        other.sign_in("wrong horse")
    assert not other.is_signed_in
    other.sign_in(PASSPHRASE)
    assert other.is_signed_in
    empty.supervisor.set_passphrase("another passphrase")
    assert not other.is_signed_in


def test_guessing_locks_the_passphrase_for_a_while(empty, wait):
    empty.supervisor.set_passphrase(PASSPHRASE)
    for guess in ["wrong horse"] * 5 + [PASSPHRASE]:
        with pytest.raises(WrongPassphrase):
            empty.supervisor.sign_in(guess)
    wait(31)
    empty.supervisor.sign_in(PASSPHRASE)


def test_the_recovery_code_works_once(empty, open_registry):
    code = empty.supervisor.set_passphrase(PASSPHRASE)
    other = open_registry().supervisor
    assert other.recover(code.lower().replace("-", " "), "another passphrase") != code
    empty.supervisor.sign_in("another passphrase")
    with pytest.raises(WrongPassphrase):
        other.recover(code, "a third passphrase")


@pytest.mark.parametrize(
    "change",
    [
        {"threshold": 0.5},
        {"threshold": float("nan")},
        {"retention_days": 0},
        {"retention_days": "3"},
        {"retention_days": 2.5},
        {"hands_free": "perhaps"},
        {"colour": "red"},
        {"site_command": '"door open'},
        {"backup_folder": "backups"},
    ],
)
def test_a_bad_setting_changes_nothing(empty, change):
    with pytest.raises(InvalidInput):
        empty.settings.update(operator="operator-2", **change)
    assert empty.settings.get().operator == ""


def test_a_wrong_guess_under_a_clock_that_is_ahead_locks_nobody_until_then(empty, wait):
    empty.supervisor.set_passphrase(PASSPHRASE)
    wait(365 * clock.DAY)
    for _ in range(5):
        with pytest.raises(WrongPassphrase):
            empty.supervisor.sign_in("wrong horse")
    wait(-365 * clock.DAY)
    empty.supervisor.sign_in(PASSPHRASE)


def test_after_a_hundred_wrong_guesses_only_the_recovery_code_helps(empty, tamper, wait):
    code = empty.supervisor.set_passphrase(PASSPHRASE)
    tamper("UPDATE credentials SET failures = 100")
    wait(clock.DAY)
    with pytest.raises(WrongPassphrase, match="recovery code"):
        empty.supervisor.sign_in(PASSPHRASE)
    empty.supervisor.recover(code, PASSPHRASE)
    empty.supervisor.sign_in(PASSPHRASE)


@pytest.mark.parametrize("bar", ["suspended", "locked", "expired"])
def test_admitting_a_barred_subject_needs_the_supervisor_and_the_trail_says_so(registry, open_registry, bar):
    {
        "suspended": lambda: registry.subjects.suspend(ONE),
        "locked": lambda: [registry.checks.verify(ONE, seen(TWO_LEFT)) for _ in range(5)],
        "expired": lambda: registry.subjects.set_end_date(ONE, date(2001, 1, 1)),
    }[bar]()
    registry.supervisor.set_passphrase(PASSPHRASE)
    other = open_registry()
    assert other.checks.admit(TWO, "Eye patch").entry.reason is None
    with pytest.raises(SupervisorRequired, match=bar):
        other.checks.admit(ONE, "Eye patch")
    entry = registry.audit.get(registry.checks.admit(ONE, "Eye patch").entry.number)
    assert (entry.reason, entry.detail) == (bar, "Eye patch; allowed by the supervisor")
    assert registry.subjects.get(ONE).status == bar


def test_what_the_supervisor_allows_in_checkpoint_mode_is_recorded_as_that(registry):
    registry.supervisor.set_passphrase(PASSPHRASE)
    registry.settings.update(checkpoint_mode=True)
    registry.subjects.photograph(1)
    registry.checks.admit(TWO, "Eye patch")
    entries = registry.audit.entries()[:2]
    assert [(entry.action, entry.subject) for entry in entries] == [("admit", TWO), ("view_capture", ONE)]
    assert all("checkpoint mode; allowed by the supervisor" in entry.detail for entry in entries)
