"""Paints charts, the same way on the screen and on paper."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter

from gui.summary.figures import SERIES, Chart, Counts
from gui.wording.trail import OUTCOMES

LEFT, CENTER, RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignHCenter, Qt.AlignmentFlag.AlignRight
ROW = 2.0
"""In letter sizes, as are all lengths here."""


@dataclass(frozen=True)
class ChartPainter:
    painter: QPainter
    ink: Callable[[str], QColor]
    """A color by its name in the theme."""
    size: float
    """Of the letters, in the painter's units."""

    def write(
        self, text: str, place: QRectF, align: Qt.AlignmentFlag = LEFT, ink: str = "text", scale: float = 1
    ) -> float:
        """Returns the text's width. Larger letters are bold."""
        font = QFont("Inter", -1, QFont.Weight.DemiBold if scale > 1 else QFont.Weight.Normal)
        font.setPixelSize(round(self.size * scale))
        self.painter.setFont(font)
        self.painter.setPen(self.ink(ink))
        metrics = self.painter.fontMetrics()
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(place.width()))
        self.painter.drawText(place, align | Qt.AlignmentFlag.AlignVCenter, text)
        return metrics.horizontalAdvance(text)

    def fill(self, place: QRectF, color: str) -> None:
        """A PDF viewer would show a hairline for an empty place."""
        if not place.isEmpty():
            self.painter.fillRect(place, QColor(color))

    def rule(self, area: QRectF, y: float) -> None:
        self.painter.fillRect(QRectF(area.left(), y, area.width(), self.size / 13), self.ink("border"))


def _total(counts: Counts) -> int:
    return sum(counts.values())


def paint_legend(brush: ChartPainter, area: QRectF) -> None:
    x, size = area.left(), brush.size
    for outcome, color in SERIES.items():
        brush.fill(QRectF(x, area.center().y() - 0.4 * size, 0.8 * size, 0.8 * size), color)
        place = QRectF(x + 1.2 * size, area.top(), area.width(), area.height())
        x += 2.6 * size + brush.write(OUTCOMES[outcome][0], place, ink="muted")


def paint_columns(brush: ChartPainter, chart: Chart, area: QRectF) -> None:
    """Stacked columns, under a scale of round numbers."""
    if not chart.bars:
        brush.write(chart.when_empty, area, CENTER, "muted")
        return
    size, most = brush.size, max(map(_total, chart.bars.values()))
    step = next(n * 10**power for power in range(12) for n in (1, 2, 5) if 4 * n * 10**power >= most)
    top = step * -(-most // step)
    plot = area.adjusted(size * (1 + 0.65 * len(f"{top:,}")), size, 0, -ROW * size)
    for level in range(0, top + 1, step):
        y = plot.bottom() - plot.height() * level / top
        brush.rule(plot, y)
        place = QRectF(area.left(), y - size, plot.left() - area.left() - size / 2, 2 * size)
        brush.write(f"{level:,}", place, RIGHT, "muted")
    pitch, label_width = plot.width() / len(chart.bars), 7.5 * size
    width, free = min(0.75 * pitch, 6 * size), area.left()
    for number, (name, counts) in enumerate(chart.bars.items()):
        x, y = plot.left() + (number + 0.5) * pitch, plot.bottom()
        for outcome, color in SERIES.items():
            height = plot.height() * counts.get(outcome, 0) / top
            brush.fill(QRectF(x - width / 2, y := y - height, width, height), color)
        place = QRectF(x - label_width / 2, plot.bottom(), label_width, ROW * size)
        if free <= place.left() and place.right() <= area.right():
            brush.write(name, place, CENTER, "muted")
            free = place.right()


def rows_height(chart: Chart, size: float) -> float:
    return ROW * size * (max(len(chart.bars), 1) + 1)


def paint_rows(brush: ChartPainter, chart: Chart, area: QRectF, most: int | None = None) -> None:
    """A table with a stacked bar in each row. `most` is the count of a full bar."""
    size, height = brush.size, ROW * brush.size
    if not chart.bars:
        brush.write(chart.when_empty, QRectF(area.left(), area.top(), area.width(), height), ink="muted")
        return
    outcomes = [each for each in SERIES if any(counts.get(each) for counts in chart.bars.values())]
    most = most or max(map(_total, chart.bars.values()))
    cells = [max(0.55 * len(OUTCOMES[each][0]) + 1.2, 4.8) * size for each in outcomes]
    cells_left = area.right() - sum(cells)
    names = min(max(map(len, chart.bars)) * 0.6 * size + size, 0.6 * (cells_left - area.left()))

    def write_cells(texts: list[str], y: float, ink: str) -> None:
        for text, cell, right in zip(texts, cells, accumulate(cells), strict=True):
            brush.write(text, QRectF(cells_left + right - cell, y, cell, height), RIGHT, ink)

    write_cells([OUTCOMES[each][0] for each in outcomes], area.top(), "muted")
    for number, (name, counts) in enumerate(chart.bars.items(), 1):
        x, y = area.left() + names, area.top() + number * height
        brush.rule(area, y)
        brush.write(name, QRectF(area.left(), y, names - size / 2, height))
        for outcome in outcomes:
            width = (cells_left - area.left() - names) * counts.get(outcome, 0) / most
            brush.fill(QRectF(x, y + height / 4, width, height / 2), SERIES[outcome])
            x += width
        write_cells([f"{counts.get(each, 0):,}" for each in outcomes], y, "text")
