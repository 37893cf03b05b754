import shutil
import sys
import threading

import cv2
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QImage

import engine
from enrollment_db import AuditFilter, StoreError
from gui.capture.shot import Shot
from gui.check.why import WhyDialog
from tests.conftest import command_line


def checks(registry):
    return [entry.outcome for entry in registry.audit.entries(AuditFilter(action="verify"))]


def test_an_empty_store_says_what_to_do_first(operator):
    operator.read("Enroll someone first")


def test_a_dropped_photograph_of_the_claimed_subject_matches(operator, enroll, photograph):
    enroll(1, name="<b>Synthetic</b> & one")
    operator.type("Subject id", "synthetic-1")
    operator.drop(photograph(1, 1))

    assert operator.decision() == "Match"
    assert operator.screen.result_card.who.text() == "<b>Synthetic</b> & one"
    operator.wait(lambda: operator.screen.photo_area.view.overlay_image)


def test_the_window_scores_a_file_as_the_commands_do(operator, registry, enroll, photograph, tmp_path):
    enroll(1)
    padded = cv2.copyMakeBorder(cv2.imread(str(photograph(1, 1))), *[600] * 4, cv2.BORDER_CONSTANT)
    cv2.imwrite(str(file := tmp_path / "padded.jpg"), padded)
    operator.type("Subject id", "synthetic-1")
    operator.drop(file)
    operator.decision()

    assert (
        operator.screen.check.score == registry.checks.verify("synthetic-1", engine.extract_file(file)).score
    )


def test_the_enrolled_photograph_itself_is_no_green_match(operator, enroll, photograph):
    enroll(1)
    operator.type("Subject id", "synthetic-1")
    operator.drop(photograph(1))

    assert operator.decision() == "Used photograph"
    assert operator.screen.result_card.property("tone") == "warn"
    operator.wait(lambda: "Used photograph" in operator.screen.recent.places[0][0].text())


def test_an_impostor_gets_another_word_and_shape_and_no_name(operator, enroll, photograph):
    enroll(1, name="Synthetic one")
    operator.type("Subject id", "synthetic-1")
    operator.drop(photograph(2))

    assert operator.decision() == "No match"
    assert operator.screen.result_card.glyph.name == "no_match"
    operator.wait(operator.screen.recent.places[0][0].text)
    assert "Synthetic one" not in operator.words()


def test_a_pasted_image_is_identified(operator, enroll, photograph, qtbot):
    enroll(1)
    enroll(2)
    operator.press("Identify")
    QGuiApplication.clipboard().setImage(QImage(str(photograph(2, 1))))
    qtbot.keyClick(operator.screen.request.subject, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)

    assert operator.decision() == "Match"
    assert operator.screen.check.subject == "synthetic-2"
    QGuiApplication.clipboard().clear()


def test_of_a_files_pages_the_one_that_was_analyzed_is_shown(themed, photograph, tmp_path):
    eye = Image.open(photograph(1))
    Image.new("RGB", (700, 500), "white").save(tmp_path / "pages.tif", save_all=True, append_images=[eye])
    shot = Shot.of_file(tmp_path / "pages.tif")

    assert shot.picture.size == shot.read_whole().size == eye.size


def test_a_mistyped_id_keeps_the_photograph_for_the_right_one(operator, enroll, photograph, will_choose):
    enroll(1)
    will_choose(photograph(1, 1))
    operator.press("Open file…")
    operator.wait(lambda: operator.screen.photo_area.held)
    operator.type("Subject id", "synthetic-9", enter=True)
    operator.read("Not checked")
    operator.type("Subject id", "synthetic-1", enter=True)

    assert operator.decision() == "Match"


def test_a_used_photograph_does_not_answer_the_next_badge(
    operator, registry, enroll, photograph, will_choose
):
    enroll(1)
    operator.type("Subject id", "synthetic-1")
    operator.drop(photograph(1, 1))
    assert operator.decision() == "Match"

    will_choose(None)
    operator.type("Subject id", "synthetic-1", enter=True)

    assert operator.screen.photo_area.held is None
    assert operator.screen.result_card.word.text() != "Match"
    assert checks(registry) == ["match"]


def test_the_result_clears_by_itself(operator, enroll, photograph):
    enroll(1)
    operator.type("Subject id", "synthetic-1")
    operator.drop(photograph(1, 1))
    operator.decision()
    operator.screen.expiry.setInterval(1)
    operator.read("Ready")

    assert (operator.screen.request.subject.text(), operator.screen.photo_area.view.picture) == ("", None)


def test_a_slow_result_is_not_shown_for_the_next_person(operator, registry, enroll, photograph, monkeypatch):
    enroll(1)
    began, go_on, verify = threading.Event(), threading.Event(), registry.checks.verify
    monkeypatch.setattr(
        registry.checks, "verify", lambda *a, **k: began.set() or (go_on.wait() and verify(*a, **k))
    )
    operator.type("Subject id", "synthetic-1")
    operator.drop(photograph(1, 1))
    operator.wait(began.is_set)
    operator.type("Subject id", "the next badge")
    go_on.set()
    operator.wait(lambda: checks(registry))
    operator.qtbot.wait(50)

    assert operator.screen.check is None


def test_a_bad_file_is_named_and_nothing_is_counted(operator, registry, enroll, tmp_path):
    enroll(1)
    (tmp_path / "notes.jpg").write_text("not a photograph")
    operator.type("Subject id", "synthetic-1")
    operator.drop(tmp_path / "notes.jpg")
    operator.read("notes.jpg")

    assert checks(registry) == []


def test_a_store_that_cannot_be_written_gives_no_match(operator, registry, enroll, photograph, monkeypatch):
    def full(*_, **__):
        raise StoreError("The disk is full.")

    enroll(1)
    monkeypatch.setattr(registry.checks, "verify", full)
    operator.type("Subject id", "synthetic-1")
    operator.drop(photograph(1, 1))
    operator.read("The disk is full.")

    assert operator.screen.result_card.word.text() == "Not checked"


def test_a_suspended_subject_is_denied(operator, registry, enroll, photograph):
    enroll(1)
    registry.subjects.suspend("synthetic-1")
    operator.type("Subject id", "synthetic-1")
    operator.drop(photograph(1, 1))

    assert operator.decision() == "Denied"
    assert "suspended" in operator.words()


def test_why_marks_far_more_vessels_for_the_same_eye(operator, enroll, photograph):
    enroll(1)
    shares = []
    for probe in photograph(2), photograph(1, 1):
        operator.type("Subject id", "synthetic-1")
        operator.drop(probe)
        operator.decision()
        operator.press("Why?")
        operator.read("Enrolled capture")
        operator.wait(lambda: all(view.picture for view in operator.front.pair.views))
        shares.append(operator.front.pair.evidence.agreeing.mean())
        operator.press("Close")

    assert shares[1] > 2 * shares[0]


def test_a_manual_admission_needs_a_reason_and_is_never_a_match(operator, registry, enroll):
    enroll(1)
    operator.type("Subject id", "synthetic-1")
    operator.press("Admit manually…")
    operator.press("Record admission")
    operator.wait(operator.front.error.isVisible)
    operator.type("Reason", "Eye patch, passport seen", enter=True)
    operator.read("not as a match")

    entry = registry.audit.entries()[0]
    assert (entry.outcome, entry.subject) == ("manual_admission", "synthetic-1")


def test_a_suspended_subject_is_admitted_only_by_the_supervisor(operator, registry, enroll):
    enroll(1)
    registry.subjects.suspend("synthetic-1")
    registry.supervisor.set_passphrase("supervisor's own")
    registry.supervisor.sign_out()
    operator.type("Subject id", "synthetic-1")
    operator.press("Admit manually…")
    operator.type("Reason", "Collecting their things", enter=True)
    operator.read("synthetic-1 is suspended. The supervisor passphrase is needed")
    operator.sign_in("supervisor's own")
    operator.read("is suspended, and stays so")

    assert registry.audit.entries()[0].reason == "suspended"


def test_in_checkpoint_mode_why_and_admitting_each_need_the_supervisor(
    start, camera, registry, enroll, photograph
):
    enroll(1)
    registry.supervisor.set_passphrase("supervisor's own")
    registry.settings.update(checkpoint_mode=True)
    operator = start(demo=True, camera=camera)
    camera.film(photograph(1, 1))
    operator.wait(lambda: operator.screen.photo_area.view.overlay_image)
    operator.type("Subject id", "synthetic-1", enter=True)
    operator.decision()
    operator.press("Why?")
    operator.read("needed to see enrolled pictures")
    assert not operator.window.findChildren(WhyDialog)
    operator.sign_in("supervisor's own")
    operator.press("Close")
    operator.press("Clear")
    operator.press("Admit manually…")
    operator.type("Reason", "Visitor", enter=True)
    operator.sign_in("supervisor's own")
    operator.read("allowed by the supervisor")

    assert [entry.action for entry in registry.audit.entries()[:2]] == ["admit", "view_capture"]


def test_an_id_is_picked_from_suggestions_by_name(operator, enroll, photograph, qtbot):
    enroll(1, name="First sample")
    enroll(2, name="Second sample")
    operator.drop(photograph(2, 1))
    operator.wait(lambda: operator.screen.photo_area.held and operator.screen.request.subject.hasFocus())
    operator.type("Subject id", "second")
    popup = operator.screen.request.subject.suggestions.popup()
    operator.wait(popup.isVisible)
    qtbot.keyClick(popup, Qt.Key.Key_Down)
    qtbot.keyClick(popup, Qt.Key.Key_Return)

    assert operator.decision() == "Match"


def test_a_live_check_counts_once_and_survives_an_unplugged_camera(
    start, camera, registry, enroll, photograph
):
    enroll(1)
    operator = start(demo=True, camera=camera)
    view = operator.screen.photo_area.view
    operator.wait(lambda: "unplugged" in view.accessibleDescription())
    camera.film(photograph(1, 1))
    operator.wait(lambda: view.overlay_image and "Good picture" in view.hint[0])
    operator.type("Subject id", "synthetic-1", enter=True)

    assert operator.decision() == "Match"
    assert checks(registry) == ["match"]
    operator.press("Clear")
    camera.unplug()
    operator.wait(lambda: view.picture is None)


def test_a_file_that_came_before_the_attempt_does_not_answer_it(operator, enroll, photograph, tmp_path):
    enroll(1)
    (folder := tmp_path / "camera").mkdir()
    operator.use(folder)
    shutil.copy(photograph(1, 1), folder / "early.jpg")
    operator.wait(lambda: operator.screen.photo_area.held)
    operator.type("Subject id", "synthetic-1", enter=True)
    operator.read("Take the photograph now")
    operator.qtbot.wait(200)
    shutil.copy(photograph(2), folder / "impostor.jpg")

    assert operator.decision() == "No match"
    shutil.copy(photograph(1, 2), folder / "late.jpg")
    operator.read("Start the check first")


def test_a_source_that_is_missing_at_the_start_is_picked_up_later(start, registry, tmp_path):
    registry.settings.update(source=str(tmp_path / "share"))
    operator = start(demo=True)
    operator.wait(lambda: "share" in operator.station.feed.problem)
    (tmp_path / "share").mkdir()

    operator.wait(
        lambda: "Waiting for a photograph" in operator.screen.photo_area.view.accessibleDescription()
    )


def test_a_failing_site_command_is_shown_and_blocks_nothing(operator, registry, enroll, photograph):
    enroll(1)
    registry.settings.update(site_command=command_line(sys.executable, "-c", "exit(1)"))
    operator.type("Subject id", "synthetic-1")
    operator.drop(photograph(1, 1))

    assert operator.decision() == "Match"
    operator.read("The site command failed")
