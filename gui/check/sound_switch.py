"""The loudspeaker button."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QShowEvent

from gui import theme
from gui.station.sounds import are_on, switch
from gui.widgets.controls import Button


class SoundSwitch(Button):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Sounds")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setIconSize(QSize(18, 18))
        self.clicked.connect(self._switch)

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def _switch(self) -> None:
        switch(not are_on())
        self._show()

    def _show(self) -> None:
        self.setIcon(theme.icon("sound" if are_on() else "silent"))
        self.setToolTip(f"Sounds are {'on' if are_on() else 'off'}")
        self.setAccessibleDescription(self.toolTip())
