"""A subject's stored captures, one of them large with its overlay."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QWidget

import engine
from enrollment_db import Capture, InvalidInput, UnknownSubject
from gui.overlay.painter import Overlay
from gui.station import Station
from gui.subjects import actions
from gui.tasks import LatestTask
from gui.widgets.controls import Choice, button, paragraph
from gui.widgets.layout import STRETCH, column, discard, order_tabs, row, scrolling
from gui.widgets.photo_view import PhotoView
from gui.widgets.picture import Picture
from gui.widgets.thumbnail import thumbnail
from gui.wording.phrases import SIDES, day

THUMBNAIL = 54


class CaptureViewer(QWidget):
    def __init__(self, station: Station) -> None:
        super().__init__()
        self.captures: list[Capture] = []
        self.shown: Capture | None = None
        self._station, self._subjects = station, station.registry.subjects
        self._subject = ""
        self._listing, self._tracing = LatestTask(station.tasks), LatestTask(station.tasks)
        self.view = PhotoView(station.tasks, "Stored capture", "surface")
        self.view.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.thumbnails: list[QPushButton] = []
        self._strip = row(gap=4)
        strip = scrolling(row(self._strip, STRETCH))
        strip.setFixedHeight(THUMBNAIL + 12)
        strip.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.side = Choice("Side of this eye", [(text, side) for side, text in SIDES.items()])
        self.side.setProperty("role", "small")
        self.side.activated.connect(self._correct_side)
        self._facts = paragraph(role="small")
        self.remove = button("Remove…", self._remove, "link")
        self.remove.setAccessibleName("Remove this capture")
        self.setLayout(column((self.view, 1), strip, row(self.side, (self._facts, 1), self.remove), gap=6))

    def show_subject(self, subject: str) -> None:
        if subject != self._subject:
            self._subject = subject
            self._show_captures([])
        self._listing.cancel()
        if subject:
            self._listing.follow(partial(self._load, subject), self._show_captures, self._failed)

    def _load(self, subject: str) -> list[tuple[Capture, Picture]]:
        return [(c, Picture.of(self._subjects.photograph(c.id))) for c in self._subjects.captures(subject)]

    def _failed(self, error: Exception) -> None:
        """A subject or capture that was removed meanwhile is about to leave the screen."""
        if not isinstance(error, UnknownSubject | InvalidInput):
            self._station.report(error)

    def _show_captures(self, loaded: list[tuple[Capture, Picture]]) -> None:
        if loaded and [capture for capture, _ in loaded] == self.captures:
            return
        self.captures = [capture for capture, _ in loaded]
        for widget in self.thumbnails:
            discard(widget)
        self.thumbnails = [
            thumbnail(
                f"Capture {number}, {SIDES[capture.side]}",
                picture,
                THUMBNAIL,
                partial(self._open, capture, picture),
            )
            for number, (capture, picture) in enumerate(loaded, 1)
        ]
        for widget in self.thumbnails:
            widget.setCheckable(True)
            self._strip.addWidget(widget)
        self._tracing.cancel()
        self.view.show_picture(None)
        shown, self.shown = self.shown, None
        if loaded:
            numbers = [capture.id for capture in self.captures]
            self.thumbnails[numbers.index(shown.id) if shown and shown.id in numbers else 0].click()
            order_tabs(self.view, *self.thumbnails, self.side)

    def _open(self, capture: Capture, picture: Picture) -> None:
        self.shown = capture
        for other, widget in zip(self.captures, self.thumbnails, strict=True):
            widget.setChecked(other == capture)
        self.side.select(capture.side)
        self._facts.setText(f"Quality {capture.quality} · {day(capture.enrolled_at)}")
        self.view.show_picture(picture)
        work = self._station.with_engine(
            lambda: Overlay(engine.extract(self._subjects.photograph(capture.id)))
        )
        self._tracing.replace(work, self.view.show_overlay, self._failed)

    def _correct_side(self) -> None:
        if self.shown and (side := self.side.value) != self.shown.side:
            self.side.select(self.shown.side)
            self._station.change(
                partial(self._subjects.correct_side, self.shown.id, side), "Corrected the side."
            )

    def _remove(self) -> None:
        if self.shown:
            actions.remove_capture(self, self._station, self.shown)
