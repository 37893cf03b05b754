"""Arrays as Qt images and polygons."""

from typing import Any

import cv2
import numpy as np
import shiboken6
from numpy.typing import ArrayLike
from PySide6.QtGui import QImage, QPolygonF

from engine.arrays import Bytes


def pixels_of(image: QImage) -> Bytes:
    """A 32-bit image's own memory, as BGRA."""
    return np.frombuffer(image.bits(), np.uint8).reshape(image.height(), image.width(), 4)


def to_image(pixels: Bytes) -> QImage:
    """BGR pixels as an image in the format that Qt draws fastest."""
    image = QImage(pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGB32)
    cv2.cvtColor(pixels, cv2.COLOR_BGR2BGRA, dst=pixels_of(image))
    return image


def to_polygon(points: ArrayLike) -> QPolygonF:
    """Fill the polygon's memory at once: a QPointF for each point would cost more than tracing it did."""
    coordinates = np.asarray(points, np.float64).ravel()
    polygon = QPolygonF()
    if coordinates.size:
        polygon.resize(coordinates.size // 2)
        memory: Any = shiboken6.VoidPtr(polygon.data(), coordinates.nbytes, True)  # type: ignore[call-arg, arg-type]
        np.frombuffer(memory, np.float64)[:] = coordinates
    return polygon
