import csv
import platform
from datetime import date

import pytest

from enrollment_db import AuditFilter, StoreDamaged
from enrollment_db.audit import chain
from enrollment_db.store import entries
from enrollment_db.support import clock
from tests.enrollment_db.eyes import (
    ONE,
    ONE_LEFT,
    STRANGER_LEFT,
    TWO,
    blank,
    seen,
)


@pytest.fixture
def trail(registry, monkeypatch):
    monkeypatch.setattr(chain, "PAGE", 2)
    registry.settings.update(operator="=operator-1", retention_days=30)
    registry.checks.verify(ONE, seen(ONE_LEFT, 1), source=f"{ONE}.jpg")
    registry.checks.admit(TWO, "Eye patch")
    registry.checks.identify(seen(STRANGER_LEFT))
    return registry.audit


def test_every_action_is_listed_with_its_operator_and_station(trail):
    entries = trail.entries()
    assert [entry.action for entry in entries] == [
        "identify",
        "admit",
        "verify",
        *["settings"] * 2,
        *["enroll"] * 2,
    ]
    assert {(entry.operator, entry.station) for entry in entries[:3]} == {("=operator-1", platform.node())}
    assert list(trail.each()) == entries
    assert trail.get(5) == entries[2]
    assert trail.verify() == trail.count() == 7


def test_entries_are_filtered_by_subject_outcome_and_day(trail, registry, wait):
    wait(3 * clock.DAY)
    registry.subjects.suspend(ONE)
    day = date.fromtimestamp(clock.now())
    assert trail.count(AuditFilter(subject=ONE)) == 3
    assert trail.count(AuditFilter(subject="nobody")) == 0
    assert trail.count(AuditFilter(subject=ONE, outcome="match")) == 1
    assert [entry.action for entry in trail.entries(AuditFilter(since=day, until=day))] == ["suspend"]
    assert trail.count(AuditFilter(until=date.fromtimestamp(clock.now() - clock.DAY))) == 7


def test_the_export_is_recorded_and_holds_no_formula(trail, tmp_path):
    assert trail.export(tmp_path / "trail.csv") == 8
    rows = list(csv.DictReader((tmp_path / "trail.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert (rows[0]["action"], rows[0]["operator"], len(rows)) == ("export", "'=operator-1", 8)


@pytest.mark.parametrize(
    "tampering",
    [
        "UPDATE audit SET outcome = 'match' WHERE action = 'admit'",
        "UPDATE audit SET operator = 'someone' WHERE number = 1",
        "UPDATE audit SET time = time + 1 WHERE number = 7",
        "UPDATE audit SET detail = 'Other words' WHERE action = 'admit'",
        "UPDATE audit SET detail = '' WHERE action = 'admit'",
        "UPDATE audit SET receipt = 'another' WHERE action = 'admit'",
        "DELETE FROM audit WHERE number = 3",
        "DELETE FROM audit WHERE number = 7",
        "DELETE FROM audit",
    ],
)
def test_an_altered_trail_does_not_verify_until_the_damage_is_on_record(trail, registry, tamper, tampering):
    tamper(tampering)
    for _ in range(2):
        with pytest.raises(StoreDamaged):
            trail.verify()
        registry.subjects.suspend(TWO)
    kept = trail.entries()
    assert trail.note_damage()
    assert (trail.verify(), trail.damage_notes(), trail.entries()[1:]) == (len(kept) + 1, 1, kept)
    tamper("UPDATE audit SET action = 'resume' WHERE action = 'suspend'")
    with pytest.raises(StoreDamaged):
        trail.verify()


def test_days_beyond_any_clock_filter_as_they_read(trail):
    assert trail.count(AuditFilter(since=date.min, until=date.max)) == 7
    assert trail.count(AuditFilter(since=date.max)) == trail.count(AuditFilter(until=date.min)) == 0


@pytest.mark.parametrize("many", [0, entries.MANY_SUBJECTS])
def test_entries_are_filtered_by_name_operator_and_whether_they_let_someone_in(trail, monkeypatch, many):
    monkeypatch.setattr(entries, "MANY_SUBJECTS", many)
    let_in = trail.entries(AuditFilter(let_in=True))
    assert [(entry.action, entry.name) for entry in let_in] == [
        ("admit", f"Name of {TWO}"),
        ("verify", f"Name of {ONE}"),
    ]
    assert trail.entries(AuditFilter(who="OF SYNTHETIC-02", let_in=True)) == let_in[:1]
    assert (trail.count(AuditFilter(operator="=operator-1")), trail.count(AuditFilter(who="%"))) == (5, 0)
    assert ("=operator-1" in trail.operators(), trail.stations()) == (True, [platform.node()])


def test_a_summary_counts_a_periods_checks_retakes_and_locks(trail, registry, wait):
    wait(3 * clock.DAY)
    for probe in [blank()] + [seen(STRANGER_LEFT)] * 6:
        registry.checks.verify(ONE, probe)
    day = date.fromtimestamp(clock.now())
    summary, counts = trail.summary(day, day), {"retake": 1, "no_match": 5, "denied": 1}
    assert (summary.by_station, summary.by_day) == ({platform.node(): counts}, {day: counts})
    assert (summary.retakes, summary.locks, summary.locked_out) == ({blank().quality.reason: 1}, 1, 1)
    assert next(iter(trail.summary(date.min, day).by_day.values())) == {
        "match": 1,
        "manual_admission": 1,
        "no_match": 1,
    }
