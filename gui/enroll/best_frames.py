"""Picks the best frames of a few seconds of live video."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from engine.capture.sources import now
from gui.capture.feed import Sighting

if TYPE_CHECKING:
    from engine import Quality

SPANS = 2
SPAN_SECONDS = 1.2
"""The best frame of each span is kept. Neighboring frames would add nothing to each other."""
PATIENCE_MS = 10_000


class BestFrames(QObject):
    finished = Signal(list)
    """The Sightings fit to enroll. There may be none."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.last_quality: Quality | None = None
        self._best: list[Sighting] = []
        self._began = self._span_ends = 0.0
        self.patience = QTimer(self, singleShot=True, interval=PATIENCE_MS)
        self.patience.timeout.connect(self.finish)

    @property
    def running(self) -> bool:
        return self.patience.isActive()

    def start(self) -> None:
        self._best, self.last_quality = [], None
        self._began = self._span_ends = now()
        self.patience.start()

    def cancel(self) -> None:
        self.patience.stop()
        self._best = []

    def finish(self) -> None:
        best = self._best
        self.cancel()
        self.finished.emit(best)

    def offer(self, sighting: Sighting) -> None:
        arrived = sighting.frame.arrived
        if not self.running or arrived < self._began:
            return
        quality = self.last_quality = sighting.overlay.analysis.quality
        if arrived >= self._span_ends and len(self._best) == SPANS:
            self.finish()
        elif quality.fit_to_enroll and arrived >= self._span_ends:
            self._best.append(sighting)
            self._span_ends = arrived + SPAN_SECONDS
        elif quality.fit_to_enroll and quality.score > self._best[-1].overlay.analysis.quality.score:
            self._best[-1] = sighting
