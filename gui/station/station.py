"""What all screens share: the Registry and its state, background work, the source, and messages."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from enrollment_db import Permission, Registry, Settings, SiteStatus, SiteUnavailable
from gui.capture.feed import Feed
from gui.station.messages import Condition, Messages
from gui.station.state import State
from gui.station.supervision import Supervision
from gui.tasks import LatestTask, Result, Tasks, explain
from gui.theme import Tone
from gui.widgets.form import Form
from gui.wording.phrases import counted

if TYPE_CHECKING:
    from engine.lab.synthetic import SyntheticCamera

POLL_MS, SYNC_TIMEOUT_MS = 500, 2300
"""Together under 3 seconds. The Registry waits far longer for a server that stops in mid-answer."""


class Station(QObject):
    store_changed = Signal()
    """This process or another has written to the store, or its server is back."""
    state_changed = Signal()
    """`state` or `site` has changed."""
    screen_requested = Signal(str, str)
    """Asks for a screen by name, turned to a subject."""

    def __init__(self, registry: Registry, camera: SyntheticCamera | None = None) -> None:
        super().__init__()
        self.registry = registry
        self.tasks = Tasks(self.report)
        self.ready = threading.Event()
        """Set once the engine's kernels are loaded."""
        self.messages = Messages()
        self.feed = Feed(self.tasks, self.ready, camera)
        self.supervision = Supervision(registry, self.tasks)
        # Owned by Qt, so that no worker thread's garbage collection can delete them.
        for part in self.tasks, self.messages, self.feed, self.supervision:
            part.setParent(self)
        self.site: SiteStatus | None = None
        self.state = State.read(registry)
        self._revision: int | None = None
        self._take_site(registry.site.sync())
        self._looking, self._syncing = LatestTask(self.tasks), LatestTask(self.tasks)
        self._sync_timeout = QTimer(self, singleShot=True, interval=SYNC_TIMEOUT_MS)
        self._sync_timeout.timeout.connect(self._give_up_syncing)
        self._poll = QTimer(self, interval=POLL_MS)
        self._poll.timeout.connect(self._poll_once)
        self._poll.start()
        self.supervision.staying_changed.connect(self.look_for_changes)
        self.supervision.began.connect(self.messages.forget_news)
        registry.checks.on_site_failure = partial(self.tasks.post, self.messages.hold, Condition.SITE_COMMAND)

    @property
    def settings(self) -> Settings:
        return self.state.settings

    @property
    def outage(self) -> str:
        """Why the site's server cannot be used. Empty while it can, and without a site."""
        return self.site.problem if self.site else ""

    def offers(self, permission: Permission) -> bool:
        return self.state.offers(permission, self.site)

    def notify(self, text: str, tone: Tone = Tone.GOOD) -> None:
        self.messages.tell(text, tone)

    def report(self, error: Exception) -> None:
        self.notify(explain(error), Tone.BAD)

    def with_engine(self, work: Callable[[], Result]) -> Callable[[], Result]:
        """The same work, waiting first for the engine to load."""

        def when_ready() -> Result:
            self.ready.wait()
            return work()

        return when_ready

    def change(self, work: Callable[[], object], news: str) -> None:
        """Write to the store, with a supervisor's approval if need be, and say so."""
        self.supervision.run(work, lambda _: self.changed(news), self.report)

    def perform(self, form: Form, work: Callable[[], object], news: str) -> None:
        """`change`, from a form that stays open if it fails."""
        form.perform(self.supervision.run, work, lambda _: self.changed(news))

    def changed(self, news: str) -> None:
        if news:
            self.notify(news)
        self.look_for_changes()

    def writing(self, file: Path, write: Callable[[Path], object]) -> Callable[[], object]:
        """Work that writes a file which the operator chose, unless that is the store or its key."""

        def guarded() -> object:
            self.registry.audit.require_writable(file, replace=True)
            return write(file)

        return guarded

    def look_for_changes(self) -> None:
        self._look_beyond(None)

    def take_state(self, state: State) -> None:
        """One that has just been read. A look that began before it no longer counts."""
        self._take_changes(state, self._revision)
        self.look_for_changes()

    def close(self) -> None:
        self._poll.stop()
        self.tasks.closing.set()
        self.ready.set()
        self.feed.close()
        self.tasks.close()

    def _poll_once(self) -> None:
        """A slow answer is waited for: asking again in its place would never get one."""
        if not self._syncing.busy:
            self._sync_timeout.start()
            self._syncing.follow(self.registry.site.sync, self._take_site, self._hold_problem)
        if not self._looking.busy:
            self._look_beyond(self._revision)

    def _give_up_syncing(self) -> None:
        if self._syncing.busy and self.site and not self.outage:
            problem = f"The site's database, {self.site.database}, is out of reach: it does not answer."
            self._take_site(replace(self.site, problem=problem))

    def _look_beyond(self, known: int | None) -> None:
        work = partial(self._look, known)
        self._looking.replace(work, lambda found: self._take_changes(*found), self._hold_problem)

    def _look(self, known: int | None) -> tuple[State | None, int | None]:
        """Whatever another process does to the state, it also raises the revision."""
        try:
            revision = self.registry.revision()
        except SiteUnavailable:
            revision = None
        return State.read(self.registry) if revision is None or revision != known else None, revision

    def _take_changes(self, state: State | None, revision: int | None) -> None:
        self.messages.end(Condition.STORE)
        if state and state.shut_out:
            state = replace(state, settings=self.settings)
        if state and state != self.state:
            self.state = state
            if state.has_accounts:
                self.supervision.stop_counting()
            self.state_changed.emit()
        is_new, self._revision = revision not in (None, self._revision), revision
        if is_new:
            self.store_changed.emit()

    def _take_site(self, site: SiteStatus | None) -> None:
        if site == self.site:
            return
        was_away, self.site = bool(self.outage), site
        if was_away != bool(self.outage):
            self.messages.forget_news()
        self._revision = None
        kept = f" {counted(site.waiting, 'entry', 'entries')} kept for it." if site and site.waiting else ""
        self.messages.hold(Condition.SERVER, self.outage and self.outage + kept)
        self.state_changed.emit()

    def _hold_problem(self, error: Exception) -> None:
        self._revision = None
        self.messages.hold(Condition.STORE, explain(error))
