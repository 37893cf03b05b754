"""The foot of the window. Its height never changes, so a message moves no button."""

import html

from PySide6.QtWidgets import QFrame, QWidget

from gui.station import Station
from gui.theme import Tone
from gui.widgets.controls import Glyph, announce, icon_button, label, paragraph, progress_bar, set_tone
from gui.widgets.layout import boxed, row
from gui.widgets.status_light import StatusLight

HEIGHT = 42
ICONS = {Tone.GOOD: "match", Tone.INFO: "info"}


class ServerLight(StatusLight):
    def __init__(self, station: Station) -> None:
        super().__init__("server")
        self._station = station
        station.state_changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        if self._station.outage:
            self.say("No server", Tone.BAD)
        else:
            self.say("Server connected" if self._station.site else "Store on this computer", Tone.GOOD)


class StatusBar(QFrame):
    def __init__(self, station: Station) -> None:
        super().__init__()
        self.setObjectName("status")
        self.setFixedHeight(HEIGHT)
        self._messages = station.messages
        self.text, self._glyph = paragraph(role="status"), Glyph("info", 20)
        self._dismiss = icon_button("Dismiss", self._messages.dismiss, "close")
        self._step, self._bar = label(role="small"), progress_bar("Preparation")
        self._bar.setFixedWidth(160)
        self.preparation = boxed(row(self._step, self._bar))
        self.server: QWidget = ServerLight(station)
        layout = row(self._glyph, (self.text, 1), self._dismiss, self.preparation, self.server)
        layout.setContentsMargins(16, 0, 16, 0)
        self.setLayout(layout)
        self._messages.changed.connect(self._show_message)
        self._show_message()

    def show_preparation(self, step: str, fraction: float) -> None:
        self._step.setText(f"{step}…")
        self._bar.setValue(round(100 * fraction))
        self.preparation.setVisible(bool(step))

    def _show_message(self) -> None:
        text, tone = self._messages.current
        if text and text != self.text.text():
            announce(self, text)
        self.text.setText(text)
        self.text.setToolTip(text and f"<p>{html.escape(text)}</p>")
        self._glyph.change(ICONS.get(tone, "warning"), tone)
        for widget in self._glyph, self._dismiss:
            widget.setVisible(bool(text))
        set_tone(self, tone)
