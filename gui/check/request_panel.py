"""What a check is asked with: the kind of check, the id and the PIN."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QFrame

from enrollment_db import Permission
from gui.check.subject_field import SubjectField
from gui.station import Station
from gui.widgets.controls import Field, button
from gui.widgets.layout import column, row


class RequestPanel(QFrame):
    edited = Signal()
    switched = Signal()
    entered = Signal()
    pressed = Signal()

    def __init__(self, station: Station) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._station = station
        self.verify = button("Verify an id", self._switch, "choice")
        self.identify = button("Identify", self._switch, "choice")
        self.verify.setToolTip("1:1: is this the person claimed?")
        self.identify.setToolTip("1:N: who is this?")
        modes = QButtonGroup(self)
        for mode in self.verify, self.identify:
            mode.setCheckable(True)
            modes.addButton(mode)
        self.verify.setChecked(True)
        self.subject = SubjectField(station.tasks, station.registry.subjects.search, "Type or scan an id")
        self.pin = Field("PIN", "PIN", secret=True)
        for field in self.subject, self.pin:
            field.setProperty("role", "large")
            field.textEdited.connect(self.edited)
            field.returnPressed.connect(self.entered)
        self.subject.textEdited.connect(self.pin.clear)
        self.start = button("Start check", self.pressed.emit, "primary")
        self.start.setMinimumHeight(42)
        choices = row((self.verify, 1), (self.identify, 1), gap=6)
        self.setLayout(
            column(choices, row((self.subject, 5), (self.pin, 2), gap=6), self.start, gap=8, margin=14)
        )
        station.state_changed.connect(self._follow_state)
        self._follow_state()

    @property
    def claimed(self) -> str | None:
        """None in a search."""
        return self.subject.value if self.verify.isChecked() else None

    @property
    def lacks_pin(self) -> bool:
        return self._station.settings.require_pin and not self.pin.value

    def take_pin(self) -> str:
        """It serves one check."""
        pin = self.pin.value
        self.pin.clear()
        return pin

    def clear(self) -> None:
        self.subject.clear()
        self.pin.clear()

    def take_focus(self) -> None:
        first = self.pin if self._station.settings.require_pin else self.start
        (self.subject if self.verify.isChecked() else first).setFocus()

    def _switch(self) -> None:
        self.subject.setVisible(self.verify.isChecked())
        self.switched.emit()

    def _follow_state(self) -> None:
        station = self._station
        may_list = station.offers(Permission.LIST_SUBJECTS) and not station.outage
        self.subject.suggests = may_list and not station.settings.checkpoint_mode
        self.pin.setVisible(station.settings.require_pin)
