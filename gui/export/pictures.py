"""A photograph with its overlay as PNG, SVG or PDF. None of this needs a display or a Qt application."""

import base64
import struct
import zlib
from dataclasses import dataclass

import cv2
import numpy as np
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
PNG_HEADER_BYTES = 33
BANNER = (1200, 60)
"""The width and height at which a warning is drawn, before it is scaled to the photograph's width."""
BANNER_BGR, BANNER_TYPE_SIZE = (60, 190, 255), 30


@dataclass(frozen=True)
class Caption:
    notice: str = ""
    """ASCII, for the file's properties."""
    warning: str = ""
    """Written across the top, if there is one."""

    @property
    def description(self) -> str:
        return f"{self.notice} {self.warning}".strip()

    def paint(self, painter: QPainter, width: int) -> None:
        if self.warning:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(
                QRectF(0, 0, width, width * BANNER[1] / BANNER[0]), to_image(_banner(self.warning))
            )


NO_CAPTION = Caption()


def _banner(text: str) -> Bytes:
    """OpenCV has a font built in. Qt's text would need an application and a platform plugin."""
    banner = np.full((*BANNER[::-1], 3), BANNER_BGR, np.uint8)
    cv2.putText(banner, text, (18, 41), (0, 0, 0), cv2.FontFace("sans"), BANNER_TYPE_SIZE, 500)
    return banner


def as_png(pixels: Bytes, overlay: Overlay, layers: Layer, caption: Caption = NO_CAPTION) -> bytes:
    image = to_image(pixels)
    with QPainter(image) as painter:
        overlay.paint(painter, layers)
        caption.paint(painter, pixels.shape[1])
    png = cv2.imencode(".png", cv2.cvtColor(pixels_of(image), cv2.COLOR_BGRA2BGR))[1].tobytes()
    # OpenCV writes no text, and the writers that do are several times slower.
    text = b"tEXtDescription\0" + caption.description.encode("ascii")
    chunk = struct.pack(">I", len(text) - 4) + text + struct.pack(">I", zlib.crc32(text))
    return png[:PNG_HEADER_BYTES] + chunk + png[PNG_HEADER_BYTES:]


def as_svg(pixels: Bytes, overlay: Overlay, layers: Layer, caption: Caption = NO_CAPTION) -> bytes:
    height, width = pixels.shape[:2]
    buffer = QBuffer()
    generator = QSvgGenerator()
    generator.setOutputDevice(buffer)
    generator.setResolution(96)
    generator.setSize(QSize(width, height))
    generator.setViewBox(QRectF(0, 0, width, height))
    generator.setTitle("RetinaID overlay")
    generator.setDescription(caption.description)
    with QPainter(generator) as painter:
        overlay.paint(painter, layers)
        caption.paint(painter, pixels.shape[1])
    # Qt would embed the photograph as a PNG, which is ten times as slow and as large.
    photograph = b'<image width="%d" height="%d" xlink:href="data:image/jpeg;base64,%s"/>' % (
        width,
        height,
        base64.b64encode(cv2.imencode(".jpg", pixels)[1].tobytes()),
    )
    return bytes(buffer.data().data()).replace(b"</defs>", b"</defs>\n" + photograph, 1)


def as_pdf(pixels: Bytes, overlay: Overlay, layers: Layer, caption: Caption = NO_CAPTION) -> bytes:
    height, width = pixels.shape[:2]
    page = QSizeF(width, height) * (PDF_LONG_SIDE / max(width, height))
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setCreator("RetinaID")
    writer.setTitle(caption.description)
    writer.setPageSize(QPageSize(page, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
    writer.setPageMargins(QMarginsF())
    with QPainter(writer) as painter:
        painter.scale(writer.width() / width, writer.height() / height)
        rows = max(PDF_STRIP_PIXELS // width, 1)
        for top in range(0, height, rows):
            painter.drawImage(0, top, to_image(pixels[top : top + rows + PDF_STRIP_OVERLAP]))
        overlay.paint(painter, layers)
        caption.paint(painter, pixels.shape[1])
    return bytes(buffer.data().data())


PICTURE_ENCODERS = {"png": as_png, "svg": as_svg, "pdf": as_pdf}
