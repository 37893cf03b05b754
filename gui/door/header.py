"""The top of a door's screen: the door, the state of camera and server, the operator, and the clock."""

from PySide6.QtCore import QTime, QTimer
from PySide6.QtWidgets import QWidget

from gui.station import Station
from gui.status_bar import ServerLight
from gui.theme import Tone
from gui.widgets.controls import ElidedLabel, label
from gui.widgets.layout import row
from gui.widgets.status_light import StatusLight

LONGEST_OPERATOR = 24
"""Characters. More would crowd out the door's name."""


class DoorHeader(QWidget):
    def __init__(self, station: Station) -> None:
        super().__init__()
        self._station = station
        self.door, self.clock = ElidedLabel("sign"), label(role="sign")
        self.camera, self.operator = StatusLight("camera"), StatusLight("account")
        self.setLayout(
            row((self.door, 1), self.camera, ServerLight(station), self.operator, self.clock, gap=24)
        )
        ticking = QTimer(self, interval=1000)
        for changed in (
            ticking.timeout,
            station.state_changed,
            station.feed.changed,
            station.feed.problem_changed,
        ):
            changed.connect(self._follow)
        ticking.start()
        self._follow()

    def _follow(self) -> None:
        state, feed = self._station.state, self._station.feed
        self.door.setText(state.settings.station)
        self.clock.setText(QTime.currentTime().toString("HH:mm"))
        is_unattended = state.has_accounts and state.operator is None
        self.operator.say(state.operator_name[:LONGEST_OPERATOR], Tone.WARN if is_unattended else Tone.MUTED)
        if feed.source is None or feed.problem:
            self.camera.say("No camera", Tone.BAD)
        else:
            self.camera.say("Camera ready" if feed.continuous else "Watching the folder", Tone.GOOD)
