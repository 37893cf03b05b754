"""Picks the best frames of a few seconds of live video."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from engine.capture.sources import now
from gui.capture.feed import TracedFrame

if TYPE_CHECKING:
    from engine import Quality

SPANS = 2
"""Two captures make checks surer, and ask the subject to hold still for under three seconds."""
SPAN_SECONDS = 1.2
"""The best frame of each span is kept. Neighboring frames would add nothing to each other."""
TIME_LIMIT_MS = 10_000
"""As long as a check waits for a good frame."""


class BestFrames(QObject):
    finished = Signal(list)
    """The TracedFrames fit to enroll. There may be none."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.last_quality: Quality | None = None
        self._best: list[TracedFrame] = []
        self._began = self._span_ends = 0.0
        self.time_limit = QTimer(self, singleShot=True, interval=TIME_LIMIT_MS)
        self.time_limit.timeout.connect(self.finish)

    @property
    def running(self) -> bool:
        return self.time_limit.isActive()

    def start(self) -> None:
        self._best, self.last_quality = [], None
        self._began = self._span_ends = now()
        self.time_limit.start()

    def cancel(self) -> None:
        self.time_limit.stop()
        self._best = []

    def finish(self) -> None:
        best = self._best
        self.cancel()
        self.finished.emit(best)

    def offer(self, traced: TracedFrame) -> None:
        arrived = traced.frame.arrived
        if not self.running or arrived < self._began:
            return
        quality = self.last_quality = traced.overlay.analysis.quality
        if arrived >= self._span_ends and len(self._best) == SPANS:
            self.finish()
        elif quality.fit_to_enroll and arrived >= self._span_ends:
            self._best.append(traced)
            self._span_ends = arrived + SPAN_SECONDS
        elif quality.fit_to_enroll and quality.score > self._best[-1].overlay.analysis.quality.score:
            self._best[-1] = traced
