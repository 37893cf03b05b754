import pytest

from engine.capture.photograph import Side
from enrollment_db import InvalidInput, SupervisorRequired, WrongPassphrase
from tests.enrollment_db.eyes import (
    CONSENT,
    ONE,
    ONE_LEFT,
    PASSPHRASE,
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
        lambda: other.upkeep.protect_key(PASSPHRASE),
        other.upkeep.rotate_key,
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
    assert registry.settings.update(operator="operator-2", checkpoint_mode=True).checkpoint_mode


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
        {"colour": "red"},
        {"site_command": "door 'open"},
        {"backup_folder": "backups"},
    ],
)
def test_a_bad_setting_changes_nothing(empty, change):
    with pytest.raises(InvalidInput):
        empty.settings.update(operator="operator-2", **change)
    assert empty.settings.get().operator == ""
