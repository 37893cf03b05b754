"""Choosing days: by their names, or between two dates."""

from datetime import date, timedelta

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gui.widgets.controls import Choice, label
from gui.widgets.dates import DateField
from gui.widgets.layout import boxed, row

ANY_TIME, BETWEEN = "Any time", "Between two dates"
Days = tuple[date, date]


def named_periods(today: date) -> dict[str, Days]:
    def ago(days: int) -> date:
        return today - timedelta(days)

    month_before = today.replace(day=1) - timedelta(1)
    return {
        "Today": (today, today),
        "Yesterday": (ago(1), ago(1)),
        **{f"Last {ago(days):%A}": (ago(days), ago(days)) for days in range(2, 8)},
        "The last 7 days": (ago(6), today),
        "The last 30 days": (ago(29), today),
        "Last month": (month_before.replace(day=1), month_before),
    }


class Period(QWidget):
    changed = Signal()

    def __init__(self, first: str) -> None:
        """Only a period that starts as "Any time" offers it."""
        super().__init__()
        self._open_ended = first == ANY_TIME
        self.choice = Choice("Period")
        self.choice.setMaxVisibleItems(16)
        self.since, self.until = DateField("First day"), DateField("Last day")
        self._dates = boxed(row(self.since, label("to"), self.until, gap=6))
        self.setLayout(row(self.choice, self._dates, gap=6))
        self.show_period(first)
        self.choice.activated.connect(self._choose)
        self.since.dateChanged.connect(self.changed)
        self.until.dateChanged.connect(self.changed)

    @property
    def days(self) -> Days | None:
        if self.choice.value == BETWEEN:
            first, last = sorted((self.since.value, self.until.value))
            return first, last
        return named_periods(date.today()).get(self.choice.value)

    def show_period(self, name: str) -> None:
        """The weekdays are named anew, since the window may have been open for days."""
        names = [*[ANY_TIME] * self._open_ended, *named_periods(date.today()), BETWEEN]
        self.choice.offer((each, each) for each in names)
        self.choice.select(name if name in names else "Yesterday")
        self._dates.setVisible(name == BETWEEN)

    def _choose(self) -> None:
        self._dates.setVisible(self.choice.value == BETWEEN)
        self.changed.emit()
