"""Takes the manual's screenshots, from synthetic eyes. Run: python -m docs.images.screenshots"""

import tempfile
from collections.abc import Callable
from pathlib import Path

import cv2
from PIL import Image, ImageQt
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QWidget

import engine
from engine.lab.synthetic import SyntheticCamera, SyntheticEye
from enrollment_db import Registry
from gui import theme
from gui.app import open_window
from gui.check.screen import CheckScreen
from gui.enroll.screen import EnrollScreen
from gui.inspect.screen import InspectScreen
from gui.overlay.layers import Layer
from gui.station import sounds
from gui.subjects.screen import SubjectsScreen
from gui.window import DOOR, Window

HERE = Path(__file__).parent
SIZE = 1366, 768
SUBJECTS = range(1, 13)


def wait(until: Callable[[], object] = lambda: True, ms: int = 50) -> None:
    while True:
        loop = QEventLoop()
        QTimer.singleShot(ms, loop.quit)
        loop.exec()
        if until():
            return


def save(widget: QWidget, name: str) -> None:
    wait(ms=1200)
    image = ImageQt.fromqpixmap(widget.grab()).convert("RGB")
    if name.endswith(".png"):
        image = image.quantize(256, Image.Quantize.MEDIANCUT, kmeans=1)
    image.save(HERE / name, optimize=True, quality=82)


def photograph(folder: Path, seed: int, capture: int) -> Path:
    path = folder / f"synthetic-{seed:02}-{capture}.jpg"
    cv2.imwrite(str(path), SyntheticEye(seed).photograph(capture))
    return path


def fill(registry: Registry, folder: Path) -> None:
    registry.settings.update(operator="operator-1", station="gate-1")
    for seed in SUBJECTS:
        analyses = [engine.extract_file(photograph(folder, seed, capture)) for capture in (0, 2)]
        name = f"Synthetic subject {seed}"
        registry.enrollment.enroll(
            f"synthetic-{seed:02}",
            analyses,
            consent="A synthetic eye",
            name=name,
            groups=["lab" if seed % 3 else "office"],
        )
    registry.subjects.suspend("synthetic-07")


def show_check(window: Window) -> None:
    screen = window.go("Check")
    assert isinstance(screen, CheckScreen)
    wait(lambda: screen.photo_area.view.overlay_image)
    screen.request.subject.setText("synthetic-01")
    screen.request.start.click()
    wait(lambda: screen.check)
    save(window, "window.png")
    screen.why.click()
    wait(QApplication.activeModalWidget)
    why = QApplication.activeModalWidget()
    assert why
    save(why, "why.webp")
    why.close()


def show_door(window: Window, camera: SyntheticCamera) -> None:
    settings = window.station.registry.settings
    camera.present("synthetic-02")
    settings.update(checkpoint_mode=True, hands_free=True)
    wait(lambda: window.current is window.screens.get(DOOR))
    window.showNormal()
    window.resize(*SIZE)
    screen = window.current
    assert isinstance(screen, CheckScreen)
    wait(lambda: screen.check)
    save(window, "door.webp")
    settings.update(checkpoint_mode=False, hands_free=False)
    wait(window.sidebar.isVisible)
    window.station.feed.open("")


def show_history(window: Window, folder: Path) -> None:
    registry = window.station.registry
    registry.settings.update(station="gate-2")
    for seed in range(3, 10):
        registry.checks.verify(
            f"synthetic-{seed:02}", engine.extract_file(photograph(folder, min(seed, 8), 1))
        )
    registry.checks.admit("synthetic-09", "Eye patch; passport seen")
    registry.settings.update(station="gate-1")
    window.go("History")
    save(window, "history.webp")


def show_enroll(window: Window, folder: Path) -> None:
    screen = window.go("Enroll")
    assert isinstance(screen, EnrollScreen)
    screen.subject.setText("synthetic-13")
    screen.consent.given.setChecked(True)
    screen.photo_area.offer([photograph(folder, *which) for which in ((13, 0), (2, 1), (13, 1))])
    wait(screen.save.isEnabled)
    save(window, "enroll.webp")


def show_subjects(window: Window) -> None:
    screen = window.go("Subjects")
    assert isinstance(screen, SubjectsScreen)
    wait(lambda: screen.table.records.total)
    screen.table.selectRow(2)
    save(window, "subjects.webp")


def show_inspect(window: Window, folder: Path) -> None:
    screen = window.go("Inspect")
    assert isinstance(screen, InspectScreen)
    screen.switches[Layer.PROBABILITY].setChecked(True)
    screen.photo_area.offer([photograph(folder, 4, 0)])
    save(window, "inspect.webp")


def main() -> None:
    application = QApplication(["retinaid", "-platform", "offscreen"])
    theme.set_up(application)
    with (
        tempfile.TemporaryDirectory() as scratch,
        Registry.open(Path(scratch, "store.db"), key_file=Path(scratch, "key")) as registry,
        SyntheticCamera({f"synthetic-{seed:02}": SyntheticEye(seed) for seed in (1, 2)}) as camera,
    ):
        fill(registry, Path(scratch))
        sounds.play = lambda tune: None
        theme.apply_theme(theme.Theme.LIGHT)
        window = open_window(registry, demo=True, camera=camera)
        window.showNormal()
        window.resize(*SIZE)
        show_check(window)
        show_door(window, camera)
        show_history(window, Path(scratch))
        show_enroll(window, Path(scratch))
        theme.apply_theme(theme.Theme.DARK)
        show_subjects(window)
        show_inspect(window, Path(scratch))
        window.shut_down()


if __name__ == "__main__":
    main()
