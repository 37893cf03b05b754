"""The probe aligned on the enrolled capture, side by side and blended, with agreeing vessels marked."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import cv2
import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QWidget

import engine
from engine.arrays import Bytes, Floats, Mask
from engine.capture.photograph import Photograph
from enrollment_db import Check, Registry
from gui.station import Station
from gui.tasks import Latest
from gui.widgets.controls import checkbox, label, paragraph
from gui.widgets.form import Form
from gui.widgets.layout import STRETCH, column, row
from gui.widgets.photo_view import PhotoView
from gui.widgets.picture import Picture

if TYPE_CHECKING:
    from engine import Analysis

PANE = 370
AGREEING_BGR = 212, 245, 69
SUBPIXEL_BITS = 4


@dataclass(frozen=True, eq=False)
class Evidence:
    """Both working images in the enrolled capture's pixels."""

    enrolled: Bytes
    probe: Bytes
    points: Floats
    agreeing: Mask
    is_aligned: bool

    @property
    def summary(self) -> str:
        if not self.is_aligned:
            return "The two could not be aligned at all: no pattern of branches is in both."
        return (
            f"{int(self.agreeing.sum()):,} of the {len(self.agreeing):,} enrolled vessel points lie on a "
            "vessel of this check. Some always do by chance. In the same eye, whole vessels agree, and the "
            "blend shows each once."
        )

    def pictures(self, probe_share: float, marked: bool) -> list[Picture]:
        blend = cv2.addWeighted(self.enrolled, 1 - probe_share, self.probe, probe_share, 0)
        images = self.enrolled.copy(), self.probe.copy(), np.asarray(blend, np.uint8)
        points = (
            np.round(self.points[self.agreeing] * 2**SUBPIXEL_BITS).astype(int).tolist() if marked else []
        )
        for image in images[:2]:
            for point in points:
                cv2.circle(image, point, 18, AGREEING_BGR, cv2.FILLED, cv2.LINE_AA, SUBPIXEL_BITS)
        return [Picture.of(Photograph.from_pixels(image)) for image in images]


def gather_evidence(registry: Registry, capture_id: int, analysis: Analysis) -> Evidence:
    enrolled, reference = (
        registry.subjects.photograph(capture_id).pixels,
        registry.subjects.template(capture_id),
    )
    probe = engine.Probe(analysis.template)
    comparison = probe.compare(reference)
    if comparison.alignment is None:
        return Evidence(
            enrolled, analysis.field.image, reference.points, np.zeros(len(reference.points), bool), False
        )
    grid = np.indices(enrolled.shape[:2], np.float32)[::-1].reshape(2, -1).T
    origins = np.asarray(comparison.alignment.apply(grid), np.float32).reshape(*enrolled.shape[:2], 2)
    aligned = cv2.remap(analysis.field.image, origins[..., 0], origins[..., 1], cv2.INTER_LINEAR)
    return Evidence(
        enrolled, np.asarray(aligned, np.uint8), reference.points, probe.agreeing(reference, comparison), True
    )


def ask_why(parent: QWidget, station: Station, check: Check, analysis: Analysis) -> None:
    """It opens once the Registry has given the enrolled picture, which may need the supervisor."""
    assert check.capture_id is not None
    work = partial(gather_evidence, station.registry, check.capture_id, analysis)
    station.supervision.run(work, partial(Why, parent, station, check), station.report)


class Why(Form):
    def __init__(self, parent: QWidget, station: Station, check: Check, evidence: Evidence) -> None:
        super().__init__(parent, "Why?", check.message, width=3 * PANE + 68)
        self.evidence = evidence
        self.summary = paragraph(evidence.summary)
        titles = "Enrolled capture", "This check, aligned on it", "Both, blended"
        self.views = [PhotoView(station.tasks, title) for title in titles]
        for view in self.views:
            view.setFixedSize(PANE, PANE)
        self._marks = checkbox("Mark agreeing vessels", True)
        self._blend = QSlider(Qt.Orientation.Horizontal)
        self._blend.setMaximum(10)
        self._blend.setValue(5)
        self._blend.setAccessibleName("Blend from the enrolled capture to this check")
        self._blend.setFixedWidth(200)
        self._drawing = Latest(station.tasks, self)
        self.add(row(*(column(label(view.accessibleName(), "caption"), view, gap=4) for view in self.views)))
        self.add(
            row(self._marks, STRETCH, label("Enrolled", "small"), self._blend, label("This check", "small"))
        )
        self.add(self.summary)
        self.dismiss.setText("Close")
        self._marks.toggled.connect(self._draw)
        self._blend.valueChanged.connect(self._draw)
        self._draw()
        self.present()

    def _draw(self) -> None:
        work = partial(self.evidence.pictures, self._blend.value() / 10, self._marks.isChecked())
        self._drawing.follow(work, self._show)

    def _show(self, pictures: list[Picture]) -> None:
        for view, picture in zip(self.views, pictures, strict=True):
            view.show_next_frame(picture)
