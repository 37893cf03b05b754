"""The station's one open source, previewed and analyzed on threads of their own."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal, SignalInstance

import engine
from engine.capture.sources import Frame, Source, open_source
from gui.capture.shot import Shot
from gui.overlay.painter import Overlay
from gui.tasks import Tasks, explain
from gui.widgets.picture import Picture

if TYPE_CHECKING:
    from engine import Analysis
    from engine.lab.synthetic import SyntheticCamera

PREVIEW_SIDE = 1400
"""More than the view of a 1920 × 1080 display shows. Larger frames would only cost time."""
PROBLEM_POLL_MS = 200
"""Soon enough to seem immediate."""
RETRY_MS = 2000
"""Between tries to open a source. Each may take a driver a second or more."""


@dataclass(frozen=True, eq=False)
class TracedFrame:
    frame: Frame
    overlay: Overlay


class Mailbox:
    """Hands values to the UI thread. One that has not been collected gives way to a newer one."""

    def __init__(self, tasks: Tasks, signal: SignalInstance) -> None:
        self._tasks, self._signal = tasks, signal
        self._lock = threading.Lock()
        self._letter: tuple[object, Callable[[], bool]] | None = None

    def put(self, value: object, is_current: Callable[[], bool]) -> None:
        with self._lock:
            was_empty, self._letter = self._letter is None, (value, is_current)
        if was_empty:
            self._tasks.post(self._collect)

    def _collect(self) -> None:
        with self._lock:
            letter, self._letter = self._letter, None
        if letter and letter[1]():
            self._signal.emit(letter[0])


class Feed(QObject):
    changed = Signal()
    """Another source, or none."""
    problem_changed = Signal()
    previewed = Signal(object)
    """The newest Picture from a camera or video."""
    frame_traced = Signal(object)
    """The newest TracedFrame from a camera or video."""
    arrived = Signal(object)
    """Each Shot from a watched folder."""

    def __init__(self, tasks: Tasks, ready: threading.Event, synthetic: SyntheticCamera | None) -> None:
        super().__init__()
        self.synthetic = synthetic
        self.name = ""
        """What `open` was given. It is empty while only files are used."""
        self.source: Source | None = None
        self.problem = ""
        self.watched = False
        """Whether a screen shows the source. If none does, frames are not worked on."""
        self._tasks, self.ready = tasks, ready
        self._stop = threading.Event()
        self._paused = threading.Lock()
        self._threads: list[threading.Thread] = []
        self._pictures, self._traced_frames = (
            Mailbox(tasks, self.previewed),
            Mailbox(tasks, self.frame_traced),
        )
        self._poll = QTimer(self, interval=PROBLEM_POLL_MS)
        self._poll.timeout.connect(lambda: self._set_problem(self.source and self.source.problem))
        self._retry = QTimer(self, singleShot=True, interval=RETRY_MS)
        self._retry.timeout.connect(self._connect)

    @property
    def continuous(self) -> bool:
        return self.source is not None and self.source.continuous

    def open(self, name: str) -> None:
        """Use `camera:N`, a folder, a video or the synthetic camera. An empty name means files only."""
        if released := self._release():
            self._tasks.run(released.close)
        self.name, self.problem, self._stop = name, "", threading.Event()
        self.changed.emit()
        if self.synthetic and name == self.synthetic.name:
            self._use(self.synthetic)
        elif name:
            self._connect()

    def close(self) -> None:
        if released := self._release():
            released.close()
        for thread in self._threads:
            thread.join()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """While an attempt analyzes the frames and passes them to `report`, the feed does not."""
        with self._paused:
            yield

    def report(self, frame: Frame, analysis: Analysis) -> None:
        stop = self._stop
        self._traced_frames.put(TracedFrame(frame, Overlay(analysis)), lambda: not stop.is_set())

    def _release(self) -> Source | None:
        """Stop reading, and return the source if it is the feed's to close."""
        self._stop.set()
        self._poll.stop()
        self._retry.stop()
        source, self.source = self.source, None
        return None if source is self.synthetic else source

    def _connect(self) -> None:
        name, stop = self.name, self._stop

        def opened(source: Source) -> None:
            if stop.is_set():
                self._tasks.run(source.close)
            else:
                self._use(source)

        def failed(error: Exception) -> None:
            if not stop.is_set():
                self._set_problem(explain(error))
                self._retry.start()

        self._tasks.run(lambda: open_source(name, loop=True), opened, failed)

    def _use(self, source: Source) -> None:
        self.source, self.problem = source, ""
        loops = (self._preview, self._analyze) if source.continuous else (self._collect,)
        started = [threading.Thread(target=loop, args=(source, self._stop), daemon=True) for loop in loops]
        self._threads = [*filter(threading.Thread.is_alive, self._threads), *started]
        for thread in started:
            thread.start()
        self._poll.start()
        self.changed.emit()

    def _set_problem(self, problem: str | None) -> None:
        if (problem or "") != self.problem:
            self.problem = problem or ""
            self.problem_changed.emit()

    def _preview(self, source: Source, stop: threading.Event) -> None:
        for frame in source.frames(stop=stop):
            if self.watched:
                self._pictures.put(Picture.of(frame.photograph, PREVIEW_SIDE), lambda: not stop.is_set())

    def _analyze(self, source: Source, stop: threading.Event) -> None:
        for frame in source.frames(stop=stop):
            if self.watched and self.ready.is_set() and not self._paused.locked():
                self.report(frame, engine.extract(frame.photograph))

    def _collect(self, source: Source, stop: threading.Event) -> None:
        def deliver(shot: Shot) -> None:
            if not stop.is_set():
                self.arrived.emit(shot)

        for frame in source.frames(stop=stop):
            if self.watched and self.ready.wait():
                self._tasks.post(deliver, Shot.of_frame(frame, engine.extract(frame.photograph)))
