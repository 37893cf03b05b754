import subprocess
import sys
import threading
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLabel,
    QProgressBar,
    QWidget,
)

from enrollment_db import StoreError
from gui import theme
from gui.screens import SCREENS
from gui.tasks import THREADS, Tasks
from gui.widgets.form import Form
from tests.gui.driver import PASSPHRASE


def test_the_first_start_is_one_form_whose_actions_bear_the_name_typed(
    start, registry, will_choose, tmp_path
):
    registry.settings.update(operator="")
    before = registry.audit.count()
    operator = start()
    operator.type("Your name, for the audit trail", "operator-2")
    will_choose(tmp_path / "backups")
    operator.press("Choose…")
    operator.type_twice("Supervisor passphrase", PASSPHRASE)
    operator.read("need both a folder and a passphrase")
    operator.type("Backup passphrase", "for the backups")
    operator.type("The backup passphrase again", "for the backups", enter=True)
    operator.read("Write down the recovery code")
    assert sum(form.isVisible() for form in operator.window.findChildren(Form)) == 1
    operator.press("I have written it down")
    operator.wait(lambda: operator.station.settings.operator == "operator-2")

    assert not registry.supervisor.is_signed_in
    assert len(list((tmp_path / "backups").glob("*.retinaid-backup"))) == 1
    assert {entry.operator for entry in registry.audit.entries()[:-before]} == {"operator-2"}


def test_compiling_shows_progress_and_a_photograph_waits_for_it(start, photograph, monkeypatch):
    compiled = threading.Event()
    monkeypatch.setattr("engine.warm_up", lambda report: (report("Tracing", 0.4), compiled.wait(20)))
    operator = start(demo=True)
    operator.go("Inspect")
    operator.drop(photograph(1))
    operator.wait(lambda: operator.window.status.preparation.findChild(QProgressBar).value() == 40)
    assert "Preparing the engine" in operator.words()
    assert operator.screen.photo_area.held is None

    compiled.set()

    operator.wait(lambda: operator.screen.photo_area.held and operator.window.status.preparation.isHidden())


def test_nobody_is_asked_for_a_photograph_before_it_would_count(start, enroll, tmp_path, monkeypatch):
    enroll(1)
    compiled = threading.Event()
    monkeypatch.setattr("engine.warm_up", lambda report: compiled.wait(20))
    (folder := tmp_path / "camera").mkdir()
    operator = start(demo=True)
    operator.use(folder)
    operator.type("Subject id", "synthetic-1", enter=True)
    operator.read("One moment")
    compiled.set()

    operator.read("Take the photograph now")


def test_the_operator_is_reminded_until_backups_are_set_up_and_can_stop_them(start, registry, tmp_path):
    operator = start()
    operator.read("No daily backup")
    registry.backups.schedule(tmp_path / "backups", "for the backups")
    operator.wait(lambda: "No daily backup" not in operator.words())
    operator.go("Settings")
    operator.press("Stop daily backups…")
    operator.press("Stop them")
    operator.read("Daily backups are off")

    assert registry.settings.get().backup_folder == ""


def test_the_key_is_rotated(operator, registry, tmp_path):
    key = (tmp_path / "store.key").read_bytes()
    operator.go("Settings")
    operator.press("Rotate the key…")
    operator.press("Rotate")
    operator.read("Rotated the key")

    assert (tmp_path / "store.key").read_bytes() != key
    assert registry.audit.verify()


def test_a_message_moves_no_button_and_goes_with_its_screen(operator, enroll, qtbot):
    enroll(1)
    operator.select("synthetic-1")
    operator.wait(lambda: operator.screen.subject_panel.viewer.view.overlay_image)
    more = operator.screen.subject_panel.more
    place = more.mapToGlobal(more.rect().center())
    operator.station.notify("A long message. " * 40, theme.Tone.BAD)
    QApplication.processEvents()
    assert more.mapToGlobal(more.rect().center()) == place

    operator.go("History")
    assert "A long message" not in operator.words()


def test_no_task_waits_behind_a_long_one(themed, qtbot):
    tasks, ended, go_on, begun = Tasks(print), [], threading.Event(), []
    for _ in range(200):
        tasks.run(int, ended.append)
    qtbot.waitUntil(lambda: len(ended) == 200)
    for _ in range(THREADS):
        tasks.run(lambda: begun.append(None) or go_on.wait())
    try:
        qtbot.waitUntil(lambda: len(begun) == THREADS)
    finally:
        go_on.set()
        tasks.close()


def test_a_failed_rebuild_is_tried_again(start, registry, monkeypatch):
    def busy():
        raise StoreError("The store is busy.")

    with monkeypatch.context() as patch:
        patch.setattr(registry.maintenance, "stale_captures", busy)
        operator = start(demo=True)
        operator.read("The store is busy")
    operator.window.maintenance.retry.start(1)

    operator.wait(lambda: "The store is busy" not in operator.words())


def test_settings_are_saved_together_or_not_at_all(operator, registry):
    settings = operator.go("Settings")
    settings.retention.setValue(30)
    settings.level.select(1e-7)
    operator.read("once in 10,000,000 checks of an id, and once in 100,000 searches")
    operator.type("Command to run after each check", '"open door')
    operator.press("Save changes")
    operator.read("site command cannot be read")
    assert registry.settings.get().retention_days != 30

    operator.type("Command to run after each check", "")
    operator.press("Save changes")
    operator.read("Saved the settings")

    saved = registry.settings.get()
    assert (saved.retention_days, saved.threshold) == (30, 1e-7)
    assert not settings.save.isEnabled()


def test_a_backup_is_made_and_restored(operator, registry, enroll, will_choose, tmp_path):
    enroll(1)
    will_choose(*[tmp_path / "one.retinaid-backup"] * 2)
    operator.go("Settings")
    operator.press("Back up now…")
    operator.type_twice("Backup passphrase", "for the backups")
    operator.read("Backed up")
    enroll(2)
    operator.press("Restore…")
    operator.type("The backup's passphrase", "for the backups")
    operator.press("Show the changes")
    operator.read("Set aside, and no longer let in (1): synthetic-2")
    assert registry.subjects.count() == 2
    operator.press("Restore")
    operator.read("Restored")
    assert [subject.id for subject in registry.subjects.search()] == ["synthetic-1"]

    operator.press("Undo the last restore…")
    operator.press("Undo the restore")
    operator.read("Undid")
    assert registry.subjects.count() == 2


def test_the_daily_backup_follows_a_change(start, registry, enroll, tmp_path):
    registry.backups.schedule(tmp_path / "backups", "for the backups")
    file = registry.backups.run_daily()
    operator = start()
    operator.wait(operator.window.status.preparation.isHidden)
    operator.window.maintenance.soon.setInterval(10)
    enroll(1)

    operator.wait(lambda: registry.backups.preview(file, "for the backups").set_aside == ())


def test_a_forgotten_passphrase_is_replaced_with_the_recovery_code(operator, registry):
    code = registry.supervisor.set_passphrase(PASSPHRASE)
    registry.supervisor.sign_out()
    operator.go("Settings").retention.setValue(30)
    operator.press("Save changes")
    operator.press("Forgot it?")
    operator.type("Recovery code", code)
    operator.type_twice("New supervisor passphrase", "another passphrase")
    operator.press("I have written it down")
    operator.press("Stay signed in for 5 minutes")
    operator.sign_in("another passphrase")
    operator.read("Saved the settings")
    assert registry.supervisor.is_signed_in

    operator.choose("Operator", "Sign out")
    assert not registry.supervisor.is_signed_in


def test_checkpoint_mode_needs_a_live_source(operator, registry):
    operator.press("Checkpoint mode")

    operator.read("needs a camera or a watched folder")
    assert not registry.settings.get().checkpoint_mode


def test_checkpoint_mode_only_checks_and_outlasts_a_restart(start, registry, photograph, tmp_path, qtbot):
    (folder := tmp_path / "camera").mkdir()
    first = start(demo=True)
    first.use(folder)
    first.press("Checkpoint mode")
    first.press("Set a passphrase and start…")
    first.type_twice("New supervisor passphrase", PASSPHRASE)
    first.press("I have written it down")
    first.wait(first.window.isFullScreen)
    first.window.hide()
    first.window.shut_down()

    operator = start(demo=True)
    check = operator.screen
    operator.wait(lambda: operator.station.feed.source and operator.station.ready.is_set())
    operator.drop(photograph(1))
    qtbot.keyClick(operator.window, Qt.Key.Key_3, Qt.KeyboardModifier.ControlModifier)
    qtbot.wait(200)
    assert operator.window.isFullScreen()
    assert (operator.screen, check.photo_area.held) == (check, None)
    assert not operator.window.close()

    operator.sign_in(PASSPHRASE)
    operator.wait(operator.window.sidebar.isVisible)
    assert not registry.settings.get().checkpoint_mode
    assert operator.window.windowState() == Qt.WindowState.WindowMaximized


def test_closing_during_a_live_attempt_ends_it(start, camera, enroll):
    enroll(1)
    operator = start(demo=True, camera=camera)
    operator.wait(operator.station.ready.is_set)
    operator.type("Subject id", "synthetic-1", enter=True)
    operator.read("Checking")

    assert operator.window.close()
    assert operator.screen.check is None


@pytest.mark.parametrize("name", SCREENS)
def test_each_screen_fits_a_small_display_and_works_by_keyboard(operator, qtbot, name):
    operator.resize(1280, 640)
    operator.wait(operator.window.isActiveWindow)
    qtbot.keyClick(
        operator.window, str((list(SCREENS).index(name) + 1) % 10), Qt.KeyboardModifier.ControlModifier
    )
    operator.wait(lambda: operator.screen.accessibleName() == name)
    reached = set()
    for _ in range(50):
        operator.window.focusNextChild()
        reached.add(QApplication.focusWidget())

    controls = [
        widget
        for widget in operator.screen.findChildren(QWidget)
        if widget.isVisible() and widget.isEnabled() and widget.focusPolicy() & Qt.FocusPolicy.TabFocus
        if not isinstance(widget.parent(), QAbstractSpinBox | QComboBox)
    ]
    assert set(controls) <= reached
    assert all(w.accessibleName() or (isinstance(w, QAbstractButton) and w.text()) for w in controls)
    assert all(w.textFormat() == Qt.TextFormat.PlainText for w in operator.window.findChildren(QLabel))
    needed = operator.screen.minimumSizeHint()
    assert needed.width() <= 1280 - operator.window.sidebar.width()
    assert needed.height() <= 640 - operator.window.status.height()


def test_no_screen_enlarges_the_window_and_a_narrow_one_keeps_its_shortcuts(operator, qtbot):
    operator.resize(910, 490)
    for name in SCREENS:
        operator.go(name)
        QApplication.processEvents()
        assert operator.window.size().toTuple() == (910, 490)
    assert operator.window.sidebar.width() < 80

    operator.wait(operator.window.isActiveWindow)
    qtbot.keyClick(operator.window, "2", Qt.KeyboardModifier.ControlModifier)
    operator.wait(lambda: operator.screen.accessibleName() == "Enroll")


def test_the_theme_changes_at_once_and_is_remembered(operator):
    hidden, choice = operator.go("History"), operator.go("Settings").theme
    lightness = []
    for chosen in theme.Theme.DARK, theme.Theme.LIGHT:
        choice.select(chosen)
        choice.activated.emit(0)
        assert theme.chosen_theme() is chosen
        lightness.append(operator.window.grab().toImage().pixelColor(3, 300).lightness())
        operator.wait(lambda: hidden.table.grab().toImage().pixelColor(9, 9) == theme.color("surface"))

    assert lightness[0] < 60 < 200 < lightness[1]


@pytest.mark.parametrize("dark", [False, True])
def test_text_has_the_contrast_that_wcag_asks_for(dark):
    def luminance(name):
        channels = QColor(theme.COLORS[name][dark]).getRgbF()[:3]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    tones = ("good", "bad", "warn", "info")
    pairs = [
        (ink, paper) for ink in ("text", "muted", "link", *tones) for paper in ("page", "surface", "selected")
    ]
    pairs += [(ink, f"{tone}_fill") for tone in tones for ink in ("text", "muted", tone)]
    pairs += [("on_color", f"{tone}_full") for tone in tones]
    for pair in pairs:
        darker, lighter = sorted(map(luminance, pair))
        assert lighter / darker >= 4.5, pair


def test_the_window_opens_before_numba_is_loaded_and_exits_cleanly(tmp_path, monkeypatch):
    monkeypatch.setenv("RETINAID_KEY_FILE", str(tmp_path / "key"))
    script = """
import sys, pathlib, gui.app, gui.station.maintenance
def instead(upkeep):
    print("numba" in sys.modules)
    gui.app.QApplication.closeAllWindows()
gui.station.maintenance.Maintenance.start = instead
sys.exit(gui.app.run(pathlib.Path(sys.argv[1])))
"""
    command = [sys.executable, "-c", script, tmp_path / "store.db"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=60)

    assert (done.returncode, done.stdout) == (0, "False\n"), done.stderr
