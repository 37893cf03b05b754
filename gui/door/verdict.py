"""The verdict, to be read from two meters."""

from PySide6.QtGui import QResizeEvent

from gui.check.verdict import Card, VerdictCard
from gui.theme import Tone

SHARES = {"verdict": 0.19, "who": 0.1, "instruction": 0.075, "detail": 0.034, "small": 0.034}
"""Each line's letter size, as a share of the card's height."""
GLYPH_SHARE = 0.2
WIDEST = 1.45
"""The card's width that the longest verdict needs, in heights."""
LONG_NAME = 24


class DoorVerdict(VerdictCard):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "door")

    def show_card(self, card: Card) -> None:
        self._show(card, card.instruction, Tone.MUTED if card.tone is Tone.MUTED else Tone.ON_COLOR)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        height = min(self.height(), self.width() / WIDEST)
        shares = SHARES | ({"who": SHARES["who"] / 1.6} if len(self.who.text()) > LONG_NAME else {})
        ink = "" if self.property("tone") == Tone.MUTED else "color: white;"
        self.setStyleSheet(
            "".join(
                f'QLabel[role="{role}"] {{ font-size: {max(round(share * height), 12)}px; {ink} }}'
                for role, share in shares.items()
            )
        )
        self.glyph.setFixedSize(*[round(GLYPH_SHARE * height)] * 2)
