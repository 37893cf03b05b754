import json
import socket
import sys
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta

import pytest

import engine
from engine.capture.photograph import Side
from enrollment_db import AuditFilter, InvalidInput, Status, StoreError, UnknownSubject
from enrollment_db.checking import comparing, concluding, site_command
from enrollment_db.enrolling.duplicates import DuplicateSearch
from enrollment_db.support import clock
from tests.conftest import command_line
from tests.enrollment_db.conftest import on
from tests.enrollment_db.eyes import (
    CONSENT,
    ONE,
    ONE_LEFT,
    ONE_RIGHT,
    PASSPHRASE,
    STRANGER_LEFT,
    TWO,
    TWO_LEFT,
    blank,
    resaved,
    seen,
)


def fail(registry, times=1):
    return [registry.checks.verify(ONE, seen(STRANGER_LEFT)) for _ in range(times)][-1]


def genuine(registry):
    return registry.checks.verify(ONE, seen(ONE_LEFT, 1))


def test_a_fresh_capture_verifies_and_identifies_its_owner_only(registry):
    verified, identified = genuine(registry), registry.checks.identify(seen(TWO_LEFT, 1))
    assert (verified.decision, verified.subject, verified.replay, verified.reason) == (
        "match",
        ONE,
        False,
        None,
    )
    assert verified.fmr <= engine.DEFAULT_FMR
    assert (identified.decision, identified.subject, identified.name) == ("match", TWO, f"Name of {TWO}")
    assert registry.checks.verify(TWO, seen(ONE_LEFT, 1)).decision == "no_match"
    stranger = registry.checks.identify(seen(STRANGER_LEFT))
    assert (stranger.decision, stranger.subject, stranger.capture_id) == ("no_match", None, None)


def test_an_empty_gallery_matches_nobody(empty):
    assert empty.checks.identify(seen(ONE_LEFT)).decision == "no_match"
    with pytest.raises(UnknownSubject):
        genuine(empty)


def test_what_is_not_a_retina_is_a_retake(registry):
    checks = [registry.checks.verify(ONE, blank()), registry.checks.identify(blank())]
    assert [(check.decision, check.reason) for check in checks] == [("retake", blank().quality.reason)] * 2


def test_either_eye_is_enough_and_the_side_that_is_not_enrolled_says_so(registry):
    other_side = registry.checks.verify(ONE, seen(ONE_RIGHT, 1))
    assert (other_side.decision, other_side.reason) == ("no_match", "side_not_enrolled")
    assert fail(registry).reason != "side_not_enrolled"
    registry.enrollment.enroll(ONE, [seen(ONE_RIGHT)], consent=CONSENT, new_eye=True)
    check = registry.checks.verify(ONE, seen(ONE_RIGHT, 1))
    assert (check.decision, check.capture_id) == ("match", registry.subjects.captures(ONE)[1].id)


def test_a_wrongly_detected_side_does_not_spoil_a_match(registry):
    assert registry.checks.verify(ONE, replace(seen(ONE_LEFT, 1), side=Side.RIGHT)).decision == "match"


def test_the_threshold_setting_and_every_capture_reach_the_decision(registry, monkeypatch):
    registry.enrollment.enroll(ONE, [seen(ONE_RIGHT)], consent=CONSENT, new_eye=True)
    registry.settings.update(threshold=1e-8)
    calls, decide = [], engine.decide
    monkeypatch.setattr(
        engine, "decide", lambda *values, **terms: calls.append(terms) or decide(*values, **terms)
    )
    genuine(registry)
    registry.checks.identify(seen(ONE_LEFT, 1))
    assert calls == [{"threshold": 1e-8, "chances": 2}, {"threshold": 1e-8, "chances": 1, "gallery": 3}]


def test_nobody_is_named_when_two_subjects_pass(registry, monkeypatch):
    monkeypatch.setattr(DuplicateSearch, "refusal", lambda *_: None)
    registry.enrollment.enroll("synthetic-twin", [seen(ONE_LEFT, 2)], consent=CONSENT)
    check = registry.checks.identify(seen(ONE_LEFT, 1))
    assert (check.decision, check.reason, check.subject) == ("no_match", "ambiguous", None)


def test_a_chosen_file_that_is_the_enrolled_photograph_is_reported_and_stands(registry):
    checks = [registry.checks.verify(ONE, resaved(ONE_LEFT)), registry.checks.identify(seen(ONE_LEFT))]
    assert [(check.decision, check.replay) for check in checks] == [("match", True)] * 2
    assert [genuine(registry).replay for _ in range(2)] == [False, False]


def test_five_failures_lock_for_thirty_seconds_in_every_process(registry, open_registry, wait):
    assert fail(registry, 4).until is None
    assert fail(registry).until == clock.to_datetime(clock.now() + 30)
    other = open_registry()
    for check in (genuine(other), other.checks.identify(seen(ONE_LEFT, 1))):
        assert (check.decision, check.reason, check.subject, check.score) == ("denied", "locked", ONE, None)
    assert other.checks.verify(TWO, seen(TWO_LEFT, 1)).decision == "match"
    wait(31)
    assert genuine(other).decision == "match"


def test_the_lock_doubles_up_to_fifteen_minutes(registry, wait):
    fail(registry, 4)
    locks = []
    for _ in range(7):
        locks.append(round(fail(registry).until.timestamp() - clock.now()))
        wait(locks[-1] + 1)
    assert locks == [30, 60, 120, 240, 480, 900, 900]


def test_only_a_match_or_an_unlock_clears_the_failures(registry):
    fail(registry, 4)
    genuine(registry)
    fail(registry, 4)
    registry.checks.verify(ONE, blank())
    registry.checks.admit(ONE, "Known to the operator")
    assert fail(registry).until
    registry.subjects.unlock(ONE)
    assert fail(registry, 4).until is None


def test_retakes_have_a_larger_allowance_of_their_own(registry):
    locks = [registry.checks.verify(ONE, blank()).until is not None for _ in range(20)]
    assert locks == [False] * 19 + [True]


def test_a_suspension_or_erasure_during_a_check_is_honored(registry, open_registry, monkeypatch):
    other, compare = open_registry(), comparing.against_subject
    changes = iter([other.subjects.suspend, other.subjects.erase])
    monkeypatch.setattr(
        comparing, "against_subject", lambda probe, **terms: (next(changes)(ONE), compare(probe, **terms))[1]
    )
    assert genuine(registry).decision == "denied"
    registry.subjects.resume(ONE)
    with pytest.raises(UnknownSubject):
        genuine(registry)


def test_a_subject_is_denied_while_suspended_and_after_the_end_date(registry):
    registry.subjects.suspend(ONE)
    assert genuine(registry).reason == registry.checks.identify(seen(ONE_LEFT, 1)).reason == "suspended"
    registry.subjects.resume(ONE)
    registry.subjects.set_end_date(ONE, date.today() + timedelta(days=1))
    assert genuine(registry).decision == "match"
    registry.subjects.set_end_date(ONE, date.today() - timedelta(days=1))
    assert genuine(registry).reason == "expired"


def test_retention_runs_three_years_from_the_last_match(registry, wait):
    wait(1095 * clock.DAY)
    assert genuine(registry).decision == "match"
    wait(2 * clock.DAY)
    assert [subject.status for subject in registry.subjects.search()] == [Status.ACTIVE, Status.EXPIRED]
    assert registry.checks.verify(TWO, seen(TWO_LEFT, 1)).decision == "denied"


def test_there_is_no_match_if_its_entry_cannot_be_written(registry, monkeypatch):
    def full(*_, **__):
        raise StoreError("The disk is full.")

    fail(registry, 2)
    monkeypatch.setattr(concluding, "record", full)
    with pytest.raises(StoreError):
        genuine(registry)
    assert registry.subjects.get(ONE).failures == 2


def test_a_manual_admission_is_never_logged_as_a_match(registry):
    entry = registry.checks.admit(ONE, "Eye patch").entry
    assert (entry.action, entry.outcome, entry.subject, entry.detail) == (
        "admit",
        "manual_admission",
        ONE,
        "Eye patch",
    )
    assert registry.audit.count(AuditFilter(outcome="match")) == 0


def test_the_site_command_hears_of_each_attempt_and_sees_no_secret(registry, tmp_path, monkeypatch):
    for name in ("SUPERVISOR_PASSPHRASE", "OPERATOR_PASSPHRASE", "RECOVERY_CODE", "PIN"):
        monkeypatch.setenv(f"RETINAID_{name}", PASSPHRASE)
    log = tmp_path / "door log"
    program = f"import os,sys; assert {PASSPHRASE!r} not in os.environ.values();"
    program += "open(sys.argv[1],'a').write(sys.stdin.read())"
    registry.settings.update(site_command=command_line(sys.executable, "-c", program, log))
    entries = [
        genuine(registry).entry,
        fail(registry).entry,
        registry.checks.admit(None, "Visitor").entry.number,
    ]
    registry.close()
    events = {event["number"]: event for event in map(json.loads, log.read_text().splitlines())}
    heard = [(events[number]["decision"], events[number]["subject"]) for number in entries]
    assert heard == [("match", ONE), ("no_match", ONE), ("manual_admission", None)]


@pytest.mark.parametrize("command", [["no-such-door-opener"], [sys.executable, "-c", "exit(3)"]])
def test_a_failing_site_command_is_reported_and_blocks_nothing(registry, command):
    failures = []
    registry.checks.on_site_failure = failures.append
    registry.settings.update(site_command=command_line(*command))
    assert genuine(registry).decision == "match"
    registry.close()
    assert len(failures) == 1


@on("embedded")
@pytest.mark.parametrize("ending", ["child.wait()", "pass"])
def test_a_site_commands_children_get_its_time_and_no_more(registry, monkeypatch, ending):
    monkeypatch.setattr(site_command, "TIMEOUT_SECONDS", 5)
    python = sys.executable, "-S", "-c"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(30)
        child = f"import socket, time; line = socket.create_connection({listener.getsockname()});"
        child += "time.sleep(0.3); line.send(b'early'); time.sleep(30); line.send(b'late')"
        parent = f"import subprocess, sys; child = subprocess.Popen(sys.argv[1:]); {ending}"
        registry.settings.update(site_command=command_line(*python, parent, *python, child))
        genuine(registry)
        with listener.accept()[0] as line:
            assert line.recv(10) == b"early"
            with suppress(ConnectionResetError):  # How Windows tells that the child has gone.
                assert line.recv(10) == b""


def test_after_a_hundred_failures_in_a_row_only_unlocking_helps(registry, tamper, wait):
    tamper("UPDATE subjects SET failures = 98")
    fail(registry)
    wait(901)
    assert fail(registry).until is None
    wait(30 * clock.DAY)
    assert (genuine(registry).reason, registry.subjects.get(ONE).status) == ("locked", Status.LOCKED)
    registry.subjects.unlock(ONE)
    assert genuine(registry).decision == "match"


@pytest.mark.parametrize("bar", ["lock", "suspend"])
def test_a_failed_search_gives_no_score_against_a_barred_subject(registry, bar):
    probe = seen(STRANGER_LEFT)
    scores = {each: registry.checks.verify(each, probe).score for each in (ONE, TWO)}
    closest = max(scores, key=scores.get)
    assert registry.checks.identify(probe).score == scores[closest] > min(scores.values())
    for _ in range(4):
        registry.checks.verify(closest, probe) if bar == "lock" else registry.subjects.suspend(closest)
    assert registry.checks.identify(probe).score == registry.audit.entries()[0].score == min(scores.values())


def test_a_clock_that_was_reset_expires_nobody_and_lets_nobody_back_in(registry, wait):
    registry.subjects.set_end_date(TWO, date.today() - timedelta(days=1))
    wait(-12 * 365 * clock.DAY)
    assert genuine(registry).decision == "match"
    assert registry.checks.verify(TWO, seen(TWO_LEFT, 1)).reason == "expired"
    registry.enrollment.enroll("synthetic-03", [seen(STRANGER_LEFT)], consent=CONSENT)
    with pytest.raises(InvalidInput, match="clock"):
        registry.subjects.purge_expired()
    wait(12 * 365 * clock.DAY)
    assert registry.subjects.purge_expired() == [TWO]


def test_a_clock_that_is_a_little_behind_shortens_nobodys_retention(registry, wait):
    registry.settings.update(retention_days=30)
    wait(-60 * clock.DAY)
    genuine(registry)
    wait(60 * clock.DAY)
    assert registry.subjects.purge_expired() == []


def test_a_lock_set_by_a_clock_that_was_ahead_does_not_last_until_then(registry, wait):
    wait(365 * clock.DAY)
    fail(registry, 5)
    wait(-365 * clock.DAY)
    assert genuine(registry).decision == "match"


def test_the_trail_has_each_checks_source_and_each_unknown_id(registry):
    registry.checks.verify(ONE, seen(ONE_LEFT, 1), source="incoming/a.jpg")
    for unknown in (
        lambda: registry.checks.verify("nobody", seen(ONE_LEFT, 1), source="b.jpg"),
        lambda: registry.checks.admit("no one", "Visitor"),
    ):
        with pytest.raises(UnknownSubject):
            unknown()
    assert [
        (each.action, each.outcome, each.reason, each.detail) for each in registry.audit.entries()[:3]
    ] == [
        ("admit", "error", "unknown_subject", "id no one"),
        ("verify", "error", "unknown_subject", "id nobody; b.jpg"),
        ("verify", "match", None, "incoming/a.jpg"),
    ]
