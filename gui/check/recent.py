"""This station's last few checks, which is all of the trail that a guard sees."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame

from enrollment_db import AuditEntry, Decision, Permission
from gui.station import Station
from gui.tasks import LatestTask
from gui.widgets.controls import ElidedLabel, label, set_tone
from gui.widgets.layout import boxed, column, row
from gui.wording import trail

SHOWN = 5
"""As many as fit side by side at a door."""
WIDEST = "00:00  Used photograph"


class RecentChecks(QFrame):
    """They stand side by side, the newest first, so that the strip's height never changes."""

    def __init__(self, station: Station) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setAccessibleName("Recent checks")
        self._station, self._loading = station, LatestTask(station.tasks)
        self.places = [(ElidedLabel("outcome"), ElidedLabel("person")) for _ in range(SHOWN)]
        self._cells = [boxed(column(*place, gap=0)) for place in self.places]
        layout = row(label("Recent\nchecks", "caption"), *((cell, 1) for cell in self._cells), gap=16)
        layout.setContentsMargins(14, 8, 14, 8)
        self.setLayout(layout)

    def resizeEvent(self, event: QResizeEvent) -> None:
        needed = self.places[0][0].fontMetrics().horizontalAdvance(WIDEST)
        for number, cell in enumerate(self._cells):
            cell.setVisible(number == 0 or (number + 1.5) * needed < self.width())

    def refresh(self) -> None:
        if not self._station.offers(Permission.SEE_RECENT_CHECKS):
            self._loading.cancel()
            self._show([], "Sign in first")
        elif not self._station.outage:
            work = partial(self._station.registry.audit.recent_checks, SHOWN)
            # The status bar says what is wrong with the store.
            self._loading.follow(work, self._show, lambda _: None)

    def _show(self, entries: Sequence[AuditEntry], when_empty: str = "None yet") -> None:
        for outcome, person in self.places:
            outcome.clear()
            person.clear()
        for (outcome, person), entry in zip(self.places, entries, strict=False):
            outcome.setText(f"{entry.time.astimezone():%H:%M}  {trail.outcome(entry)}")
            set_tone(outcome, trail.tone(entry))
            # Whoever claims an id must not learn its owner's name.
            name = entry.name if entry.outcome in (Decision.MATCH, trail.ADMISSION) else ""
            person.setText(name or trail.subject(entry) or "Nobody named")
        if not entries:
            self.places[0][1].setText(when_empty)
