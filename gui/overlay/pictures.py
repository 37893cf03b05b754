"""A photograph with its overlay as PNG, SVG or PDF. None of this needs a display or a Qt application."""

import base64

import cv2
from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF
from PySide6.QtGui import QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from engine.arrays import Bytes
from gui.overlay.layers import Layer
from gui.overlay.painter import Overlay
from gui.overlay.shapes import pixels_of, to_image

PDF_LONG_SIDE = 800
"""In points: about the long side of an A4 or Letter page."""
PDF_STRIP_PIXELS = 1 << 20
"""Qt holds the GIL while it compresses an image, so a large one goes in strips, overlapping to hide seams."""
PDF_STRIP_OVERLAP = 16


def as_png(pixels: Bytes, overlay: Overlay, layers: Layer) -> bytes:
    image = to_image(pixels)
    with QPainter(image) as painter:
        overlay.paint(painter, layers)
    return cv2.imencode(".png", cv2.cvtColor(pixels_of(image), cv2.COLOR_BGRA2BGR))[1].tobytes()


def as_svg(pixels: Bytes, overlay: Overlay, layers: Layer) -> bytes:
    height, width = pixels.shape[:2]
    buffer = QBuffer()
    generator = QSvgGenerator()
    generator.setOutputDevice(buffer)
    generator.setResolution(96)
    generator.setSize(QSize(width, height))
    generator.setViewBox(QRectF(0, 0, width, height))
    generator.setTitle("RetinaID overlay")
    with QPainter(generator) as painter:
        overlay.paint(painter, layers)
    # Qt would embed the photograph as a PNG, which is ten times as slow and as large.
    photograph = b'<image width="%d" height="%d" xlink:href="data:image/jpeg;base64,%s"/>' % (
        width,
        height,
        base64.b64encode(cv2.imencode(".jpg", pixels)[1].tobytes()),
    )
    return bytes(buffer.data().data()).replace(b"</defs>", b"</defs>\n" + photograph, 1)


def as_pdf(pixels: Bytes, overlay: Overlay, layers: Layer) -> bytes:
    height, width = pixels.shape[:2]
    page = QSizeF(width, height) * (PDF_LONG_SIDE / max(width, height))
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setCreator("RetinaID")
    writer.setPageSize(QPageSize(page, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
    writer.setPageMargins(QMarginsF())
    with QPainter(writer) as painter:
        painter.scale(writer.width() / width, writer.height() / height)
        rows = max(PDF_STRIP_PIXELS // width, 1)
        for top in range(0, height, rows):
            painter.drawImage(0, top, to_image(pixels[top : top + rows + PDF_STRIP_OVERLAP]))
        overlay.paint(painter, layers)
    return bytes(buffer.data().data())


PICTURE_ENCODERS = {"png": as_png, "svg": as_svg, "pdf": as_pdf}
