"""The list of screens, and who is at the station."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QButtonGroup, QFrame

from enrollment_db import Permission
from gui.access.signing_in import change_passphrase, change_shift, sign_out
from gui.door.mode import enter_checkpoint
from gui.screens import SCREENS, offered
from gui.station import Station
from gui.widgets.controls import ElidedLabel, button, label, logo, menu_of
from gui.widgets.layout import STRETCH, boxed, column, row
from gui.wording.phrases import phrase

WIDTH, COMPACT_WIDTH = 196, 60


class Sidebar(QFrame):
    def __init__(self, station: Station, go: Callable[[str], object], lock: Callable[[], object]) -> None:
        super().__init__()
        self.setObjectName("sidebar")
        self._station = station
        self.entries = {name: button(name, partial(go, name), "nav", e.icon) for name, e in SCREENS.items()}
        group = QButtonGroup(self)
        for entry in self.entries.values():
            entry.setCheckable(True)
            group.addButton(entry)
        self.checkpoint = button(
            "Checkpoint mode", partial(enter_checkpoint, self, station), "nav", "checkpoint"
        )
        choices: dict[str, Callable[[], object]] = {
            "Change shift…": partial(change_shift, self, station),
            "Change my passphrase…": lambda: change_passphrase(self, station, station.state.operator_name),
            "Lock": lock,
            "Sign out": partial(sign_out, station),
        }
        self.shift = button("Operator", self._open_menu, "nav", "account")
        self._menu = menu_of(self.shift, choices)
        self._choices = dict(zip(choices, self._menu.actions(), strict=True))
        self._choices["Lock"].setShortcut(QKeySequence("Ctrl+L"))
        self.addAction(self._choices["Lock"])
        for entry in self.checkpoint, self.shift:
            entry.setToolTip(entry.accessibleName())
        self._operator, self._place = ElidedLabel("strong"), ElidedLabel("small")
        people = column(self._operator, self._place, gap=0)
        people.setContentsMargins(11, 2, 0, 2)
        self._words = label("RetinaID", "brand"), boxed(people)
        brand = row(logo(30), self._words[0], STRETCH)
        brand.setContentsMargins(5, 2, 0, 4)
        foot = self.checkpoint, self.shift, self._words[1]
        self.setLayout(column(brand, *self.entries.values(), STRETCH, *foot, gap=0, margin=9))
        station.state_changed.connect(self._follow)
        station.supervision.staying_changed.connect(self._follow)
        self._follow()

    def set_compact(self, is_compact: bool) -> int:
        """Icons alone, for a narrow window. Returns the width that is then needed."""
        for entry in *self.entries.values(), self.checkpoint, self.shift:
            entry.setText("" if is_compact else f"  {entry.accessibleName()}")
        for words in self._words:
            words.setVisible(not is_compact)
        return COMPACT_WIDTH if is_compact else WIDTH

    def _open_menu(self) -> None:
        self._menu.popup(self.shift.mapToGlobal(QPoint(0, -self._menu.sizeHint().height())))

    def _follow(self) -> None:
        station, state, names = self._station, self._station.state, offered(self._station)
        for name, entry in self.entries.items():
            keys = f"Ctrl+{(names.index(name) + 1) % 10}" if name in names else ""
            entry.setVisible(name in names)
            entry.setShortcut(QKeySequence(keys))
            entry.setToolTip(f"{name} ({keys})")
        self.checkpoint.setVisible(station.offers(Permission.START_SHIFT))
        staying = station.supervision.staying
        role = phrase(state.operator.role) if state.operator else "As supervisor" * staying
        self._operator.setText(state.operator_name)
        self._place.setText(" · ".join(filter(None, [role, state.settings.station])))
        may_change = state.has_accounts and station.offers(Permission.CHANGE_OWN_PASSPHRASE)
        self._choices["Change my passphrase…"].setVisible(may_change)
        self._choices["Lock"].setVisible(state.has_accounts)
        self._choices["Sign out"].setVisible(state.has_accounts or staying)
