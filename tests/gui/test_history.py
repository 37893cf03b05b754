import pytest
from PySide6.QtCore import QDate

import engine
from engine.tables import read_table
from enrollment_db import AuditFilter


@pytest.fixture
def history(operator, registry, enroll, photograph):
    enroll(1)
    enroll(2)
    probe = engine.extract_file(photograph(1, 1))
    for subject in "synthetic-1", "synthetic-2":
        registry.checks.verify(subject, probe)
    operator.go("History")
    return operator


def test_filters_narrow_the_list_and_the_export(history, will_choose, tmp_path):
    history.type("Subject id", "synthetic-2")
    history.wait(lambda: history.column(3) == ["No match", "Done"])
    history.screen.outcome.select("no_match")
    history.wait(lambda: history.column(3) == ["No match"])
    will_choose(tmp_path / "history.csv")
    history.press("Export CSV…")
    history.read("Exported")
    assert [row["subject"] for row in read_table(tmp_path / "history.csv", ["subject"])] == ["synthetic-2"]

    history.press("From")
    history.screen.since.editor.setDate(QDate.currentDate().addDays(1))

    history.read("No entry fits")


def test_the_record_of_a_check_is_one_audited_page_with_no_image(history, registry, will_choose, tmp_path):
    history.wait(lambda: "Match" in history.column(3))
    history.screen.table.selectRow(history.column(3).index("Match"))
    will_choose(tmp_path / "check.pdf")
    history.press("Record as PDF…")
    history.read("Saved")

    pdf = (tmp_path / "check.pdf").read_bytes()
    assert b"/Count 1\n" in pdf
    assert b"/Subtype /Image" not in pdf
    assert registry.audit.count(AuditFilter(subject="synthetic-1", action="export")) == 1


def test_an_erased_subject_is_no_longer_named_and_the_trail_verifies(history, registry):
    history.wait(lambda: "synthetic-1" in history.column(2))
    registry.subjects.erase("synthetic-1")
    history.wait(lambda: "synthetic-1" not in history.column(2))
    history.press("Verify the trail")

    history.read("intact")
