import pytest

from tests.enrollment_db.eyes import CONSENT, ONE, ONE_LEFT, PASSPHRASE, TWO


@pytest.fixture
def door(enrolled, retinaid, postgres, tmp_path, monkeypatch):
    """The `retinaid` of a door. The plain one is the desk's."""
    monkeypatch.setenv("RETINAID_INVITE_PASSPHRASE", PASSPHRASE)

    def at_door(*arguments):
        return retinaid(*arguments, "--store", tmp_path / "door.db")

    assert retinaid("site", "create", postgres.empty_database("new")).code == 0
    assert retinaid("site", "invite", "door-1", tmp_path / "invitation", "--kind", "door").code == 0
    assert at_door("site", "join", tmp_path / "invitation").code == 0
    return at_door


def test_a_door_checks_the_desks_roster_until_it_is_revoked(door, retinaid, image):
    assert door("identify", image(ONE_LEFT, 1), "--json").records[0]["subject"] == ONE
    assert retinaid("audit", "--limit", 1, "--json").records[0]["station"] == "door-1"
    assert [
        door(*command).code for command in (("suspend", TWO), ("doctor",), ("settings", "source=camera:0"))
    ] == [0] * 3
    assert [
        door(*command).code
        for command in (("resume", TWO), ("enroll", ONE, image(ONE_LEFT, 2), "--consent", CONSENT))
    ] == [2, 2]
    assert retinaid("site", "revoke", "door-1").code == 0
    listed = {each["station"]: each["status"] for each in retinaid("site", "stations", "--json").records}
    assert (listed.pop("door-1"), list(listed.values())) == ("revoked", ["active"])
    assert door("verify", ONE, image(ONE_LEFT, 1), "--json").records[0]["reason"] == "station_revoked"


def test_without_the_server_a_check_is_an_error_and_an_admission_waits(door, retinaid, image, postgres):
    postgres.stop()
    try:
        [check] = door("verify", ONE, image(ONE_LEFT, 1), "--json").records
        assert (check["decision"], check["reason"]) == ("error", "site_unavailable")
        assert door("admit", ONE, "--reason", "Server away", "--json").records[0]["waiting"]
        assert "waiting for it: 1" in door("doctor").out
    finally:
        postgres.start()
    door("settings")
    assert [each["subject"] for each in retinaid("audit", "--action", "admit", "--json").records] == [ONE]
