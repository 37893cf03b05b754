"""A date, and one that can be switched off."""

from datetime import date

from PySide6.QtCore import QDate, Qt
from PySide6.QtGui import QTextCharFormat
from PySide6.QtWidgets import QDateEdit, QWidget

from gui.widgets.controls import checkbox
from gui.widgets.layout import row


class DateField(QDateEdit):
    def __init__(self, name: str, value: date | None = None) -> None:
        shown = value or date.today()
        super().__init__(QDate(shown.year, shown.month, shown.day))
        self.setCalendarPopup(True)
        self.calendarWidget().setMinimumSize(320, 230)
        for weekend in Qt.DayOfWeek.Saturday, Qt.DayOfWeek.Sunday:
            self.calendarWidget().setWeekdayTextFormat(weekend, QTextCharFormat())
        self.setAccessibleName(name)
        self.setDisplayFormat("yyyy-MM-dd")
        self.setMinimumWidth(132)

    @property
    def value(self) -> date:
        day = self.date()
        return date(day.year(), day.month(), day.day())


class OptionalDate(QWidget):
    def __init__(self, name: str, text: str, value: date | None = None) -> None:
        super().__init__()
        self.switch, self.editor = checkbox(text, value is not None), DateField(name, value)
        self.editor.setEnabled(value is not None)
        self.switch.toggled.connect(self.editor.setEnabled)
        self.setLayout(row(self.switch, (self.editor, 1), gap=4))

    @property
    def value(self) -> date | None:
        return self.editor.value if self.switch.isChecked() else None
