"""A line across the window that tells the operator something and blocks nothing."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QFrame, QWidget

from gui.theme import Tone
from gui.widgets.controls import Glyph, icon_button, paragraph, set_tone
from gui.widgets.layout import row

GOOD_NEWS_MS = 6000
ICONS = {Tone.GOOD: "match", Tone.INFO: "info"}


def announce(widget: QWidget, text: str) -> None:
    """Have a screen reader speak."""
    if QAccessible.isActive():
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(widget, text))


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.text = paragraph()
        self._glyph = Glyph("info", 20)
        self._timer = QTimer(self, singleShot=True, interval=GOOD_NEWS_MS)
        self._timer.timeout.connect(self.hide)
        layout = row(self._glyph, (self.text, 1), icon_button("Dismiss", self.hide, "close"))
        layout.setContentsMargins(14, 6, 8, 6)
        self.setLayout(layout)
        self.hide()

    def tell(self, text: str, tone: Tone) -> None:
        """Good news goes by itself. Anything else stays until it is dismissed."""
        self.text.setText(text)
        self._glyph.change(ICONS.get(tone, "warning"), tone)
        set_tone(self, tone)
        self.show()
        announce(self, text)
        self._timer.stop()
        if tone is Tone.GOOD:
            self._timer.start()
