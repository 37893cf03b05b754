import pytest

from tests.enrollment_db.eyes import CONSENT, ONE, ONE_LEFT, PASSPHRASE, TWO

ROLES = ("guard", "enroller", "auditor", "supervisor")


@pytest.fixture
def acting(enrolled, retinaid, monkeypatch):
    """acting(role) is the `retinaid` of that role's account, or with None, of nobody."""

    def sign_in(role):
        monkeypatch.setenv("RETINAID_OPERATOR", f"the-{role}" if role else "")
        return retinaid

    monkeypatch.setenv("RETINAID_NEW_PASSPHRASE", PASSPHRASE)
    monkeypatch.setenv("RETINAID_OPERATOR_PASSPHRASE", PASSPHRASE)
    for role in reversed(ROLES):
        assert sign_in("supervisor")("operators", "add", f"the-{role}", "--role", role).code == 0
    return sign_in


def test_each_role_can_run_its_own_commands_and_no_others(acting, image, tmp_path):
    guards = {"guard", "enroller", "supervisor"}
    enrollers, auditors = guards - {"guard"}, {"auditor", "supervisor"}
    allowed = {
        ("verify", ONE, image(ONE_LEFT, 1)): {None, *ROLES},
        ("admit", ONE, "--reason", "Eye patch"): guards,
        ("audit", "--recent"): set(ROLES),
        ("suspend", TWO): guards,
        ("resume", TWO): enrollers,
        ("unlock", TWO): enrollers,
        ("subjects",): enrollers,
        ("enroll", ONE, image(ONE_LEFT, 2), "--consent", CONSENT): enrollers,
        ("audit",): auditors,
        ("audit", "--export", tmp_path / "trail.csv"): auditors,
        ("operators",): {"supervisor"},
        ("settings", "retention_days=30"): {"supervisor"},
        ("export", ONE, tmp_path / "data.zip"): {"supervisor"},
        ("erase", TWO, "--yes"): {"supervisor"},
    }
    for command, roles in allowed.items():
        codes = {role: acting(role)(*command).code for role in (None, *ROLES)}
        assert codes == {role: 0 if role in roles else 2 for role in codes}, command


def test_the_trail_names_who_was_signed_in(acting, image):
    acting("guard")("verify", ONE, image(ONE_LEFT, 1))
    acting(None)("verify", ONE, image(ONE_LEFT, 1))
    entries = acting("auditor")("audit", "--action", "verify", "--json").records
    assert [entry["operator"] for entry in entries] == ["(not signed in)", "the-guard"]


def test_accounts_are_listed_disabled_and_enabled(acting):
    acting("supervisor")("operators", "disable", "the-guard")
    listed = acting("supervisor")("operators", "--json").records
    assert [each["name"] for each in listed if each["status"] == "disabled"] == ["the-guard"]
    assert (
        acting("guard")("suspend", ONE).code,
        acting("supervisor")("operators", "disable", "the-supervisor").code,
    ) == (2, 2)
    acting("supervisor")("operators", "enable", "the-guard")
    assert acting("guard")("suspend", ONE).code == 0


def test_the_supervisor_passphrase_keeps_its_meaning_and_raises_no_named_operator(acting, monkeypatch):
    assert acting("supervisor")("supervisor", "set").code == 0
    monkeypatch.setenv("RETINAID_SUPERVISOR_PASSPHRASE", PASSPHRASE)
    assert [acting(role)("erase", ONE, "--yes").code for role in ("guard", None)] == [2, 0]
