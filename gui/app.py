"""Opens the store and the window."""

from __future__ import annotations

import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from enrollment_db import Registry
from gui import theme
from gui.start.first_start import FirstStart, is_first_start
from gui.start.opening import open_store
from gui.station import Station
from gui.window import Window

if TYPE_CHECKING:
    from engine.lab.synthetic import SyntheticCamera

STORE_UNUSABLE = 2
SWITCH_SECONDS = 0.001
"""How long the UI thread waits for the GIL, each time, while a worker runs Python. The default is 5 ms."""
PAINTED_MS = 50
"""The engine is imported after the window's first paint, which it would slow down."""
SIZED_MS = 200
"""By then the window has its size, so a form opens in its middle."""


def run(store: Path | None, demo: bool = False, camera: SyntheticCamera | None = None) -> int:
    """Show the window until it is closed. A `demo` skips the first start's questions and backups."""
    application = QApplication.instance() or QApplication(["retinaid"])
    assert isinstance(application, QApplication)
    application.setApplicationName("RetinaID")
    theme.set_up(application)
    if (registry := open_store(store)) is None:
        return STORE_UNUSABLE
    with registry:
        window = open_window(registry, demo=demo, camera=camera)
        interrupt = signal.signal(signal.SIGINT, lambda *_: application.exit())
        try:
            return application.exec()
        finally:
            signal.signal(signal.SIGINT, interrupt)
            window.shut_down()
            window.maintenance.finish()


def open_window(registry: Registry, *, demo: bool = False, camera: SyntheticCamera | None = None) -> Window:
    sys.setswitchinterval(SWITCH_SECONDS)
    station = Station(registry, camera)
    window = Window(station, demo=demo)
    window.show()
    if not demo and is_first_start(station):
        _later(SIZED_MS, window, lambda: FirstStart(window, station))
    _later(PAINTED_MS, window, window.maintenance.start)
    return window


def _later(milliseconds: int, window: Window, action: Callable[[], object]) -> None:
    """Not if the window has been closed meanwhile: a form would keep the process alive."""
    QTimer.singleShot(milliseconds, window, lambda: action() if window.isVisible() else None)
