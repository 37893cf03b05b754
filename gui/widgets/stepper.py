"""Previous and Next, with the place in a list between them."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from gui.widgets.controls import icon_button, label
from gui.widgets.layout import row


class Stepper(QWidget):
    stepped = Signal(int)
    """The place that is asked for, from 0."""

    def __init__(self, noun: str) -> None:
        super().__init__()
        self.place = 0
        self._back = icon_button(f"Previous {noun}", partial(self._step, -1), "previous", "")
        self._on = icon_button(f"Next {noun}", partial(self._step, 1), "next", "")
        for button, key, name in (
            (self._back, Qt.Key.Key_PageUp, "Up"),
            (self._on, Qt.Key.Key_PageDown, "Down"),
        ):
            button.setShortcut(QKeySequence(key))
            button.setToolTip(f"{button.toolTip()} (Page {name})")
        self._where = label()
        self._where.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(row(self._back, (self._where, 1), self._on, gap=6))
        self.show_place(0, 0)

    def show_place(self, place: int, total: int) -> None:
        """It hides while there is nothing to step to."""
        self.place = place
        self._where.setText(f"{place + 1:,} of {total:,}")
        self._back.setEnabled(place > 0)
        self._on.setEnabled(place < total - 1)
        self.setVisible(total > 1)

    def _step(self, by: int) -> None:
        self.stepped.emit(self.place + by)
