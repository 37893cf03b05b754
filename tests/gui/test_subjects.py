import zipfile
from datetime import date, timedelta

import pytest
from PySide6.QtCore import QDate
from PySide6.QtGui import QGuiApplication

import engine
from enrollment_db import Change, Status
from enrollment_db.enrolling.duplicates import DuplicateSearch
from enrollment_db.support import clock
from gui.tasks import Tasks
from gui.widgets.table import PagedTable
from gui.widgets.table_model import PAGE, Column, Query


def test_search_narrows_the_list_and_a_capture_shows_its_overlay(operator, enroll):
    enroll(1, name="First sample")
    enroll(2, name="Second sample")
    operator.go("Subjects")
    operator.wait(lambda: operator.column(0))
    operator.type("Search", "second", enter=True)
    operator.wait(lambda: operator.screen.subject_panel.viewer.view.overlay_image)
    assert operator.column(0) == [operator.screen.subject_panel.subject.id] == ["synthetic-2"]
    operator.type("Search", "third")
    operator.read("No subject fits")

    assert operator.screen.subject_panel.subject is None


def test_the_selection_stays_on_its_subject_when_another_process_adds_one(operator, enroll):
    enroll(2)
    operator.select("synthetic-2")
    enroll(1)
    operator.wait(lambda: operator.column(0) == ["synthetic-1", "synthetic-2"])

    assert operator.screen.subject_panel.subject.id == "synthetic-2"
    assert operator.screen.table.currentIndex().row() == 1


def test_edit_changes_the_id_name_and_end_date(operator, registry, enroll):
    enroll(1)
    enroll(2)
    operator.select("synthetic-1")
    operator.press("Edit…")
    operator.type("Subject id", "synthetic-2", enter=True)
    operator.wait(operator.front.error.isVisible)
    operator.type("Subject id", "renamed")
    operator.type("Name", "New name")
    operator.press("Deny checks after")
    operator.press("Save")
    operator.read("Saved renamed")

    subject = registry.subjects.get("renamed")
    assert (subject.name, subject.end_date) == ("New name", QDate.currentDate().toPython())


def test_suspend_resume_and_unlock(operator, registry, enroll, photograph):
    enroll(1)
    operator.select("synthetic-1")
    operator.press("Suspend")
    operator.wait(lambda: operator.column(4) == ["Suspended"])
    operator.press("Resume")
    operator.wait(lambda: operator.column(4) == ["Active"])
    impostor = engine.extract_file(photograph(2))
    for _ in range(5):
        registry.checks.verify("synthetic-1", impostor)
    operator.press("Unlock")
    operator.read("Unlocked")

    assert registry.subjects.get("synthetic-1").status is Status.ACTIVE


def test_a_capture_is_added_and_removed(operator, registry, enroll, photograph):
    enroll(1)
    operator.select("synthetic-1")
    operator.choose("More", "Add a capture")
    operator.read("This id is enrolled")
    operator.press("The subject has agreed to this")
    operator.drop(photograph(1, 1))
    operator.press("Save 1 capture")
    operator.read("Saved")
    viewer = operator.go("Subjects").subject_panel.viewer
    operator.wait(lambda: len(viewer.captures) == 2)
    first, second = viewer.captures
    viewer.thumbnails[1].click()
    operator.press("Remove…")
    operator.press("Remove")
    operator.read("Removed")

    assert registry.subjects.captures("synthetic-1") == [first] != [second]


def test_export_then_erase_which_asks_first(operator, registry, enroll, will_choose, tmp_path):
    enroll(1)
    operator.select("synthetic-1")
    will_choose(tmp_path / "subject.zip")
    operator.choose("More", "Export")
    operator.read("Exported")
    assert zipfile.is_zipfile(tmp_path / "subject.zip")
    operator.choose("More", "Erase")
    operator.press("Cancel")
    assert registry.subjects.count() == 1

    operator.choose("More", "Erase")
    operator.press("Erase")
    operator.press("Copy")
    operator.press("Done")
    operator.read("Nobody is enrolled yet")
    assert operator.screen.subject_panel.viewer.view.picture is None

    operator.go("History")
    operator.type("Search", "synthetic-1")
    operator.read("type the erasure's receipt")
    operator.type("Search", QGuiApplication.clipboard().text())
    operator.wait(lambda: (operator.column(3), operator.column(6)) == (["Erasure"], ["operator-1"]))


def test_last_seen_is_empty_until_a_match(operator, registry, enroll, photograph):
    enroll(1)
    enroll(2)
    registry.checks.verify("synthetic-2", engine.extract_file(photograph(2, 1)))
    operator.go("Subjects")

    operator.wait(lambda: operator.column(5) == ["", str(date.today())])


def test_several_are_changed_at_once_and_stay_selected(operator, registry, enroll):
    enroll(2)
    enroll(3)
    operator.select("synthetic-2")
    operator.screen.table.selectAll()
    operator.read("2 subjects selected")
    enroll(1)
    operator.wait(lambda: len(operator.column(0)) == 3)
    operator.press("Groups…")
    operator.type("Groups, in place of those they have", "lab, night", enter=True)
    operator.read("Finished: 2 of 2 changed")
    operator.press("Close")
    operator.wait(lambda: operator.column(2) == ["", "lab, night", "lab, night"])
    operator.press("Erase…")
    operator.press("Erase them")
    operator.press("Close")
    operator.read("Receipts")

    assert [subject.id for subject in registry.subjects.search()] == ["synthetic-1"]
    assert all(entry.receipt in operator.front.text.toPlainText() for entry in registry.audit.entries()[:2])


def test_two_ids_are_merged_only_if_they_share_an_eye(operator, registry, enroll, photograph):
    enroll(1)
    enroll(2)
    operator.select("synthetic-1")
    operator.screen.table.selectAll()
    operator.press("Merge into one subject…")
    operator.press("Merge")
    operator.read("no eye in common")
    operator.press("Cancel")

    registry.subjects.erase("synthetic-2")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(DuplicateSearch, "refusal", lambda *_: None)
        registry.enrollment.enroll("again", [engine.extract_file(photograph(1, 1))], consent="Agreed")
    operator.select("again")
    operator.screen.table.selectAll()
    operator.press("Merge into one subject…")
    operator.press("Merge")
    operator.read("Merged again into synthetic-1")
    assert [subject.captures for subject in registry.subjects.search()] == [2]


def test_changes_come_from_a_csv_file_and_bad_rows_are_listed(
    operator, registry, enroll, will_choose, tmp_path
):
    enroll(1)
    (tmp_path / "leavers.csv").write_text("subject,end_date\nsynthetic-1,2031-12-31\nnobody,2031-12-31\n")
    will_choose(tmp_path / "leavers.csv")
    operator.go("Subjects")
    operator.press("Changes from a CSV file…")
    operator.pick("Change", Change.END_DATE)
    operator.press("Choose the file…")
    operator.read("synthetic-1, nobody")
    assert registry.subjects.get("synthetic-1").end_date is None
    operator.press("Change them")
    operator.read("1 of 2 changed, 1 refused")

    assert registry.subjects.get("synthetic-1").end_date == date(2031, 12, 31)
    assert [(each.subject, each.file) for each in operator.front.refusals] == [("nobody", "Line 3")]


def test_expired_subjects_are_named_and_erased_by_one_action(operator, registry, enroll):
    enroll(1)
    enroll(2)
    registry.subjects.set_end_date("synthetic-1", date.today() - timedelta(days=2))
    operator.go("Subjects")
    operator.press("Erase expired…")
    operator.read("synthetic-1. This cannot be undone")
    operator.press("Erase them")

    operator.wait(lambda: operator.column(0) == ["synthetic-2"])


def test_erasing_the_expired_points_out_a_clock_that_may_be_ahead(operator, enroll, monkeypatch):
    enroll(1)
    later = clock.now() + 4000 * clock.DAY
    monkeypatch.setattr(clock, "now", lambda: later)
    operator.go("Subjects")
    operator.press("Erase expired…")
    operator.read("4,000 days after the last enrollment or match")


def test_a_long_table_loads_only_the_rows_in_view(qtbot):
    asked = []

    def rows(offset, limit):
        asked.append(limit)
        return range(100_000)[offset : offset + limit]

    tasks = Tasks(print)
    table = PagedTable(tasks, "Numbers", [Column("Number", str)], int)
    qtbot.addWidget(table)
    table.show()
    with qtbot.waitSignal(table.records.loaded):
        table.load(Query(lambda: 100_000, rows), "")
    table.selectRow(99_999)
    table.scrollToBottom()
    qtbot.waitUntil(lambda: table.selected == 99_999)
    assert sum(asked) <= 3 * PAGE

    table.setSelectionMode(PagedTable.SelectionMode.ExtendedSelection)
    table.selectAll()
    qtbot.waitUntil(lambda: len(table.chosen) == 100_000, timeout=20_000)
    tasks.close()
