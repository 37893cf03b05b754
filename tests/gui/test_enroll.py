import shutil

import cv2
from PySide6.QtCore import Qt

from engine.capture.photograph import Side
from engine.documents.tables import read_table
from enrollment_db import StoreError

AGREED = "The subject has agreed to this"


def fill_in(operator, subject, *paths):
    operator.go("Enroll")
    operator.type("Subject id", subject)
    operator.press(AGREED)
    operator.drop(*paths)


def test_nothing_is_stored_before_consent_and_save(operator, registry, photograph):
    operator.go("Enroll")
    operator.type("Subject id", "007")
    operator.type("Name", "Synthetic seven")
    operator.type("Groups", "lab, night")
    operator.type("PIN", "4711")
    operator.type("PIN again", "4711")
    operator.drop(photograph(1), photograph(1, 1))
    operator.press("Save 2 captures")
    operator.read("consent")
    assert registry.subjects.count() == 0

    operator.press(AGREED)
    operator.wait(operator.window.isActiveWindow)
    operator.qtbot.keyClick(operator.window, Qt.Key.Key_S, Qt.KeyboardModifier.ControlModifier)
    operator.read("Saved 2 captures of 007")

    subject = registry.subjects.get("007")
    assert (subject.name, subject.captures) == ("Synthetic seven", 2)
    assert (subject.groups, subject.has_pin, operator.screen.pin.text()) == (("lab", "night"), True, "")
    assert not operator.screen.consent.given.isChecked()
    assert not operator.screen.captures.cards


def test_a_pin_is_saved_only_once_it_has_been_typed_alike_twice(operator, registry, photograph):
    fill_in(operator, "007", photograph(1))
    operator.type("PIN", "4712")
    operator.type("PIN again", "4711")
    operator.press("Save 1 capture")
    operator.read("The two PINs differ")
    assert registry.subjects.count() == 0

    operator.type("PIN", "4711")
    operator.press("Save 1 capture")
    operator.read("Saved 1 capture of 007")
    assert (registry.subjects.get("007").has_pin, operator.screen.pin_again.text()) == (True, "")


def test_poor_duplicate_and_unreadable_photographs_are_left_out(
    operator, registry, enroll, photograph, tmp_path
):
    enroll(2)
    cv2.imwrite(str(tmp_path / "dark.png"), cv2.imread(str(photograph(1, 1))) // 100)
    (tmp_path / "empty.jpg").touch()
    fill_in(operator, "new", photograph(1), photograph(2, 1), tmp_path / "dark.png", tmp_path / "empty.jpg")
    operator.read("empty.jpg")
    operator.read("synthetic-2")
    operator.press("Save 1 capture")
    operator.read("Saved")

    assert registry.subjects.get("new").captures == 1


def test_an_eye_that_matches_none_of_the_subjects_is_added_only_on_request(
    operator, registry, enroll, photograph
):
    enroll(1, side=Side.RIGHT)
    fill_in(operator, "synthetic-1", photograph(3, side=Side.LEFT))
    operator.read("Refused")
    assert not operator.screen.save.isEnabled()

    operator.press("This is the subject's other eye")
    operator.press("Save 1 capture")
    operator.read("Saved")

    assert set(registry.subjects.get("synthetic-1").sides) == {Side.LEFT, Side.RIGHT}


def test_a_failed_save_keeps_the_form(operator, registry, photograph, monkeypatch):
    def full(*_, **__):
        raise StoreError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(registry.enrollment, "enroll", full)
        fill_in(operator, "new", photograph(1))
        operator.press("Save 1 capture")
        operator.read("The disk is full.")
    operator.press("Save 1 capture")
    operator.read("Saved")

    assert registry.subjects.get("new").captures == 1


def test_saving_takes_the_supervisor_once_and_signs_out(operator, registry, photograph):
    registry.supervisor.set_passphrase("a long passphrase")
    registry.supervisor.sign_out()
    fill_in(operator, "new", photograph(1))
    operator.press("Save 1 capture")
    operator.sign_in("a wrong one")
    operator.read("not the supervisor passphrase")
    operator.press("Cancel")
    operator.read("Nothing was done")
    assert registry.subjects.count() == 0

    operator.press("Save 1 capture")
    operator.sign_in("a long passphrase")
    operator.read("Saved")

    assert not registry.supervisor.is_signed_in


def test_the_best_frames_of_live_video_are_enrolled(start, camera, registry, photograph, monkeypatch):
    monkeypatch.setattr("gui.enroll.best_frames.SPAN_SECONDS", 0.1)
    camera.film(photograph(1))
    operator = start(demo=True, camera=camera)
    fill_in(operator, "live")
    operator.wait(lambda: operator.screen.photo_area.view.overlay_image)
    operator.press("Capture")
    operator.wait(lambda: len(operator.screen.captures.cards) == 2)
    operator.press("Save")
    operator.read("Saved")

    assert registry.subjects.get("live").captures >= 1


def test_a_watched_folders_photograph_is_deleted_only_once_it_is_saved(start, registry, photograph, tmp_path):
    (folder := tmp_path / "camera").mkdir()
    registry.settings.update(delete_consumed=True)
    operator = start(demo=True)
    operator.use(folder)
    fill_in(operator, "new")
    shutil.copy(photograph(1), folder / "new.jpg")
    operator.read("Ready")
    assert (folder / "new.jpg").exists()

    operator.press("Save 1 capture")

    operator.wait(lambda: not (folder / "new.jpg").exists())


def test_an_import_lists_what_was_refused_and_why(operator, registry, photograph, will_choose, tmp_path):
    rows = [(photograph(1), "a"), (photograph(2), "b"), (photograph(1, 1), "c"), ("missing.jpg", "d")]
    (tmp_path / "people.csv").write_text("file,subject\n" + "".join(f"{file},{id}\n" for file, id in rows))
    will_choose(tmp_path / "people.csv", tmp_path / "refused.csv")
    operator.go("Enroll")
    operator.choose("Import", "From a CSV")
    operator.press("Every one of them has agreed")
    operator.press("Import")
    operator.read("Finished: 2 of 4 enrolled, 2 refused.")
    table = operator.front.table
    operator.wait(lambda: table.records.total)
    assert [table.model().index(row, 0).data() for row in range(2)] == ["c", "d"]
    assert all(table.rowHeight(row) >= table.sizeHintForRow(row) for row in range(2))
    operator.press("Save the list…")
    operator.press("Close")
    operator.read("Saved")

    assert [subject.id for subject in registry.subjects.search()] == ["a", "b"]
    assert "missing.jpg" in read_table(tmp_path / "refused.csv", ["reason"])[1]["reason"]


def test_an_import_enrolls_both_eyes_in_one_pass_with_groups(
    operator, registry, photograph, will_choose, tmp_path
):
    eyes = photograph(1, side=Side.RIGHT), photograph(3, side=Side.LEFT)
    (tmp_path / "people.csv").write_text("file,subject,groups\n" + "".join(f"{eye},a,lab\n" for eye in eyes))
    will_choose(tmp_path / "people.csv")
    operator.go("Enroll")
    operator.choose("Import", "From a CSV")
    operator.type("Groups for all of them, besides those in the file", "staff")
    operator.press("Every one of them has agreed")
    operator.press("Import")
    operator.read("Finished: 2 of 2 enrolled.")

    assert set(registry.subjects.get("a").groups) == {"lab", "staff"}


def start_long_import(operator, photograph, will_choose, folder):
    for number in range(150):
        (folder / f"subject-{number}").mkdir(parents=True)
        shutil.copy(photograph(1), folder / f"subject-{number}")
    will_choose(folder)
    operator.go("Enroll")
    operator.choose("Import", "From a folder")
    operator.press("Every one of them has agreed")
    operator.press("Import")
    operator.read("1 of 150 enrolled")


def test_an_import_can_be_canceled(operator, registry, photograph, will_choose, tmp_path):
    start_long_import(operator, photograph, will_choose, tmp_path / "people")
    operator.press("Cancel")
    operator.read("Stopped")

    assert registry.audit.count() < 150


def test_closing_during_an_import_stops_it_and_leaves_a_sound_store(
    operator, registry, photograph, will_choose, tmp_path
):
    start_long_import(operator, photograph, will_choose, tmp_path / "people")

    assert operator.window.close()
    assert registry.subjects.count() == 1
    assert registry.audit.verify() < 150


def test_closing_asks_before_losing_captures(operator, photograph):
    fill_in(operator, "new", photograph(1))
    operator.read("Ready")

    assert not operator.window.close()
    operator.press("Discard and close")
    assert not operator.window.isVisible()
