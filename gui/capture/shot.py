"""One photograph from any source, analyzed and ready to show."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QMimeData
from PySide6.QtGui import QImage

import engine
from engine.capture.files import read_photograph
from engine.capture.photograph import Photograph
from engine.capture.sources import Frame
from gui.overlay.painter import Overlay
from gui.overlay.shapes import pixels_of
from gui.widgets.picture import Picture

if TYPE_CHECKING:
    from engine import Analysis

PASTED = "pasted image"
SHOWN_SIDE = 2000
"""Only Inspect keeps more pixels than this for zooming."""


@dataclass(frozen=True, eq=False)
class Shot:
    name: str
    analysis: Analysis
    overlay: Overlay
    picture: Picture
    frame: Frame | None = None
    """What a source delivered, unless the operator chose the photograph."""

    @classmethod
    def of(cls, photograph: Photograph, name: str) -> Shot:
        analysis = engine.extract(photograph)
        return cls(name, analysis, Overlay(analysis), Picture.of(photograph, SHOWN_SIDE))

    @classmethod
    def of_frame(cls, frame: Frame, analysis: Analysis) -> Shot:
        return cls(frame.name, analysis, Overlay(analysis), Picture.of(frame.photograph, SHOWN_SIDE), frame)


@dataclass(frozen=True)
class Pick:
    """A photograph that the operator chose, not yet read."""

    name: str
    read: Callable[..., Photograph]
    """Takes `full_size`."""
    path: Path | None = None

    @classmethod
    def of_file(cls, path: Path) -> Pick:
        return cls(str(path), partial(read_photograph, path), path)

    def analyze(self) -> Shot:
        return Shot.of(self.read(full_size=False), self.name)


def picks_in(data: QMimeData) -> list[Pick]:
    """The files or the image in a drop or on the clipboard."""
    if paths := [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]:
        return [Pick.of_file(path) for path in paths]
    image = QImage(data.imageData()) if data.hasImage() else QImage()
    return [] if image.isNull() else [Pick(PASTED, lambda full_size: _photograph_of(image))]


def _photograph_of(image: QImage) -> Photograph:
    opaque = image.convertToFormat(QImage.Format.Format_RGB32)
    return Photograph.from_pixels(np.array(pixels_of(opaque)[..., :3]))
