"""Summary: how a period went at the doors."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from enrollment_db import Summary
from gui import theme
from gui.screen import Screen
from gui.station import Station
from gui.summary import figures
from gui.summary.charts import ChartPainter, paint_columns, paint_legend, paint_rows, rows_height
from gui.summary.figures import Chart
from gui.summary.report import write_summary
from gui.tasks import LatestTask
from gui.widgets import files
from gui.widgets.controls import ElidedLabel, button, label
from gui.widgets.layout import card, column, row, scrolling
from gui.widgets.period import Period

FONT_SIZE = 13


class ChartCard(QFrame):
    def __init__(self, paint: Callable[[ChartPainter, Chart, QRectF], None]) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._paint, self._chart = paint, Chart("", {}, "")
        self._title, self._plot = label(role="heading"), QWidget()
        self.setLayout(column(self._title, (self._plot, 1), gap=4, margin=14))

    def show_chart(self, chart: Chart, least_height: float) -> None:
        self._chart = chart
        self._title.setText(chart.title)
        self._plot.setMinimumHeight(round(least_height))
        self.setAccessibleName(chart.title)
        sums = (f"{name}: {sum(counts.values())}" for name, counts in chart.bars.items())
        self.setAccessibleDescription(", ".join(sums) or chart.when_empty)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            self._paint(
                ChartPainter(painter, theme.color, FONT_SIZE), self._chart, QRectF(self._plot.geometry())
            )


def _paint_days(brush: ChartPainter, chart: Chart, area: QRectF) -> None:
    paint_legend(brush, QRectF(area.left(), area.top(), area.width(), 20))
    paint_columns(brush, chart, area.adjusted(0, 22, 0, 0))


class SummaryScreen(Screen):
    def __init__(self, station: Station) -> None:
        super().__init__(station)
        self.summary: Summary | None = None
        self._counting = LatestTask(station.tasks)
        self.period = Period("The last 30 days")
        self.save = button("Save as PDF…", self._save, icon="export")
        self.save.setEnabled(False)
        self.totals = {name: label("–", "title") for name in figures.TOTALS}
        tiles = (card(count, ElidedLabel("muted", name), gap=0) for name, count in self.totals.items())
        self.days = ChartCard(_paint_days)
        self.stations, self.retakes = ChartCard(paint_rows), ChartCard(paint_rows)
        tables = row((self.stations, 2), (self.retakes, 1))
        body = column(row(*((tile, 1) for tile in tiles)), (self.days, 3), (tables, 1))
        self.arrange("Summary", scrolling(body), self.period, self.save)
        self.period.changed.connect(self._change_period)

    def enter(self) -> None:
        self.period.show_period(self.period.choice.value)
        super().enter()

    def refresh(self) -> None:
        if days := self.period.days:
            self._counting.follow(partial(self.registry.audit.summary, *days), self._show)

    def _change_period(self) -> None:
        self._counting.cancel()
        self.save.setEnabled(False)
        self.refresh()

    def _show(self, summary: Summary) -> None:
        self.summary = summary
        self.save.setEnabled(True)
        for name, count in figures.totals(summary).items():
            self.totals[name].setText(f"{count:,}")
        self.days.show_chart(figures.over_time(summary), 150)
        for view, chart in (
            (self.stations, figures.by_station(summary)),
            (self.retakes, figures.retakes(summary)),
        ):
            view.show_chart(chart, rows_height(chart, FONT_SIZE))

    def _save(self) -> None:
        if summary := self.summary:
            name = f"summary-{summary.since}-{summary.until}.pdf"
            if file := files.choose_destination(self, "Save the summary", name):
                work = self.station.writing(file, partial(write_summary, self.registry, summary))
                self.station.change(work, f"Saved {file}.")
