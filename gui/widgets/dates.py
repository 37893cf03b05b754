"""A date that can be switched off."""

from datetime import date

from PySide6.QtCore import QDate, Qt, Signal
from PySide6.QtGui import QTextCharFormat
from PySide6.QtWidgets import QDateEdit, QWidget

from gui.widgets.controls import checkbox
from gui.widgets.layout import row


class OptionalDate(QWidget):
    changed = Signal()

    def __init__(self, name: str, text: str, value: date | None = None) -> None:
        super().__init__()
        shown = value or date.today()
        self.switch = checkbox(text, value is not None)
        self.editor = QDateEdit(QDate(shown.year, shown.month, shown.day))
        self.editor.setCalendarPopup(True)
        for weekend in Qt.DayOfWeek.Saturday, Qt.DayOfWeek.Sunday:
            self.editor.calendarWidget().setWeekdayTextFormat(weekend, QTextCharFormat())
        self.editor.setAccessibleName(name)
        self.editor.setDisplayFormat("yyyy-MM-dd")
        self.editor.setMinimumWidth(132)
        self.editor.setEnabled(value is not None)
        self.switch.toggled.connect(self.editor.setEnabled)
        self.switch.toggled.connect(self.changed)
        self.editor.dateChanged.connect(self.changed)
        self.setLayout(row(self.switch, (self.editor, 1), gap=4))

    @property
    def value(self) -> date | None:
        day = self.editor.date()
        return date(day.year(), day.month(), day.day()) if self.switch.isChecked() else None
