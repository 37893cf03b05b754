"""Draws an analysis on any Qt paint device."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from gui.overlay.layers import COLORS, Layer
from gui.overlay.numerals import numeral
from gui.overlay.shapes import pixels_of, to_polygon

if TYPE_CHECKING:
    from engine import Analysis
    from engine.arrays import Floats

# More numbers and triangles than these would hide the photograph.
NUMBERED_BRANCHES = 20
TRIANGLE_BRANCHES = 10
SHADOW = QColor(10, 14, 20, 200)


def _color(layer: Layer, alpha: int = 255) -> QColor:
    color = QColor(COLORS[layer])
    color.setAlpha(alpha)
    return color


def _pen(color: QColor, width: float) -> QPen:
    return QPen(color, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def _outline(points: Floats, widths: Floats) -> QPolygonF:
    """Along one wall of a vessel and back along the other."""
    tangents = np.gradient(points, axis=0)
    lengths = np.maximum(np.hypot(tangents[:, 0], tangents[:, 1]), 1e-6)
    offsets = tangents[:, ::-1] * (1, -1) * (widths / 2 / lengths)[:, None]
    return to_polygon(np.concatenate([points + offsets, (points - offsets)[::-1]]))


class Overlay:
    """The shapes of one analysis, built once and painted at any scale."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        trace = analysis.trace
        self._centerlines = [to_polygon(trace.points[a:b]) for a, b in pairwise(trace.starts.tolist())]

    def paint(self, painter: QPainter, layers: Layer, line: float | None = None) -> None:
        """Paint where the photograph covers the rectangle from (0, 0) to its width and height.

        `line` is the width of a thin line in the photograph's pixels. By default it grows with them.
        """
        field = self.analysis.field
        unit = 0.8 if line is None else line / field.scale
        painters: dict[Layer, Callable[[QPainter, float], None]] = {
            Layer.PROBABILITY: self._paint_probability,
            Layer.WINDOWS: self._paint_windows,
            Layer.WIDTHS: self._paint_widths,
            Layer.CENTERLINES: self._paint_centerlines,
            Layer.SEEDS: self._paint_seeds,
            Layer.DISC: self._paint_disc,
            Layer.TRIANGLES: self._paint_triangles,
            Layer.BRANCHES: self._paint_branches,
        }
        for layer, paint_layer in painters.items():
            if layer in layers:
                painter.save()
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                # The engine counts from a pixel's center, and Qt from its corner.
                painter.translate(field.origin[0] + 0.5, field.origin[1] + 0.5)
                painter.scale(*field.scales)
                painter.setBrush(Qt.BrushStyle.NoBrush)
                paint_layer(painter, unit)
                painter.restore()

    @cached_property
    def _outlines(self) -> list[QPolygonF]:
        return [_outline(v.points, v.widths) for v in self.analysis.trace.vessels if len(v.points) > 1]

    def _paint_probability(self, painter: QPainter, unit: float) -> None:
        if (disc := self.analysis.disc) is None:
            return
        image = QImage(len(disc.probability), len(disc.probability), QImage.Format.Format_ARGB32)
        image.fill(_color(Layer.PROBABILITY))
        pixels_of(image)[..., 3] = np.clip(disc.probability, 0, 1) * 190
        x, y, radius = disc.patch.x, disc.patch.y, disc.patch.radius
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(QRectF(x - radius, y - radius, 2 * radius, 2 * radius), image)

    def _paint_windows(self, painter: QPainter, unit: float) -> None:
        trace = self.analysis.trace
        painter.setPen(QPen(_color(Layer.WINDOWS, 130), unit * 0.7))
        for (x, y), side in zip(trace.window_centers.tolist(), trace.window_sides.tolist(), strict=True):
            painter.drawRect(QRectF(x - side / 2, y - side / 2, side, side))

    def _paint_widths(self, painter: QPainter, unit: float) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(_color(Layer.WIDTHS, 115))
        for outline in self._outlines:
            painter.drawPolygon(outline, Qt.FillRule.WindingFill)

    def _paint_centerlines(self, painter: QPainter, unit: float) -> None:
        painter.setPen(QPen(_color(Layer.CENTERLINES), unit))
        for centerline in self._centerlines:
            painter.drawPolyline(centerline)

    def _paint_seeds(self, painter: QPainter, unit: float) -> None:
        painter.setPen(QPen(SHADOW, unit * 0.6))
        painter.setBrush(_color(Layer.SEEDS))
        for x, y in self.analysis.trace.seeds.tolist():
            painter.drawEllipse(QPointF(x, y), 2.4 * unit, 2.4 * unit)

    def _paint_disc(self, painter: QPainter, unit: float) -> None:
        if (disc := self.analysis.disc) is None:
            return
        x, y, arm = disc.circle.x, disc.circle.y, 4 * unit
        painter.setPen(_pen(_color(Layer.DISC), 2 * unit))
        painter.drawPolygon(to_polygon(disc.outline))
        painter.drawLine(QPointF(x - arm, y), QPointF(x + arm, y))
        painter.drawLine(QPointF(x, y - arm), QPointF(x, y + arm))

    def _paint_triangles(self, painter: QPainter, unit: float) -> None:
        """Han et al. make a triangle of every three branches that follow each other in rank."""
        branches = self.analysis.trace.branches[:TRIANGLE_BRANCHES]
        painter.setPen(_pen(_color(Layer.TRIANGLES, 210), unit))
        painter.setBrush(_color(Layer.TRIANGLES, 14))
        for first in range(len(branches) - 2):
            painter.drawPolygon(to_polygon(branches[first : first + 3]))

    def _paint_branches(self, painter: QPainter, unit: float) -> None:
        """A number that would cover a higher rank's is left out."""
        branches = self.analysis.trace.branches.tolist()
        painter.setPen(QPen(SHADOW, unit * 0.7))
        painter.setBrush(_color(Layer.BRANCHES))
        for rank, (x, y) in enumerate(branches, 1):
            radius = (3.2 if rank <= NUMBERED_BRANCHES else 2.3) * unit
            painter.drawEllipse(QPointF(x, y), radius, radius)
        taken: list[QRectF] = []
        for rank, (x, y) in enumerate(branches[:NUMBERED_BRANCHES], 1):
            room = QRectF(x, y, 17 * unit, 12 * unit)
            if any(room.intersects(other) for other in taken):
                continue
            taken.append(room)
            painter.save()
            painter.translate(x + 5 * unit, y - 12 * unit)
            painter.scale(unit * 0.85, unit * 0.85)
            strokes = numeral(rank)
            painter.strokePath(strokes, _pen(SHADOW, 3.8))
            painter.strokePath(strokes, _pen(_color(Layer.BRANCHES), 1.5))
            painter.restore()
