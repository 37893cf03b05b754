import sys
from contextlib import closing, contextmanager

import pytest

from enrollment_db import AuditFilter, Registry, StationKind
from gui.wording import trail
from tests.enrollment_db.postgres import LENDER, PASSWORD, shared_server
from tests.enrollment_db.relay import Relay
from tests.gui.driver import PASSPHRASE

on_linux = pytest.mark.skipif(sys.platform != "linux" and not LENDER, reason="needs a server on Linux")
FAILURES = ["down", pytest.param("frozen", marks=on_linux)]


@contextmanager
def outage(failure, server, network):
    try:
        if failure == "frozen":
            server.freeze()
        else:
            network.state = "down"
        yield
    finally:
        network.state = "up"
        if failure == "frozen":
            server.thaw()


@pytest.fixture
def other(tmp_path):
    """Another computer's empty store."""
    with Registry.open(tmp_path / "door" / "store.db", key_file=tmp_path / "door.key") as opened:
        yield opened


def test_a_site_is_made_joined_and_left_in_the_window(other, start, registry, enroll, will_choose, tmp_path):
    enroll(1)
    desk = start(demo=True)
    desk.go("Site")
    desk.press("Make a site…")
    desk.type("Database address", shared_server().empty_database("windows").replace(f":{PASSWORD}", ""))
    desk.type("That user's password", PASSWORD, enter=True)
    desk.press("Invite a station…")
    desk.type("Station name", "north")
    will_choose(*[tmp_path / "invitation"] * 2)
    desk.type_twice("The invitation's passphrase", PASSPHRASE)
    desk.wait(lambda: "Invited" in desk.column(2))

    door = start(other, demo=True)
    door.go("Site")
    door.press("Join a site…")
    door.type("The invitation's passphrase", PASSPHRASE, enter=True)
    door.read("This station is a door")
    assert not {"Enroll", "History", "Summary"} & set(door.screens())
    assert other.subjects.count() == 1

    desk.select("north", "Site")
    desk.press("Revoke…")
    desk.press("Revoke")
    door.wait(lambda: door.screens() == ["Site"] and door.screen.rejoin.isVisible())
    door.read("shut out")


@pytest.mark.parametrize("failure", FAILURES)
def test_without_the_server_a_door_says_why_admits_and_recovers(
    other, start, registry, enroll, photograph, tmp_path, failure
):
    enroll(1)
    server = shared_server()
    registry.site.create(server.empty_database("windows"))
    with closing(Relay(server.port)) as network:
        url = server.url("windows", ports=[network.port])
        registry.site.invite("north", tmp_path / "invitation", StationKind.DOOR, PASSPHRASE, url=url)
        other.site.join(tmp_path / "invitation", PASSPHRASE)
        door = start(other, demo=True)
        door.read("Ready")
        with outage(failure, server, network):
            door.wait(lambda: door.screen.result_card.word.text() == "No server")
            door.read("is out of reach")
            door.type("Subject id", "synthetic-1", enter=True)
            assert door.screen.result_card.word.text() == "No server"
            other.settings.update(delete_consumed=True)
            door.press("Admit manually…")
            door.type("Reason", "Known to the guard", enter=True)
            door.read("Kept here until the server is back")

        door.wait(lambda: "out of reach" not in door.words())
        door.type("Subject id", "synthetic-1")
        door.drop(photograph(1, 1))

        assert door.decision() == "Match"
        door.wait(lambda: not door.station.site.waiting)
        assert registry.audit.count(AuditFilter(action="admit", station="north")) == 1
        [change] = registry.audit.entries(AuditFilter(action="settings", station="north"))
        assert trail.detail(change) == "Deleting used photographs turned on · made without the server"
