import inspect

import pytest

from enrollment_db import AccessRefused, InvalidInput, Permission, Role, SignInRequired, WrongPassphrase
from enrollment_db.access.session import Session
from enrollment_db.support import clock
from tests.enrollment_db.conftest import recover
from tests.enrollment_db.eyes import ONE, ONE_LEFT, PASSPHRASE, TWO, seen


@pytest.fixture
def acting(registry, open_registry):
    """acting(role) is another process, with that role's account signed in."""
    registry.supervisor.set_passphrase(PASSPHRASE)
    for role in Role:
        registry.operators.add(f"the-{role}", role, PASSPHRASE)

    def signed_in(role):
        other = open_registry()
        other.operators.sign_in(f"the-{role}", PASSPHRASE)
        return other

    return signed_in


def test_without_a_sign_in_only_checks_touch_people(acting, open_registry):
    nobody = open_registry()
    assert nobody.operators.permissions() == {Permission.PUBLIC, Permission.CHECK, Permission.MAINTAIN}
    assert nobody.checks.identify(seen(ONE_LEFT, 1)).subject == ONE
    for action in (
        nobody.subjects.search,
        nobody.audit.entries,
        nobody.audit.recent_checks,
        nobody.operators.all,
        lambda: nobody.subjects.count("synthetic"),
        lambda: nobody.subjects.get(ONE),
        lambda: nobody.subjects.captures(ONE),
        lambda: nobody.subjects.photograph(1),
        lambda: nobody.subjects.suspend(ONE),
        lambda: nobody.checks.admit(None, "Visitor"),
        lambda: nobody.enrollment.review("", [seen(ONE_LEFT, 1)]),
        lambda: nobody.operators.set_passphrase("the-guard", PASSPHRASE),
    ):
        with pytest.raises(SignInRequired):
            action()


def test_every_part_of_the_registry_reaches_the_store_through_the_session(empty):
    parts = [part for name, part in vars(empty).items() if not name.startswith("_")]
    assert len(parts) >= 9
    for part in parts:
        assert isinstance(part._session, Session)
        assert "store.read(" not in inspect.getsource(type(part))
        assert "store.write(" not in inspect.getsource(type(part))


def test_two_processes_keep_their_own_operators(acting, registry):
    guard, enroller = acting(Role.GUARD), acting(Role.ENROLLER)
    guard.subjects.suspend(ONE)
    enroller.subjects.resume(ONE)
    guard.checks.verify(ONE, seen(ONE_LEFT, 1))
    assert [entry.operator for entry in registry.audit.entries()[:3]] == [
        "the-guard",
        "the-enroller",
        "the-guard",
    ]
    assert [entry.action for entry in guard.audit.recent_checks()] == ["verify"]


def test_two_processes_keep_their_own_typed_names_too(registry, open_registry):
    other = open_registry()
    registry.settings.update(operator="operator-1")
    other.settings.update(operator="operator-2")
    names = [each.checks.admit(None, "Visitor").entry.operator for each in (registry, other, open_registry())]
    assert names == ["operator-1", "operator-2", "operator-2"]


def test_a_guard_admits_at_a_checkpoint_but_nobody_who_is_barred(acting):
    guard = acting(Role.GUARD)
    guard.settings.update(checkpoint_mode=True)
    guard.subjects.suspend(TWO)
    guard.checks.admit(ONE, "Eye patch")
    for action in (lambda: guard.checks.admit(TWO, "Eye patch"), lambda: guard.subjects.photograph(1)):
        with pytest.raises(AccessRefused, match="guard"):
            action()
    assert acting(Role.SUPERVISOR).checks.admit(TWO, "Escorted").entry.reason == "suspended"


@pytest.mark.parametrize("change", ["disable", "passphrase", "role"])
def test_a_change_of_an_account_holds_at_once_where_it_is_signed_in(acting, registry, change):
    guard = acting(Role.GUARD)
    {
        "disable": lambda: registry.operators.disable("The-Guard"),
        "passphrase": lambda: registry.operators.set_passphrase("the-guard", "another passphrase"),
        "role": lambda: registry.operators.set_role("the-guard", Role.AUDITOR),
    }[change]()
    with pytest.raises(AccessRefused):
        guard.subjects.suspend(ONE)


def test_an_operator_changes_their_own_passphrase_and_no_other(acting):
    guard = acting(Role.GUARD)
    guard.operators.set_passphrase("the-guard", "another passphrase")
    assert guard.operators.current.name == "the-guard"
    with pytest.raises(AccessRefused):
        guard.operators.set_passphrase("the-auditor", "another passphrase")


def test_guessing_locks_one_account_and_tells_no_names(acting, registry, open_registry, wait):
    other, messages = open_registry().operators, set()
    for name in ["the-guard"] * 5 + ["a secret typed as a name"]:
        with pytest.raises(WrongPassphrase) as refusal:
            other.sign_in(name, "wrong horse")
        messages.add(str(refusal.value))
    assert len(messages) == 1
    assert "secret" not in str(registry.audit.entries())
    with pytest.raises(WrongPassphrase, match="Wait"):
        acting(Role.GUARD)
    assert [each.name for each in acting(Role.SUPERVISOR).operators.all() if each.locked] == ["the-guard"]
    wait(clock.DAY)
    acting(Role.GUARD)


def test_a_store_always_keeps_a_supervisor(empty):
    with pytest.raises(InvalidInput, match="supervisor"):
        empty.operators.add("first", Role.GUARD, PASSPHRASE)
    empty.operators.add("first", Role.SUPERVISOR, PASSPHRASE)
    empty.operators.sign_in("first", PASSPHRASE)
    for change in (
        lambda: empty.operators.disable("first"),
        lambda: empty.operators.set_role("first", Role.GUARD),
    ):
        with pytest.raises(InvalidInput, match="last supervisor"):
            change()
    empty.operators.add("second", Role.SUPERVISOR, PASSPHRASE)
    empty.operators.disable("first")


@pytest.mark.parametrize("name", ["Supervisor", "THE-GUARD", "the-gu\u200bard", "(not signed in)", ""])
def test_no_account_can_pass_for_another(acting, registry, name):
    with pytest.raises(InvalidInput):
        registry.operators.add(name, Role.GUARD, PASSPHRASE)


def test_a_restore_enables_no_account_and_a_new_machine_gets_them_all(
    acting, registry, open_registry, tmp_path
):
    registry.backups.create(tmp_path / "backup", PASSPHRASE)
    accounts = registry.operators.all()
    registry.operators.disable("the-guard")
    registry.backups.restore(tmp_path / "backup", PASSPHRASE)
    with pytest.raises(WrongPassphrase, match="disabled"):
        acting(Role.GUARD)
    recover(tmp_path / "backup", tmp_path / "elsewhere")
    restored = open_registry("elsewhere")
    restored.operators.sign_in("the-supervisor", PASSPHRASE)
    assert restored.operators.all() == accounts
