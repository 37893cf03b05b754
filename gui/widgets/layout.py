"""Rows, columns and cards."""

from itertools import pairwise
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QSizePolicy,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from gui.widgets.controls import label

Box = TypeVar("Box", bound=QBoxLayout)
Part = QWidget | QLayout
Item = Part | tuple[Part, int] | None
"""A part, a part with its share of the spare room, or STRETCH."""

STRETCH = None
GAP = 10
PANEL_WIDTH = 350


def _fill(box: Box, items: tuple[Item, ...], gap: int, margin: int) -> Box:
    box.setSpacing(gap)
    box.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        part, share = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part, share)
        else:
            box.addWidget(part, share)
    return box


def row(*items: Item, gap: int = GAP, margin: int = 0) -> QHBoxLayout:
    return _fill(QHBoxLayout(), items, gap, margin)


def column(*items: Item, gap: int = GAP, margin: int = 0) -> QVBoxLayout:
    return _fill(QVBoxLayout(), items, gap, margin)


def boxed(layout: QLayout) -> QWidget:
    """A layout that can be hidden as one."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def captioned(widget: QWidget, *next_to_it: QWidget) -> QVBoxLayout:
    """A control under its accessible name."""
    return column(label(widget.accessibleName(), "caption"), row((widget, 1), *next_to_it), gap=4)


def beside(main: Part, panel: QWidget, least: int = PANEL_WIDTH) -> QHBoxLayout:
    """The panel takes a third of a wide window, and never less than `least`."""
    panel.setMinimumWidth(least)
    panel.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return row((main, 2), (panel, 1), gap=14)


def card(*items: Item, gap: int = 12, width: int | None = None) -> QFrame:
    frame = QFrame()
    frame.setProperty("role", "card")
    frame.setLayout(column(*items, gap=gap, margin=16))
    if width:
        frame.setFixedWidth(width)
    return frame


def scrolling(part: Part) -> QScrollArea:
    content = boxed(part) if isinstance(part, QLayout) else part
    area = QScrollArea()
    area.setWidget(content)
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setStyleSheet("QScrollArea { background: transparent; border: none; }")
    for widget in content, area.viewport():
        widget.setAutoFillBackground(False)
    return area


class Pages(QStackedWidget):
    """In `area`, a page that cannot shrink enough scrolls, and the window keeps its size."""

    def __init__(self, first: QWidget) -> None:
        super().__init__()
        self.addWidget(first)
        self.area = scrolling(self)
        self.currentChanged.connect(self.updateGeometry)

    def minimumSizeHint(self) -> QSize:
        page = self.currentWidget()
        return page.minimumSizeHint() if page else QSize()

    def heightForWidth(self, width: int) -> int:
        """The least: a scroll area would otherwise give a page with wrapped text all that it prefers."""
        layout = page.layout() if (page := self.currentWidget()) else None
        return max(self.minimumSizeHint().height(), layout.minimumHeightForWidth(width) if layout else 0)


def keep_room(widget: QWidget) -> None:
    """So that nothing moves when it is hidden or shown."""
    policy = widget.sizePolicy()
    policy.setRetainSizeWhenHidden(True)
    widget.setSizePolicy(policy)


def order_tabs(*controls: QWidget) -> None:
    """Controls that join a screen later come last for Tab, unless they are put in order.

    The order is not read from the layout: PySide keeps what `itemAt` returns after Qt frees it, and crashes.
    """
    for first, second in pairwise(controls):
        QWidget.setTabOrder(first, second)


def discard(widget: QWidget) -> None:
    widget.hide()
    widget.deleteLater()
