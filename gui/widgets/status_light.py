"""The state of one thing, as an icon and a few words."""

from PySide6.QtWidgets import QWidget

from gui.theme import Tone
from gui.widgets.controls import Glyph, label, set_tone
from gui.widgets.layout import row


class StatusLight(QWidget):
    def __init__(self, icon: str) -> None:
        super().__init__()
        self._icon = icon
        self._glyph, self.text = Glyph(icon, 20), label(role="light")
        self.setLayout(row(self._glyph, self.text, gap=7))

    def say(self, text: str, tone: Tone) -> None:
        is_well = tone in (Tone.GOOD, Tone.MUTED)
        self._glyph.change(self._icon if is_well else "warning", tone)
        self.text.setText(text)
        set_tone(self.text, Tone.PLAIN if is_well else tone)
