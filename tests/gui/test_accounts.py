import pytest
from PySide6.QtCore import Qt

from enrollment_db import Role
from tests.gui.driver import PASSPHRASE


@pytest.fixture
def at_work(start, accounts):
    """at_work(name) is the window, with that account signed in."""

    def sign_in(name, **options):
        operator = start(demo=True, **options)
        operator.sign_in_as(name, PASSPHRASE)
        operator.wait(lambda: operator.screen)
        return operator

    return sign_in


def test_the_first_account_makes_everybody_sign_in(operator, registry):
    operator.go("Accounts")
    operator.press("Add an account…")
    operator.type("Account name", "supervisor-1")
    operator.type_twice("Passphrase", PASSPHRASE)
    operator.read("Sign in at")
    assert operator.screens() == []
    operator.sign_in_as("supervisor-1", "a wrong one")
    operator.read("is wrong")
    operator.sign_in_as("supervisor-1", PASSPHRASE)
    operator.press("Add an account…")
    operator.type("Account name", "guard-1")
    operator.type_twice("Passphrase", PASSPHRASE)

    operator.wait(lambda: set(operator.column(1)) == {"Guard", "Supervisor"})
    assert registry.audit.entries()[0].operator == "supervisor-1"


def test_the_supervisors_five_minutes_end_no_later_shift(operator, registry):
    registry.supervisor.set_passphrase(PASSPHRASE)
    registry.supervisor.sign_out()
    operator.wait(lambda: operator.station.state.has_supervisor)
    operator.go("Accounts")
    operator.press("Add an account…")
    operator.type("Account name", "guard-1")
    operator.type_twice("Passphrase", PASSPHRASE)
    operator.press("Stay signed in for 5 minutes")
    operator.sign_in(PASSPHRASE)
    operator.wait(lambda: operator.station.state.operator)

    assert not operator.station.supervision.staying


def test_each_role_is_offered_only_its_screens(at_work):
    operator = at_work("guard-1")
    assert operator.screens() == ["Check"]
    for name, screens in (
        ("auditor-1", ["History", "Summary"]),
        ("enroller-1", ["Check", "Enroll", "Subjects", "Inspect", "Cross-check"]),
    ):
        operator.choose("Operator", "Change shift")
        operator.sign_in_as(name, PASSPHRASE)
        operator.wait(lambda screens=screens: operator.screens() == screens)
        assert operator.screen.accessibleName() == screens[0]


def test_a_role_is_changed_and_the_last_supervisor_stays(at_work, registry):
    operator = at_work("supervisor-1")
    operator.select("guard-1", "Accounts")
    operator.press("Change role…")
    operator.pick("Role", Role.ENROLLER)
    operator.press("Change role")
    operator.read("guard-1 now has the role enroller")
    operator.select("supervisor-1", "Accounts")
    operator.press("Disable…")
    operator.press("Disable")

    operator.read("the last supervisor")
    assert not any(account.disabled for account in registry.operators.all())


def test_a_disabled_account_is_out_at_once(at_work, registry):
    operator = at_work("enroller-1")
    with registry.operators.approved_by("supervisor-1", PASSPHRASE):
        registry.operators.disable("enroller-1")

    operator.read("Sign in at")


def test_idle_time_locks_and_only_the_same_operator_gets_the_dialog_back(at_work, qtbot):
    operator = at_work("guard-1")
    idle = operator.window.lock.idle
    assert idle.isActive()
    operator.wait(operator.window.isActiveWindow)
    idle.stop()
    idle.setTimerType(Qt.TimerType.PreciseTimer)
    idle.start()
    operator.wait(lambda: idle.remainingTime() < idle.interval() - 300)
    before = idle.remainingTime()
    qtbot.keyClick(operator.window.windowHandle(), Qt.Key.Key_1)
    assert idle.remainingTime() > before

    for name, is_back in ("guard-1", True), ("enroller-1", False):
        if operator.front is operator.window:
            operator.press("Admit manually…")
        idle.start(1)
        operator.read("Locked. Sign in")
        assert (operator.front, operator.screens()) == (operator.window, [])
        operator.sign_in_as(name, PASSPHRASE)
        operator.wait(lambda: operator.screen)
        assert (operator.front is not operator.window) == is_back


def test_a_guard_suspends_and_needs_approval_to_admit_the_suspended(enroll, request, registry):
    enroll(1)
    operator = request.getfixturevalue("at_work")("guard-1")
    operator.type("Subject id", "synthetic-1")
    operator.press("Suspend…")
    operator.press("Suspend")
    operator.read("Suspended synthetic-1")
    operator.press("Admit manually…")
    operator.type("Reason", "Collecting their things", enter=True)
    operator.sign_in_as("enroller-1", PASSPHRASE)
    operator.read("enroller-1 has the role enroller")
    operator.sign_in_as("supervisor-1", PASSPHRASE)
    operator.read("is suspended, and stays so")

    assert registry.audit.recent_checks()[0].operator == "supervisor-1"
    assert registry.operators.current.name == "guard-1"


def test_a_shift_changes_inside_checkpoint_mode_and_idleness_only_signs_out(at_work, registry, camera):
    operator = at_work("guard-1", camera=camera)
    operator.press("Checkpoint mode")
    operator.press("Start")
    operator.press("Change shift…")
    operator.sign_in_as("enroller-1", PASSPHRASE)
    operator.press("Admit manually…")
    operator.type("Reason", "Visitor", enter=True)
    operator.read("Manual entry")
    assert registry.audit.recent_checks()[0].operator == "enroller-1"

    operator.window.lock.idle.start(1)
    operator.read("Nobody is signed in")
    assert operator.window.isFullScreen()
    assert registry.operators.current is None
    operator.press("Leave checkpoint mode")
    operator.sign_in_as("supervisor-1", PASSPHRASE)
    operator.read("Sign in at")
