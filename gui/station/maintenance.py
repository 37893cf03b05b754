"""What the window does by itself: loading the engine, rebuilding old templates, and daily backups."""

import functools
import gc
import sys
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

import engine
from engine.batch import keep_opencv_to_one_thread
from engine.errors import RetinaIDError
from enrollment_db import Capture, Permission, SiteUnavailable
from enrollment_db.support.text import listed
from gui.station import Station
from gui.station.messages import Condition
from gui.tasks import explain

BACKUP_POLL_MS = 3_600_000
"""Hourly, so that a window that stays open notices a new day."""
BACKUP_DELAY_MS = 60_000
"""From a change to the daily backup that follows it, so that a burst of changes is copied once."""
RETRY_MS = 30_000
"""After a failed rebuild: time for another program to finish with the store."""


class Closing(Exception):
    """Stops compiling between two kernels when the window is closed."""


@functools.cache
def _freeze_collector() -> None:
    """A full collection of numba's objects, on whichever thread, would hold up the UI thread for 100 ms."""
    gc.freeze()


class Maintenance(QObject):
    progressed = Signal(str, float)
    """The step in hand and its fraction done. An empty step means that all is done."""

    def __init__(self, station: Station, *, backs_up: bool) -> None:
        super().__init__(station)
        self._station, self._tasks, self._backs_up = station, station.tasks, backs_up
        self._hourly = QTimer(self, interval=BACKUP_POLL_MS)
        self._hourly.timeout.connect(self._back_up)
        self.soon = QTimer(self, singleShot=True, interval=BACKUP_DELAY_MS)
        self.soon.timeout.connect(partial(self._back_up, reminds=False))
        self.retry = QTimer(self, singleShot=True, interval=RETRY_MS)
        self.retry.timeout.connect(self._rebuild)
        self._rebuilding = self._prepared = False
        self._messages = station.messages
        self._folder = ""
        """The backup folder that the messages about backups were about."""

    def start(self) -> None:
        self.progressed.emit("Preparing the engine", 0)
        self._tasks.run(self._load_engine, lambda _: self._engine_loaded(), self._engine_failed)
        if self._backs_up:
            self._hourly.start()
            self._station.store_changed.connect(lambda: None if self.soon.isActive() else self.soon.start())
            self._station.state_changed.connect(self._end_reminder)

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
            keep_opencv_to_one_thread()
            engine.warm_up(report)
        finally:
            self._station.ready.set()
        _freeze_collector()

    def _engine_loaded(self) -> None:
        self._station.store_changed.connect(self._rebuild)
        self._rebuild()
        if self._backs_up:
            self._back_up()

    def _engine_failed(self, error: Exception) -> None:
        self.progressed.emit("", 1)
        self._messages.hold(Condition.REBUILD, explain(error))

    def _rebuild(self) -> None:
        """Also after each change to the store, since a restored backup may come from an older engine."""
        if not (self._rebuilding or self.retry.isActive()):
            self._rebuilding = True
            self._tasks.run(self._bring_up_to_date, self._rebuilt, self._rebuild_failed)

    def _bring_up_to_date(self) -> list[Capture]:
        """Returns the captures that give no template."""
        registry = self._station.registry
        if is_stale := bool(registry.maintenance.stale_captures()):
            registry.maintenance.rebuild(
                lambda done, total: self._report("Updating templates", done / total), self._tasks.closing
            )
        if is_stale or not self._prepared:
            registry.prepare()
            self._prepared = True
        is_asked = is_stale or self._messages.holds(Condition.UNFIT_CAPTURES)
        return registry.maintenance.unfit_captures() if is_asked else []

    def _rebuilt(self, unfit: list[Capture]) -> None:
        self._rebuilding = False
        self.progressed.emit("", 1)
        self._messages.end(Condition.REBUILD)
        whose = listed(sorted({capture.subject for capture in unfit}))
        advice = whose and f"A capture of {whose} gives no template now. Enroll them again."
        self._messages.hold(Condition.UNFIT_CAPTURES, advice)

    def _rebuild_failed(self, error: Exception) -> None:
        """A server's return is a change to the store, so that needs no timer and no second message."""
        self._rebuilding = False
        self.progressed.emit("", 1)
        if not isinstance(error, SiteUnavailable):
            self._messages.hold(Condition.REBUILD, f"{explain(error)} Updating the templates is tried again.")
            self.retry.start()

    @property
    def _may_remind(self) -> bool:
        station = self._station
        return station.offers(Permission.ADMINISTER) and not station.settings.checkpoint_mode

    def _end_reminder(self) -> None:
        if self._station.settings.backup_folder != self._folder or not self._may_remind:
            self._messages.end(Condition.BACKUP_REMINDER)
        if self._station.settings.backup_folder != self._folder:
            self._messages.end(Condition.BACKUP)

    def _back_up(self, reminds: bool = True) -> None:
        station, backups = self._station, self._station.registry.backups

        def run() -> str | None:
            backups.run_daily()
            return backups.reminder()

        def done(reminder: str | None) -> None:
            self._messages.end(Condition.BACKUP)
            if not reminder:
                self._messages.end(Condition.BACKUP_REMINDER)
            elif reminds and self._may_remind:
                self._messages.hold(Condition.BACKUP_REMINDER, f"{reminder} See Settings.")

        def failed(error: Exception) -> None:
            if not isinstance(error, SiteUnavailable):
                self._messages.hold(Condition.BACKUP, f"The daily backup failed. {explain(error)}")

        self._folder = station.settings.backup_folder
        self._tasks.run(run, done, failed)
