"""A period's summary as a PDF. It names stations, and no person."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPdfWriter

from enrollment_db import Registry, Summary
from gui.history.pdf import ink, write_pdf
from gui.summary import figures
from gui.summary.charts import ChartPainter, paint_columns, paint_legend, paint_rows, rows_height
from gui.wording.phrases import moment

FONT_SIZE = 9
ROWS_ON_A_PAGE = 32
"""With their heading, these fit an A4 page."""


def write_summary(registry: Registry, summary: Summary, file: Path) -> None:
    title = f"Summary of {figures.period_of(summary)}"
    registry.audit.record_export(title.lower())
    write_pdf(file, title, partial(_paint, summary))


def _paint(summary: Summary, painter: QPainter, writer: QPdfWriter) -> None:
    brush, top = ChartPainter(painter, ink, FONT_SIZE), 0.0

    def take(height: float) -> QRectF:
        """The next strip of the page, or of a new one."""
        nonlocal top
        if top + height > writer.height():
            writer.newPage()
            top = 0
        top += height
        return QRectF(0, top - height, writer.width(), height)

    def titled(title: str, height: float) -> QRectF:
        area = take(44 + height)
        brush.write(title, QRectF(0, area.top() + 18, area.width(), 22), scale=1.4)
        return area.adjusted(0, 44, 0, 0)

    brush.write(
        f"RetinaID · Summary of a period · printed {moment(datetime.now(UTC))}", take(16), ink="muted"
    )
    brush.write(figures.period_of(summary), take(48), scale=2.6)
    totals = list(figures.totals(summary).items())
    for line in totals[:3], totals[3:]:
        strip = take(48)
        for number, (name, count) in enumerate(line):
            tile = QRectF(number * strip.width() / 3, strip.top(), strip.width() / 3, 26)
            brush.write(f"{count:,}", tile, scale=2.2)
            brush.write(name, tile.translated(0, 19), ink="muted")
    days = figures.over_time(summary)
    area = titled(days.title, 170)
    paint_legend(brush, QRectF(0, area.top(), area.width(), 14))
    paint_columns(brush, days, area.adjusted(0, 18, 0, 0))
    for chart in figures.by_station(summary), figures.retakes(summary):
        bars = list(chart.bars.items())
        most = max((sum(counts.values()) for _, counts in bars), default=0)
        for start in range(0, max(len(bars), 1), ROWS_ON_A_PAGE):
            part = replace(chart, bars=dict(bars[start : start + ROWS_ON_A_PAGE]))
            paint_rows(brush, part, titled(chart.title, rows_height(part, FONT_SIZE)), most)
