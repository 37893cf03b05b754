"""The result, to be read from two meters."""

from dataclasses import replace

from PySide6.QtGui import QFont, QFontMetricsF, QResizeEvent
from PySide6.QtWidgets import QLabel

from gui.check.result_card import CardText, ResultCard
from gui.theme import Tone

SHARES = {"decision": 0.19, "who": 0.1, "instruction": 0.075, "detail": 0.032, "small": 0.032}
"""Each line's letter size, as a share of the card's height."""
GLYPH_SHARE = 0.2
LINE_SHARE = 0.9
"""Of the card's width."""
SMALLEST_FONT = 12


class DoorResultCard(ResultCard):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "door")
        self.glyph.show()

    def show_card(self, card: CardText) -> None:
        """A match needs no explaining."""
        card = replace(card, detail="") if card.tone is Tone.GOOD else card
        self._show(card, card.instruction, Tone.MUTED if card.tone is Tone.MUTED else Tone.ON_COLOR)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        sizes = {role: share * self.height() for role, share in SHARES.items()}
        for line in self.word, self.who, self.instruction:
            role = line.property("role")
            # Below half its size, a line wraps instead.
            sizes[role] = max(min(sizes[role], self._size_that_fills(line)), sizes[role] / 2)
        ink = "" if self.property("tone") == Tone.MUTED else "color: white;"
        rules = (
            f'[role="{role}"] {{ font-size: {max(int(size), SMALLEST_FONT)}px; {ink} }}'
            for role, size in sizes.items()
        )
        self.setStyleSheet("".join(f"QLabel{rule}" for rule in rules))
        self.glyph.setFixedSize(*[round(GLYPH_SHARE * self.height())] * 2)

    def _size_that_fills(self, line: QLabel) -> float:
        font = QFont(self.font().family(), -1, QFont.Weight.DemiBold)
        font.setPixelSize(100)
        return 100 * LINE_SHARE * self.width() / max(QFontMetricsF(font).horizontalAdvance(line.text()), 1)
