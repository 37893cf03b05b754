"""Groups, PINs, and someone who lingers."""

import json
import sys
from dataclasses import replace
from datetime import date, timedelta

import pytest

from engine.capture.sources import Kind
from enrollment_db import AuditFilter, InvalidInput, PinRequired, Status, SupervisorRequired
from tests.conftest import command_line
from tests.enrollment_db.conftest import recover
from tests.enrollment_db.eyes import ONE, ONE_LEFT, PASSPHRASE, STRANGER_LEFT, TWO, TWO_LEFT, blank, seen
from tests.enrollment_db.test_attempts import begin, offer

PIN, WRONG = "471100", "000000"


@pytest.fixture
def with_pin(registry):
    registry.subjects.set_pin(ONE, PIN)
    registry.settings.update(require_pin=True)
    return registry


def test_a_used_photograph_opens_no_door_and_counts_as_nobody_let_in(registry, tmp_path):
    log, checks = tmp_path / "log", registry.checks
    program = "import os, sys; open(sys.argv[1] + str(os.getpid()), 'a').write(sys.stdin.read())"
    registry.settings.update(site_command=command_line(sys.executable, "-c", program, log))
    new, again = (checks.verify(ONE, seen(ONE_LEFT, 1)) for _ in range(2))
    results = new, again, checks.identify(seen(ONE_LEFT))
    assert [(each.decision, each.replay) for each in results] == [("match", False)] + [("match", True)] * 2
    summary = registry.audit.summary(date.today() - timedelta(1), date.today() + timedelta(1))
    assert (*summary.by_station.values(), summary.retakes) == ({"match": 1, "retake": 2}, {"replay": 2})
    assert [entry.number for entry in registry.audit.entries(AuditFilter(let_in=True))] == [new.entry]
    registry.close()
    events = [json.loads(line) for file in tmp_path.glob("log*") for line in file.read_text().splitlines()]
    heard = {event["number"]: (event["decision"], event["reason"]) for event in events}
    assert [heard[each.entry] for each in results] == [("match", None)] + [("retake", "replay")] * 2


def test_a_station_lets_in_only_its_groups_and_its_command_hears_them(registry, tmp_path):
    log = tmp_path / "log"
    program = "import sys; open(sys.argv[1], 'a').write(sys.stdin.read())"
    registry.subjects.set_groups(ONE, ["Staff", "night shift", "staff"])
    registry.settings.update(
        admits="lab; NIGHT SHIFT", site_command=command_line(sys.executable, "-c", program, log)
    )
    for check in (
        registry.checks.verify(TWO, seen(TWO_LEFT, 1)),
        registry.checks.identify(seen(TWO_LEFT, 1)),
    ):
        assert (check.decision, check.reason, check.score) == ("denied", "not_admitted_here", None)
    assert registry.checks.identify(seen(ONE_LEFT, 1)).decision == "match"
    assert [subject.id for subject in registry.subjects.search("night")] == [ONE]
    registry.supervisor.set_passphrase(PASSPHRASE)
    registry.supervisor.sign_out()
    with pytest.raises(SupervisorRequired, match="not admitted here"):
        registry.checks.admit(TWO, "Eye patch")
    registry.close()
    events = {event["decision"]: event["groups"] for event in map(json.loads, log.read_text().splitlines())}
    assert events == {"denied": [], "match": ["Staff", "night shift"]}


@pytest.mark.parametrize("subject", [ONE, None])
def test_a_wrong_pin_looks_exactly_like_a_wrong_eye(with_pin, subject):
    def check(eye, pin):
        checks, probe = with_pin.checks, seen(eye, 1)
        result = checks.verify(subject, probe, pin=pin) if subject else checks.identify(probe, pin=pin)
        entry = with_pin.audit.get(result.entry)
        return replace(result, entry=0), (
            entry.outcome,
            entry.subject,
            entry.score,
            entry.reason,
            entry.detail,
        )

    assert check(ONE_LEFT, WRONG) == check(STRANGER_LEFT, PIN) == check(STRANGER_LEFT, WRONG)
    assert [check(ONE_LEFT, pin)[0].decision for pin in (WRONG, PIN)] == ["no_match", "match"]
    with pytest.raises(PinRequired):
        check(ONE_LEFT, "")


@pytest.mark.parametrize("subject", [ONE, None])
def test_a_wrong_pin_ends_no_attempt_early_and_counts_toward_the_lock(with_pin, subject):
    for _ in range(5):
        attempt = begin(with_pin, Kind.VIDEO, subject, pin=WRONG)
        assert [offer(attempt, frame) for frame in (seen(ONE_LEFT, 1), seen(STRANGER_LEFT), blank())] == [
            None
        ] * 3
        assert attempt.finish().decision == "no_match"
    assert with_pin.subjects.get(ONE).status == Status.LOCKED


def test_a_used_photograph_tries_no_pins_and_a_subject_without_one_never_passes(with_pin):
    assert [offer(begin(with_pin, pin=pin), seen(ONE_LEFT)).reason for pin in (PIN, WRONG)] == ["replay"] * 2
    assert with_pin.checks.verify(TWO, seen(TWO_LEFT, 1), pin=PIN).decision == "no_match"
    with pytest.raises(InvalidInput):
        with_pin.subjects.set_pin(TWO, "123")


def test_a_restore_keeps_the_latest_groups_and_pin(with_pin, open_registry, tmp_path, held):
    with_pin.subjects.set_groups(ONE, ["vault"])
    with_pin.backups.create(tmp_path / "older", PASSPHRASE)
    with_pin.subjects.set_groups(ONE, ["lobby"])
    with_pin.subjects.set_pin(ONE, "new PIN")
    with_pin.backups.create(tmp_path / "newer", PASSPHRASE)
    with_pin.backups.restore(tmp_path / "older", PASSPHRASE)
    recover(tmp_path / "older", tmp_path / "elsewhere")
    (elsewhere := open_registry("elsewhere")).settings.update(require_pin=True)
    assert elsewhere.checks.verify(ONE, seen(ONE_LEFT, 1), pin=PIN).decision == "match"
    elsewhere.backups.restore(tmp_path / "newer", PASSPHRASE)
    for each in (with_pin, elsewhere):
        assert each.subjects.get(ONE).groups == ("lobby",)
        assert [each.checks.verify(ONE, seen(ONE_LEFT, 1), pin=pin).reason for pin in (PIN, "new PIN")] == [
            "eye_or_pin",
            None,
        ]
    assert b"new PIN" not in held()


def test_someone_who_lingers_passes_once_and_the_next_person_at_once(registry):
    results = [
        offer(begin(registry, subject=None, just_passed=last), probe)
        for last, probe in ((None, seen(ONE_LEFT, 1)), (ONE, seen(ONE_LEFT, 2)), (ONE, seen(TWO_LEFT, 1)))
    ]
    assert [(each.decision, each.reason) for each in results] == [
        ("match", None),
        ("denied", "just_passed"),
        ("match", None),
    ]
    assert registry.audit.count(AuditFilter(action="identify")) == 2
