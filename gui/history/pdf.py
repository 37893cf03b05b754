"""An A4 document, measured in points."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF
from PySide6.QtGui import QColor, QPageLayout, QPageSize, QPainter, QPdfWriter

from enrollment_db.support.files import private_file
from gui.theme import COLORS


def ink(name: str) -> QColor:
    """Paper is light in both themes."""
    return QColor(COLORS[name][0])


def write_pdf(file: Path, title: str, paint: Callable[[QPainter, QPdfWriter], None]) -> None:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(title)
    writer.setCreator("RetinaID")
    writer.setResolution(72)
    writer.setPageSize(QPageSize.PageSizeId.A4)
    writer.setPageMargins(QMarginsF(20, 20, 20, 20), QPageLayout.Unit.Millimeter)
    with QPainter(writer) as painter:
        paint(painter, writer)
    with private_file(file) as draft:
        draft.write_bytes(bytes(buffer.data().data()))
