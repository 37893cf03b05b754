"""The captures that wait for Save, each with what the Registry says of it."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QWidget

from engine.capture.photograph import Side
from enrollment_db import Enrollment
from gui.capture.shot import Shot
from gui.theme import Tone
from gui.widgets.controls import Choice, icon_button, label, message, paragraph, say, set_tone
from gui.widgets.layout import STRETCH, column, discard, order_tabs, row, scrolling
from gui.widgets.thumbnail import thumbnail
from gui.wording.phrases import SIDES


class CaptureCard(QFrame):
    changed = Signal()
    opened = Signal()
    removed = Signal()

    def __init__(self, shot: Shot) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.shot = shot
        self.review: Enrollment | None = None
        self.chosen_side: Side | None = None
        self.state = label("Reviewing…", "strong")
        self.remark = message()
        self.side = Choice("Side", [(text, side) for side, text in SIDES.items()])
        self.side.setProperty("role", "small")
        self.side.select(shot.analysis.side)
        self.side.activated.connect(self._correct_side)
        self.remove = icon_button("Remove this capture", self.removed.emit, "close")
        facts = column(row(self.state, STRETCH, self.remove), row(self.side, STRETCH), gap=2)
        picture = thumbnail("Show this capture", shot.picture, 58, self.opened.emit)
        self.controls = picture, self.side, self.remove
        self.setLayout(column(row(picture, (facts, 1)), self.remark, gap=6, margin=8))

    @property
    def accepted(self) -> bool:
        return bool(self.review and self.review.enrolled)

    def show_review(self, review: Enrollment) -> None:
        self.review = review
        self.state.setText(f"{'Ready' if review.enrolled else 'Refused'} · quality {review.quality}")
        set_tone(self.state, Tone.GOOD if review.enrolled else Tone.BAD)
        set_tone(self, Tone.PLAIN if review.enrolled else Tone.BAD)
        say(self.remark, "" if review.enrolled else review.message)
        if self.chosen_side is None:
            self.side.select(review.side)

    def _correct_side(self) -> None:
        self.chosen_side = self.side.value
        self.changed.emit()


class Captures(QWidget):
    changed = Signal()
    opened = Signal(object)

    def __init__(self, after: QWidget) -> None:
        """Tab comes to the cards from the control `after`."""
        super().__init__()
        self._after = after
        self.cards: list[CaptureCard] = []
        self._list = column(gap=6)
        self._empty = paragraph(
            "No captures yet. One good photograph of one eye is enough. More make checks surer.", "muted"
        )
        area = scrolling(column(self._empty, self._list, STRETCH, gap=0))
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        bar = area.verticalScrollBar()
        bar.rangeChanged.connect(lambda _, end: bar.setValue(end))
        self.setLayout(column(area))

    def add(self, shot: Shot) -> None:
        card = CaptureCard(shot)
        card.changed.connect(self.changed)
        card.opened.connect(partial(self.opened.emit, shot))
        card.removed.connect(lambda: self.remove([card]))
        self.cards.append(card)
        self._list.addWidget(card)
        order_tabs(self._after, *(control for each in self.cards for control in each.controls))
        self._announce()

    def remove(self, cards: Sequence[CaptureCard]) -> None:
        for card in list(cards):
            self.cards.remove(card)
            discard(card)
        self._announce()

    def _announce(self) -> None:
        self._empty.setVisible(not self.cards)
        self.changed.emit()
