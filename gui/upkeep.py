"""What the window does by itself: loading the engine, rebuilding old templates, and daily backups."""

import functools
import gc
import sys
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

import engine
from engine.errors import RetinaIDError
from enrollment_db import Capture
from enrollment_db.support.text import listed
from gui.station import Station
from gui.tasks import explain
from gui.theme import Tone

BACKUP_POLL_MS = 3_600_000
BACKUP_DELAY_MS = 60_000
"""From a change to the daily backup that follows it, so that a burst of changes is copied once."""


class Closing(Exception):
    """Stops compiling between two kernels when the window is closed."""


@functools.cache
def _spare_the_collector() -> None:
    """A full collection of numba's objects, on whichever thread, would hold up the UI thread for 100 ms."""
    gc.freeze()


class Upkeep(QObject):
    progressed = Signal(str, float)
    """The step in hand and its fraction done. An empty step means that all is done."""

    def __init__(self, station: Station, *, backs_up: bool) -> None:
        super().__init__(station)
        self._station, self._tasks, self._backs_up = station, station.tasks, backs_up
        self._hourly = QTimer(self, interval=BACKUP_POLL_MS)
        self._hourly.timeout.connect(self._back_up)
        self.soon = QTimer(self, singleShot=True, interval=BACKUP_DELAY_MS)
        self.soon.timeout.connect(partial(self._back_up, reminds=False))
        self._rebuilding = False

    def start(self) -> None:
        self.progressed.emit("Preparing the engine", 0)
        self._tasks.run(self._load_engine, lambda _: self._engine_loaded(), self._failed)
        if self._backs_up:
            self._hourly.start()
            self._station.store_changed.connect(lambda: None if self.soon.isActive() else self.soon.start())

    def finish(self) -> None:
        """Once the window has closed, the daily backup takes in the last changes."""
        try:
            if self._backs_up:
                self._station.registry.backups.run_daily()
        except RetinaIDError as error:
            print(f"The daily backup failed: {error}", file=sys.stderr)

    def _report(self, step: str, fraction: float) -> None:
        self._tasks.post(self.progressed.emit, step, fraction)

    def _load_engine(self) -> None:
        def report(step: str, fraction: float) -> None:
            if self._tasks.closing.is_set():
                raise Closing
            self._report("Preparing the engine", fraction)

        try:
            engine.warm_up(report)
        finally:
            self._station.ready.set()
        _spare_the_collector()
        self._station.registry.prepare()

    def _engine_loaded(self) -> None:
        self._station.store_changed.connect(self._rebuild)
        self._rebuild()
        if self._backs_up:
            self._back_up()

    def _rebuild(self) -> None:
        """Also after each change to the store, since a restored backup may come from an older engine."""
        upkeep = self._station.registry.upkeep

        def rebuild() -> list[Capture]:
            if not upkeep.stale_captures():
                return []
            upkeep.rebuild(
                lambda done, total: self._report("Updating templates", done / total), self._tasks.closing
            )
            return upkeep.unfit_captures()

        def rebuilt(unfit: list[Capture]) -> None:
            self._rebuilding = False
            self.progressed.emit("", 1)
            if unfit:
                whose = listed(sorted({capture.subject for capture in unfit}))
                self._station.notify(
                    f"A capture of {whose} gives no template now. Enroll them again.", Tone.WARN
                )

        if not self._rebuilding:
            self._rebuilding = True
            self._tasks.run(rebuild, rebuilt, self._failed)

    def _failed(self, error: Exception) -> None:
        self.progressed.emit("", 1)
        self._station.report(error)

    def _back_up(self, reminds: bool = True) -> None:
        station, backups = self._station, self._station.registry.backups

        def run() -> str | None:
            backups.run_daily()
            return backups.reminder() if reminds else None

        def remind(reminder: str | None) -> None:
            if reminder and station.settings.operator and not station.settings.checkpoint_mode:
                station.notify(f"{reminder} See Settings.", Tone.INFO)

        self._tasks.run(
            run, remind, lambda e: station.notify(f"The daily backup failed. {explain(e)}", Tone.BAD)
        )
