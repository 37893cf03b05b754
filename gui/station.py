"""What all screens share: the Registry, background work, the source, and the supervisor's sign-in."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from enrollment_db import Registry, Settings
from gui.capture.feed import Feed
from gui.dialogs.supervisor import Supervision
from gui.tasks import Latest, Result, Tasks, explain
from gui.theme import Tone

if TYPE_CHECKING:
    from engine.lab.synthetic import SyntheticCamera

STORE_POLL_MS = 1000


class Station(QObject):
    notified = Signal(str, object)
    store_changed = Signal()
    """This process or another has written to the store."""
    settings_changed = Signal()
    went = Signal(str, str)
    """Asks for a screen by name, turned to a subject."""

    def __init__(self, registry: Registry, camera: SyntheticCamera | None = None) -> None:
        super().__init__()
        self.registry = registry
        self.tasks = Tasks(self.report)
        self.ready = threading.Event()
        """Set once the engine's kernels are loaded."""
        self.feed = Feed(self.tasks, self.ready, camera)
        self.supervision = Supervision(registry, self.tasks)
        # Owned by Qt, so that no worker thread's garbage collection can delete them.
        for part in self.tasks, self.feed, self.supervision:
            part.setParent(self)
        self.settings = registry.settings.get()
        self.has_supervisor = registry.supervisor.is_set
        self._revision = registry.revision()
        self._store_problem = ""
        self._looking = Latest(self.tasks)
        self._poll = QTimer(self, interval=STORE_POLL_MS)
        self._poll.timeout.connect(self.look_for_changes)
        self._poll.start()
        registry.checks.on_site_failure = lambda text: self.tasks.post(self.notify, text, Tone.WARN)

    def notify(self, text: str, tone: Tone = Tone.GOOD) -> None:
        self.notified.emit(text, tone)

    def report(self, error: Exception) -> None:
        self.notify(explain(error), Tone.BAD)

    def with_engine(self, work: Callable[[], Result]) -> Callable[[], Result]:
        """The same work, waiting first for the engine to load."""

        def when_ready() -> Result:
            self.ready.wait()
            return work()

        return when_ready

    def change(self, work: Callable[[], object], news: str) -> None:
        """Write to the store, as the supervisor if need be, and say so."""
        self.supervision.run(work, lambda _: self.changed(news), self.report)

    def changed(self, news: str) -> None:
        self.notify(news)
        self.look_for_changes()

    def look_for_changes(self) -> None:
        registry = self.registry
        self._looking.replace(
            lambda: (registry.revision(), registry.settings.get(), registry.supervisor.is_set),
            lambda found: self._take_changes(*found),
            self._report_once,
        )

    def close(self) -> None:
        self._poll.stop()
        self.tasks.closing.set()
        self.ready.set()
        self.feed.close()
        self.tasks.close()

    def _take_changes(self, revision: int, settings: Settings, has_supervisor: bool) -> None:
        self._store_problem = ""
        if (settings, has_supervisor) != (self.settings, self.has_supervisor):
            self.settings, self.has_supervisor = settings, has_supervisor
            self.settings_changed.emit()
        if revision != self._revision:
            self._revision = revision
            self.store_changed.emit()

    def _report_once(self, error: Exception) -> None:
        if str(error) != self._store_problem:
            self._store_problem = str(error)
            self.report(error)
