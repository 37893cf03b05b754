"""Opens the store and the window."""

from __future__ import annotations

import signal
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from engine.errors import RetinaIDError
from enrollment_db import KeyPassphraseRequired, Registry
from gui import theme
from gui.dialogs.first_start import FirstStart
from gui.station import Station
from gui.tasks import Tasks, explain
from gui.widgets.form import Form
from gui.window import Window

if TYPE_CHECKING:
    from engine.lab.synthetic import SyntheticCamera


def run(store: Path | None, demo: bool = False, camera: SyntheticCamera | None = None) -> int:
    """Show the window until it is closed. A `demo` skips the first start's questions and backups."""
    application = QApplication.instance() or QApplication(["retinaid"])
    assert isinstance(application, QApplication)
    application.setApplicationName("RetinaID")
    theme.dress(application)
    with _open_store(store) as registry:
        window = open_window(registry, demo=demo, camera=camera)
        interrupt = signal.signal(signal.SIGINT, lambda *_: application.exit())
        try:
            return application.exec()
        finally:
            signal.signal(signal.SIGINT, interrupt)
            window.shut_down()


def open_window(registry: Registry, *, demo: bool = False, camera: SyntheticCamera | None = None) -> Window:
    station = Station(registry, camera)
    window = Window(station, demo=demo)
    window.show()
    if not (demo or station.settings.operator or station.settings.checkpoint_mode):
        FirstStart(window, station)
    # After the first paint: importing the engine would slow it down.
    QTimer.singleShot(50, window, window.upkeep.start)
    return window


def _open_store(store: Path | None) -> Registry:
    """A failure is shown as well as raised, since the window is often started without a terminal."""
    try:
        return Registry.open(store)
    except KeyPassphraseRequired:
        if registry := _unlock_store(store):
            return registry
        raise
    except (RetinaIDError, OSError) as error:
        form = Form(None, "RetinaID cannot open its store", explain(error))
        form.dismiss.setText("Close")
        form.present()
        form.exec()
        raise


def _unlock_store(store: Path | None) -> Registry | None:
    form = Form(None, "Unlock the store", "Its key file is protected by a passphrase.")
    passphrase = form.add_field("Key passphrase", secret=True)
    tasks = Tasks(lambda error: form.fail(explain(error)))
    opened: list[Registry] = []

    def submit() -> None:
        form.perform(
            tasks.run, partial(Registry.open, store, key_passphrase=passphrase.text()), opened.append
        )

    form.ask("Unlock", submit)
    form.exec()
    tasks.close()
    return opened[0] if opened else None
