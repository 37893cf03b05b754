"""Tells from a camera's frames when someone steps up, and when they have gone."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

import engine
from engine.capture.sources import now
from gui.capture.feed import TracedFrame
from gui.tasks import LatestTask, Tasks

if TYPE_CHECKING:
    from engine import Analysis

FRAMES_TO_STEP_UP = 3
"""In a row, so that no flicker starts a check."""
GONE_SECONDS = 1.0
"""Longer than a blink."""
LINGER_SECONDS = 10.0
"""Whoever was let in and comes back to the camera within this time is not let in again."""


def _is_other_eye(analysis: Analysis, checked: Analysis) -> bool:
    return engine.Probe(analysis.template).compare(checked.template).score < engine.passing_score()


class HandsFree(QObject):
    stepped_up = Signal()
    left = Signal()

    def __init__(self, tasks: Tasks, parent: QObject) -> None:
        super().__init__(parent)
        self._comparing = LatestTask(tasks)
        self.is_taken = False
        """Whether the person at the camera has had their check, or is having it."""
        self._checked: Analysis | None = None
        self._newest: Analysis | None = None
        self._frames = 0
        self._last_seen = self._passed_seen = 0.0
        self._passed: str | None = None
        self._has_passed = False

    @property
    def just_passed(self) -> str | None:
        """The id of the one who was let in, while they may still be at the camera."""
        return self._passed if now() - self._passed_seen < LINGER_SECONDS else None

    def note_result(self, probe: Analysis | None, passed: str | None) -> None:
        self._checked, self._frames = probe or self._newest, 0
        self._has_passed = passed is not None
        if passed:
            self._passed, self._passed_seen = passed, now()

    def reset(self) -> None:
        """Whoever is at the camera gets a check."""
        self.is_taken, self._checked, self._frames = False, None, 0
        self._comparing.cancel()

    def see(self, traced: TracedFrame) -> None:
        analysis, arrived = traced.overlay.analysis, traced.frame.arrived
        if not analysis.quality.is_retina:
            self._frames = 0
            if self.is_taken and arrived - self._last_seen >= GONE_SECONDS:
                self.reset()
                self.left.emit()
            return
        self._newest, self._last_seen = analysis, arrived
        if not self.is_taken:
            self._count(True)
        elif self._checked and analysis.quality.fit_to_check:
            # The next in a queue may leave no gap, and a poor picture may have become a good one.
            self._comparing.follow(partial(_is_other_eye, analysis, self._checked), self._count)

    def _count(self, is_new: bool) -> None:
        self._frames = self._frames + 1 if is_new else 0
        if not is_new and self._has_passed:
            self._passed_seen = now()
        if self._frames >= FRAMES_TO_STEP_UP:
            self.reset()
            self.is_taken = True
            self.stepped_up.emit()
