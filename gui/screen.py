"""What the window expects of a screen."""

from PySide6.QtWidgets import QLayout, QWidget

from gui.capture.photo_area import PhotoArea
from gui.capture.shot import ChosenPhoto
from gui.station import Station
from gui.widgets.controls import label
from gui.widgets.layout import STRETCH, Item, boxed, column, row

HEADER_HEIGHT = 38
MARGIN = 16


class Screen(QWidget):
    photo_area: PhotoArea | None = None

    def __init__(self, station: Station) -> None:
        super().__init__()
        self.station = station
        self.registry = station.registry
        station.store_changed.connect(lambda: self.refresh() if self.isVisible() else None)

    @property
    def takes_files(self) -> bool:
        return self.photo_area is not None and self.photo_area.takes_files

    def offer(self, chosen: list[ChosenPhoto]) -> None:
        """What was dropped or pasted on the window."""
        if self.photo_area:
            self.photo_area.offer(chosen)

    def arrange(self, title: str, body: QLayout | QWidget, *tools: Item) -> None:
        self.setAccessibleName(title)
        header = boxed(row(label(title, "title"), STRETCH, *tools))
        header.setFixedHeight(HEADER_HEIGHT)
        self.setLayout(column(header, (body, 1), gap=12, margin=MARGIN))

    def enter(self) -> None:
        """The screen has come into view."""
        if self.photo_area:
            self.photo_area.enter()
        self.refresh()

    def leave(self) -> None:
        if self.photo_area:
            self.photo_area.leave()

    def refresh(self) -> None:
        """Show again what is in the store."""

    def turn_to(self, subject: str) -> None:
        """Another screen hands over a subject."""

    def unsaved_work(self) -> str | None:
        """What closing the window would lose."""
        return None
