import zipfile
from datetime import date, timedelta

from PySide6.QtCore import QDate

import engine
from enrollment_db import Status
from gui.tasks import Tasks
from gui.widgets.table import PAGE, Column, PagedTable, Query


def test_search_narrows_the_list_and_a_capture_shows_its_overlay(operator, enroll):
    enroll(1, name="First sample")
    enroll(2, name="Second sample")
    operator.go("Subjects")
    operator.wait(lambda: operator.column(0))
    operator.type("Search", "second", enter=True)
    operator.wait(lambda: operator.screen.details.gallery.view.sheet)
    assert operator.column(0) == [operator.screen.details.subject.id] == ["synthetic-2"]
    operator.type("Search", "third")
    operator.read("No subject fits")

    assert operator.screen.details.subject is None


def test_the_selection_stays_on_its_subject_when_another_process_adds_one(operator, enroll):
    enroll(2)
    operator.select("synthetic-2")
    enroll(1)
    operator.wait(lambda: operator.column(0) == ["synthetic-1", "synthetic-2"])

    assert operator.screen.details.subject.id == "synthetic-2"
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
    operator.wait(lambda: operator.column(3) == ["Suspended"])
    operator.press("Resume")
    operator.wait(lambda: operator.column(3) == ["Active"])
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
    gallery = operator.go("Subjects").details.gallery
    operator.wait(lambda: len(gallery.captures) == 2)
    first, second = gallery.captures
    gallery.thumbnails[1].click()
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
    operator.read("Nobody is enrolled yet")

    assert operator.screen.details.gallery.view.picture is None


def test_expired_subjects_are_named_and_erased_by_one_action(operator, registry, enroll):
    enroll(1)
    enroll(2)
    registry.subjects.set_end_date("synthetic-1", date.today() - timedelta(days=2))
    operator.go("Subjects")
    operator.press("Erase expired…")
    operator.read("synthetic-1. This cannot be undone")
    operator.press("Erase them")

    operator.wait(lambda: operator.column(0) == ["synthetic-2"])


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
    tasks.close()

    assert sum(asked) <= 3 * PAGE
