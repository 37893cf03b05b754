import time
from datetime import date, timedelta

import pytest

import engine
from engine.documents.tables import read_table
from enrollment_db import AuditFilter, Summary
from enrollment_db.support import clock
from gui.summary.figures import SERIES, over_time
from gui.summary.report import write_summary
from gui.wording import trail


@pytest.fixture
def history(operator, registry, enroll, photograph):
    enroll(1, name="First sample")
    enroll(2, name="Second sample")
    probe = engine.extract_file(photograph(1, 1))
    for subject in "synthetic-1", "synthetic-2":
        registry.checks.verify(subject, probe)
    operator.go("History")
    return operator


def test_filters_narrow_the_list_and_the_export(history, will_choose, tmp_path):
    history.type("Search", "second")
    history.wait(lambda: history.column(4) == ["No match", "Done"])
    history.pick("Outcome", "no_match")
    history.wait(lambda: history.column(4) == ["No match"])
    will_choose(tmp_path / "history.csv")
    history.press("Export CSV…")
    history.read("Exported")
    assert [row["subject"] for row in read_table(tmp_path / "history.csv", ["subject"])] == ["synthetic-2"]

    history.pick("Period", "Yesterday")
    history.read("No entry fits")


def test_who_came_in_on_a_named_day_and_by_which_door(history, registry, monkeypatch):
    day = date.today() - timedelta(3)
    with monkeypatch.context() as patch:
        patch.setattr(clock, "now", lambda: time.time() - 3 * clock.DAY)
        registry.settings.update(station="north")
        registry.checks.admit("synthetic-2", "Eye patch")
    history.pick("Outcome", "let_in")
    history.wait(lambda: history.column(2) == ["Second sample", "First sample"])
    history.pick("Period", f"Last {day:%A}")
    history.wait(lambda: (history.column(2), history.column(5)) == (["Second sample"], ["north"]))

    history.press("Clear filters")
    history.go("Check")
    history.go("History")
    history.wait(lambda: history.screen.place.count() == 3)
    history.pick("Station", "north")
    history.pick("Operator", "operator-1")
    history.pick("Action", "admit")
    history.wait(lambda: history.column(4) == ["Admitted"])


def test_changes_are_told_in_plain_words(registry, enroll):
    enroll(1)
    registry.subjects.rename("synthetic-1", name="First (sample)")
    for change in {"checkpoint_mode": True}, {"checkpoint_mode": False}, {"threshold": 1e-7}:
        registry.settings.update(**change)
    registry.settings.update(site_command="say 'a → b'")

    assert [trail.detail(entry) for entry in registry.audit.entries()[4::-1]] == [
        "Name set to “First (sample)”",
        "Checkpoint mode turned on",
        "Checkpoint mode turned off",
        f"Security level set to one in 10,000,000 (was one in {round(1 / engine.DEFAULT_FMR):,})",
        "Site command set to “say 'a → b'”",
    ]


def test_a_period_is_summed_up_on_the_screen_and_in_an_audited_pdf(history, registry, will_choose, tmp_path):
    registry.checks.admit(None, "Visitor")
    screen = history.go("Summary")
    history.wait(lambda: screen.summary)
    assert [count.text() for count in screen.totals.values()] == ["2", "1", "1", "0", "0", "0"]
    shown = screen.days.grab().toImage()
    colors = {shown.pixelColor(shown.width() - 30, y).name() for y in range(shown.height())}
    assert colors & set(SERIES.values()) == {
        SERIES[each] for each in ("match", "no_match", "manual_admission")
    }

    will_choose(tmp_path / "summary.pdf")
    history.press("Save as PDF…")
    history.read("Saved")
    assert b"/Count 1\n" in (tmp_path / "summary.pdf").read_bytes()
    assert "summary of" in registry.audit.entries()[0].detail


def test_a_long_period_loses_no_check_and_many_stations_take_more_pages(registry, themed, tmp_path):
    days = {date(2026, 1, 1) + timedelta(number): {"match": number} for number in range(365)}
    stations = {f"door-{number}": {"match": number} for number in range(50)}
    summary = Summary(min(days), max(days), stations, days, {}, 0, 0)
    write_summary(registry, summary, tmp_path / "year.pdf")

    weeks = over_time(summary).bars.values()
    assert (len(weeks), sum(week["match"] for week in weeks)) == (53, sum(range(365)))
    assert b"/Count 3\n" in (tmp_path / "year.pdf").read_bytes()


def test_the_record_of_a_check_is_one_audited_page_with_no_image(history, registry, will_choose, tmp_path):
    history.wait(lambda: "Match" in history.column(4))
    history.screen.table.selectRow(history.column(4).index("Match"))
    will_choose(tmp_path / "check.pdf")
    history.press("Record as PDF…")
    history.read("Saved")

    pdf = (tmp_path / "check.pdf").read_bytes()
    assert b"/Count 1\n" in pdf
    assert b"/Subtype /Image" not in pdf
    assert registry.audit.count(AuditFilter(subject="synthetic-1", action="export")) == 1


def test_an_erased_subject_is_no_longer_named_and_the_trail_verifies(history, registry):
    history.wait(lambda: "First sample" in history.column(2))
    registry.subjects.erase("synthetic-1")
    history.wait(lambda: not {"synthetic-1", "First sample"} & {*history.column(1), *history.column(2)})
    history.press("Verify the trail")

    history.read("intact")


def test_no_pdf_replaces_the_store(operator, registry, will_choose):
    will_choose(registry.path, registry.path)
    operator.go("Summary")
    operator.press("Save as PDF…")
    operator.read("is the store or its key")
    history = operator.go("History")
    operator.wait(lambda: history.table.records.total)
    history.table.selectRow(0)
    operator.press("Record as PDF…")
    operator.read("is the store or its key")

    registry.maintenance.check()
