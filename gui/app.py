"""Opens the store and the window."""

from __future__ import annotations

import signal
import sys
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
        # Once the window has its size, so that the form opens in its middle.
        QTimer.singleShot(200, window, lambda: FirstStart(window, station))
    # After the first paint: importing the engine would slow it down.
    QTimer.singleShot(50, window, window.maintenance.start)
    return window
