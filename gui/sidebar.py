"""The list of screens, and who is at the station."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtGui import QKeySequence
from PySide6.QtSvgWidgets import QSvgWidget
from PySide6.QtWidgets import QButtonGroup, QFrame

from gui.station import Station
from gui.theme import ASSETS
from gui.widgets.controls import button, label, paragraph
from gui.widgets.layout import STRETCH, column, row

WIDTH = 196


class Sidebar(QFrame):
    def __init__(
        self,
        station: Station,
        icons: Mapping[str, str],
        go: Callable[[str], object],
        lock: Callable[[], object],
    ) -> None:
        super().__init__()
        self.setObjectName("sidebar")
        self.setFixedWidth(WIDTH)
        self._station = station
        self.entries = {name: button(name, partial(go, name), "nav", icon) for name, icon in icons.items()}
        group = QButtonGroup(self)
        for number, entry in enumerate(self.entries.values(), 1):
            entry.setCheckable(True)
            entry.setShortcut(QKeySequence(f"Ctrl+{number}"))
            entry.setToolTip(f"Ctrl+{number}")
            group.addButton(entry)
        self.checkpoint = button("Checkpoint mode", lock, "nav", "checkpoint")
        self.sign_out = button("Sign out supervisor", station.supervision.sign_out, "nav", "lock")
        self._operator = paragraph(role="small")
        self._operator.setContentsMargins(12, 4, 0, 4)
        logo = QSvgWidget(str(ASSETS / "icon.svg"))
        logo.setFixedSize(30, 30)
        brand = row(logo, label("RetinaID", "brand"), STRETCH)
        brand.setContentsMargins(6, 10, 0, 16)
        foot = self.sign_out, self.checkpoint, self._operator
        self.setLayout(column(brand, *self.entries.values(), STRETCH, *foot, gap=3, margin=10))
        station.settings_changed.connect(self._show_people)
        station.supervision.staying_changed.connect(self._show_people)
        self._show_people()

    def _show_people(self) -> None:
        settings = self._station.settings
        self._operator.setText(f"Operator: {settings.acting_operator}\nStation: {settings.station}")
        self.sign_out.setVisible(self._station.supervision.staying)
