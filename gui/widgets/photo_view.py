"""Shows a photograph and its overlay, with zoom and pan."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from gui import theme
from gui.overlay.layers import STANDARD_LAYERS, Layer
from gui.overlay.painter import Overlay
from gui.tasks import LatestTask, Tasks
from gui.widgets.picture import Picture

CORNER = 10
EMPTY = "#151d26"
MAX_ZOOM = 24.0
"""Enough to see single pixels of the largest fundus photographs."""
ZOOM_STEP = 1.25
PAN_STEP = 60
PAN_KEYS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (1, 0),
    Qt.Key.Key_Right: (-1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}
ZOOM_KEYS: dict[int, float] = {
    Qt.Key.Key_Plus: ZOOM_STEP,
    Qt.Key.Key_Equal: ZOOM_STEP,
    Qt.Key.Key_Minus: 1 / ZOOM_STEP,
    Qt.Key.Key_0: 1 / MAX_ZOOM,
}


@dataclass(frozen=True)
class OverlayImage:
    """An overlay painted on a clear image, which covers `area` of the photograph."""

    image: QImage
    area: QRectF


def _paint_overlay(overlay: Overlay, layers: Layer, area: QRectF, scale: float, line: float) -> OverlayImage:
    image = QImage(
        (area.size() * scale).toSize().expandedTo(QSizeF(1, 1).toSize()),
        QImage.Format.Format_ARGB32_Premultiplied,
    )
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.scale(scale, scale)
        painter.translate(-area.topLeft())
        overlay.paint(painter, layers, line)
    return OverlayImage(image, QRectF(area.topLeft(), QSizeF(image.size()) / scale))


class PhotoView(QWidget):
    """The overlay is painted in the background, so the UI thread only ever copies two images."""

    zoomed = Signal(float)

    def __init__(self, tasks: Tasks, name: str, backdrop: str = "page") -> None:
        """`backdrop` names the color behind the rounded corners."""
        super().__init__()
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(160, 110)
        self.picture: Picture | None = None
        self.overlay: Overlay | None = None
        self.overlay_image: OverlayImage | None = None
        self.layers = STANDARD_LAYERS
        self.zoom = 1.0
        """Times the size that fits."""
        self._pan = QPointF()
        self._grabbed = QPointF()
        self._backdrop = backdrop
        self._painting = LatestTask(tasks)

    def show_picture(self, picture: Picture | None, overlay: Overlay | None = None) -> None:
        self.picture, self.zoom, self._pan = picture, 1.0, QPointF()
        self.show_overlay(None)
        self.show_overlay(overlay)
        self.zoomed.emit(self.zoom)

    def show_next_frame(self, picture: Picture) -> None:
        """Keeps the overlay and the zoom while the size stays the same."""
        if self.picture is None or self.picture.size != picture.size:
            self.show_picture(picture)
        self.picture = picture
        self.update()

    def show_overlay(self, overlay: Overlay | None) -> None:
        self.overlay = overlay
        if overlay is None:
            self._painting.cancel()
            self._show_overlay_image(None)
        self._repaint_overlay()

    def show_layers(self, layers: Layer) -> None:
        self.layers = layers
        self._repaint_overlay()

    def zoom_by(self, factor: float, anchor: QPointF | None = None) -> None:
        """The point under `anchor` stays where it is."""
        zoom = min(max(self.zoom * factor, 1.0), MAX_ZOOM)
        offset = QPointF() if anchor is None else anchor - QRectF(self.rect()).center()
        self._pan, self.zoom = offset + (self._pan - offset) * (zoom / self.zoom), zoom
        self._pan_by(QPointF())
        self.zoomed.emit(zoom)

    def placement(self) -> tuple[QRectF, float]:
        """Where the photograph lies in the view, and the view's pixels for each of its own."""
        width, height = self.picture.size if self.picture else (1, 1)
        scale = min(self.width() / width, self.height() / height) * self.zoom
        place = QRectF(0, 0, width * scale, height * scale)
        place.moveCenter(QRectF(self.rect()).center() + self._pan)
        return place, scale

    def _pan_by(self, step: QPointF) -> None:
        place, _ = self.placement()
        x_room, y_room = max(place.width() - self.width(), 0) / 2, max(place.height() - self.height(), 0) / 2
        pan = self._pan + step
        self._pan = QPointF(min(max(pan.x(), -x_room), x_room), min(max(pan.y(), -y_room), y_room))
        self.update()
        self._repaint_overlay()

    def _repaint_overlay(self) -> None:
        if self.overlay is None or self.picture is None:
            return
        place, scale = self.placement()
        shown = place.intersected(QRectF(self.rect())).translated(-place.topLeft())
        area = QRectF(shown.topLeft() / scale, shown.size() / scale)
        line = min(self.zoom**0.3, 1.8) / scale
        work = partial(
            _paint_overlay, self.overlay, self.layers, area, scale * self.devicePixelRatioF(), line
        )
        self._painting.follow(work, self._show_overlay_image)

    def _show_overlay_image(self, overlay_image: OverlayImage | None) -> None:
        self.overlay_image = overlay_image
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        bounds = QRectF(self.rect())
        with QPainter(self) as painter:
            painter.fillRect(bounds, QColor("black" if self.picture else EMPTY))
            if self.picture:
                place, scale = self.placement()
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(place, self.picture.for_width(place.width() * self.devicePixelRatioF()))
                if self.overlay_image:
                    area = self.overlay_image.area
                    target = QRectF(place.topLeft() + area.topLeft() * scale, area.size() * scale)
                    painter.drawImage(target, self.overlay_image.image)
            self._paint_frame(painter, bounds)

    def _paint_frame(self, painter: QPainter, bounds: QRectF) -> None:
        """Rounds the corners by painting the backdrop over them, which is cheaper than clipping."""
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(theme.color(self._backdrop), CORNER))
        reach = CORNER / 2
        painter.drawRoundedRect(bounds.adjusted(-reach, -reach, reach, reach), CORNER + reach, CORNER + reach)
        painter.setPen(QPen(theme.color("link"), 2) if self.hasFocus() else QPen(theme.color("border"), 1))
        painter.drawRoundedRect(bounds.adjusted(0.5, 0.5, -0.5, -0.5), CORNER - 1, CORNER - 1)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._pan_by(QPointF())

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.picture:
            self.zoom_by(ZOOM_STEP ** (event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grabbed = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pan_by(event.position() - self._grabbed)
        self._grabbed = event.position()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._grabbed = event.position()
        if self.picture:
            self.zoom_by(3 if self.zoom == 1 else 1 / MAX_ZOOM, event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in PAN_KEYS:
            self._pan_by(QPointF(*PAN_KEYS[event.key()]) * PAN_STEP)
        elif event.key() in ZOOM_KEYS:
            self.zoom_by(ZOOM_KEYS[event.key()])
        else:
            super().keyPressEvent(event)
