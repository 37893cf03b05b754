"""Two aligned photographs, side by side and blended, with agreeing vessels marked."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QWidget

from engine.capture.photograph import Photograph
from gui.tasks import LatestTask, Tasks
from gui.widgets.controls import checkbox, label
from gui.widgets.form import Form
from gui.widgets.layout import STRETCH, boxed, column, keep_room, row
from gui.widgets.photo_view import PhotoView
from gui.widgets.picture import Picture

if TYPE_CHECKING:
    from engine.evidence import Evidence

LARGEST_PANE = 512
"""A working image's side. A larger pane would show no more."""
BESIDE_PANES, ABOVE_AND_BELOW = 68, 340
"""The room that the rest of a dialog needs."""
WINDOW_EDGE = 24
"""Stays in view on each side of a dialog."""
BLEND_STEPS = 10


def _pictures(evidence: Evidence, probe_share: float, marked: bool) -> list[Picture]:
    pair = [evidence.marked(image) if marked else image for image in (evidence.reference, evidence.probe)]
    return [Picture.of(Photograph.from_pixels(image)) for image in (*pair, evidence.blended(probe_share))]


def agreement_of(evidence: Evidence) -> str:
    if not evidence.is_aligned:
        return "The two could not be aligned at all: no pattern of branches is in both."
    x, y = evidence.points.round().astype(int).clip(0, len(evidence.probe) - 1).T
    shared = evidence.probe[y, x].any(axis=1)
    share = evidence.agreeing[shared].sum() / max(shared.sum(), 1)
    return (
        f"Where the two pictures overlap, {share:.0%} of the first one's vessels lie on a vessel of the "
        "second. Some always do by chance. In the same eye, whole vessels agree, and the blend shows each "
        "once."
    )


class PairView(QWidget):
    def __init__(self, tasks: Tasks, pane: int | None = None) -> None:
        """Without a `pane`, the side of each picture, they share the room that there is."""
        super().__init__()
        self.evidence: Evidence | None = None
        self.views = [PhotoView(tasks, name) for name in ("First picture", "Second picture", "Both, blended")]
        self._captions = [label(view.accessibleName(), "caption") for view in self.views]
        for view, caption in zip(self.views, self._captions, strict=True):
            caption.setMinimumWidth(1)
            if pane:
                view.setFixedSize(pane, pane)
                caption.setFixedWidth(pane)
        self._marks = checkbox("Mark agreeing vessels", True)
        self._blend = QSlider(Qt.Orientation.Horizontal)
        self._blend.setMaximum(BLEND_STEPS)
        self._blend.setValue(BLEND_STEPS // 2)
        self._blend.setAccessibleName("Blend from the first picture to the second")
        self._blend.setFixedWidth(200)
        self._drawing = LatestTask(tasks, self)
        panes = ((column(*pair, gap=4), 1) for pair in zip(self._captions, self.views, strict=True))
        controls = row(self._marks, STRETCH, label("First", "small"), self._blend, label("Second", "small"))
        self._controls = boxed(controls)
        for part in *self.views, self._controls:
            keep_room(part)
        self.setLayout(column((row(*panes), 1), self._controls))
        self._marks.toggled.connect(self._draw)
        self._blend.valueChanged.connect(self._draw)

    def show_pair(self, evidence: Evidence | None, first: str = "", second: str = "") -> None:
        """The captions are those of the reference and the probe."""
        self.evidence = evidence
        self._drawing.cancel()
        for view, caption, text in zip(
            self.views, self._captions, (first, second, "Both, blended"), strict=True
        ):
            caption.setText(text)
            view.show_picture(None)
            view.setVisible(evidence is not None)
        self._draw()

    def show_alone(self, picture: Picture | None, caption: str) -> None:
        self.show_pair(None, caption)
        self._captions[2].clear()
        self.views[0].show_picture(picture)
        self.views[0].setVisible(picture is not None)

    def _draw(self) -> None:
        self._controls.setVisible(self.evidence is not None)
        if self.evidence:
            share = self._blend.value() / BLEND_STEPS
            self._drawing.follow(
                partial(_pictures, self.evidence, share, self._marks.isChecked()), self._show
            )

    def _show(self, pictures: list[Picture]) -> None:
        for view, picture in zip(self.views, pictures, strict=True):
            view.show_next_frame(picture)


class PairDialog(Form):
    """As large as the window allows."""

    def __init__(self, parent: QWidget, tasks: Tasks, title: str, text: str = "") -> None:
        room = parent.window().size()
        widest = (room.width() - BESIDE_PANES - 2 * WINDOW_EDGE) // 3
        pane = min(LARGEST_PANE, widest, room.height() - ABOVE_AND_BELOW)
        super().__init__(parent, title, text, width=3 * pane + BESIDE_PANES)
        self.pair = PairView(tasks, pane)
        self.dismiss.setText("Close")
