"""A small square picture of a capture."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QPushButton

from gui.widgets.controls import button
from gui.widgets.picture import Picture


def thumbnail(name: str, picture: Picture, side: int, clicked: Callable[[], object]) -> QPushButton:
    widget = button("", clicked, "thumbnail")
    widget.setAccessibleName(name)
    widget.setIcon(QIcon(QPixmap.fromImage(picture.images[-1])))
    widget.setIconSize(QSize(side - 8, side - 8))
    widget.setFixedSize(side, side)
    return widget
