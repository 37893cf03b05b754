"""The large photograph, with a quality hint under it, or words that say what to do when there is none."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent

from gui import theme
from gui.tasks import Tasks
from gui.theme import COLORS, Tone
from gui.widgets.photo_view import PhotoView

if TYPE_CHECKING:
    from engine import Quality

PILL_HEIGHT = 34
INSET = 14
ICON_SIDE = 56


def _ink(tone: Tone) -> QColor:
    """The view is black in both themes."""
    return QColor(COLORS[tone][1])


def quality_hint(quality: Quality) -> tuple[str, Tone]:
    if not quality.is_retina:
        return "No retina in view", Tone.MUTED
    if quality.fit_to_enroll:
        return f"{'Usable' if quality.causes else 'Good'} picture · quality {quality.score}", Tone.GOOD
    return f"{quality.causes[0].hint} · {quality.causes[0].advice}", Tone.WARN


class Viewfinder(PhotoView):
    def __init__(self, tasks: Tasks) -> None:
        super().__init__(tasks, "Photograph")
        self.hint = "", Tone.MUTED
        self.badge = ""
        self.placeholder = "photograph", "", ""
        """An icon, a heading and a sentence."""

    def show_hint(self, text: str = "", tone: Tone = Tone.MUTED) -> None:
        self.hint = text, tone
        self.setAccessibleDescription(text)
        self.update()

    def show_placeholder(self, icon: str, heading: str, sentence: str) -> None:
        self.placeholder = icon, heading, sentence
        self.show_picture(None)
        self.show_hint()
        self.setAccessibleDescription(f"{heading}. {sentence}")

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.picture is None:
                self._paint_placeholder(painter)
            painter.setFont(self.font())
            if self.hint[0]:
                self._paint_pill(painter, *self.hint, top=self.height() - PILL_HEIGHT - INSET)
            if self.badge:
                self._paint_pill(painter, self.badge, Tone.PLAIN, top=INSET)

    def _paint_placeholder(self, painter: QPainter) -> None:
        icon, heading, sentence = self.placeholder
        x, y, width = self.width() / 2, self.height() / 2, min(self.width() - 40, 440)
        place = QRectF(x - ICON_SIDE / 2, y - ICON_SIDE - 28, ICON_SIDE, ICON_SIDE)
        theme.icon_drawing(icon, _ink(Tone.WARN if icon == "warning" else Tone.MUTED)).render(painter, place)
        flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
        painter.setPen(_ink(Tone.MUTED))
        painter.drawText(QRectF(x - width / 2, y + 20, width, y), flags, sentence)
        font = self.font()
        font.setPixelSize(19)
        font.setWeight(QFont.Weight.DemiBold)
        painter.setFont(font)
        painter.setPen(_ink(Tone.PLAIN))
        painter.drawText(QRectF(0, y - 14, self.width(), 30), Qt.AlignmentFlag.AlignHCenter, heading)

    def _paint_pill(self, painter: QPainter, text: str, tone: Tone, top: float) -> None:
        icon = {Tone.GOOD: "match", Tone.WARN: "warning", Tone.MUTED: "info"}.get(tone)
        indent = 38 if icon else 14
        metrics = self.fontMetrics()
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, self.width() - 2 * INSET - indent - 14)
        pill = QRectF(INSET, top, metrics.horizontalAdvance(text) + indent + 14, PILL_HEIGHT)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(24, 31, 40, 225))
        painter.drawRoundedRect(pill, PILL_HEIGHT / 2, PILL_HEIGHT / 2)
        if icon:
            corner = pill.topLeft() + QPointF(12, 8)
            theme.icon_drawing(icon, _ink(tone)).render(painter, QRectF(corner, corner + QPointF(18, 18)))
        painter.setPen(_ink(Tone.PLAIN))
        painter.drawText(pill.adjusted(indent, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)
