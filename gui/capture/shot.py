"""One photograph from any source, analyzed and ready to show."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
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
from gui.overlay.shapes import pixels_of
from gui.widgets.picture import Picture

if TYPE_CHECKING:
    from engine import Analysis

PASTED = "pasted image"
FIRST_SIDE = 1200
"""A shot is first shown no larger than this. All its pixels are decoded once it is in view."""


@dataclass(frozen=True, eq=False)
class Shot:
    name: str
    analysis: Analysis
    picture: Picture
    read_whole: Callable[[], Photograph]
    frame: Frame | None = None
    """What a source delivered, unless the operator chose the photograph."""

    @classmethod
    def of_file(cls, path: Path) -> Shot:
        analysis = engine.extract_file(path)
        return cls._of(
            str(path), analysis, read_photograph(path), partial(read_photograph, path, full_size=True)
        )

    @classmethod
    def of_image(cls, image: QImage) -> Shot:
        opaque = image.convertToFormat(QImage.Format.Format_RGB32)
        photograph = Photograph.from_pixels(np.array(pixels_of(opaque)[..., :3]))
        return cls._of(PASTED, engine.extract(photograph), photograph, lambda: photograph)

    @classmethod
    def of_frame(cls, frame: Frame, analysis: Analysis) -> Shot:
        return replace(cls._of(frame.name, analysis, frame.photograph, lambda: frame.photograph), frame=frame)

    @classmethod
    def _of(cls, name: str, analysis: Analysis, first: Photograph, whole: Callable[[], Photograph]) -> Shot:
        """Of a file's several frames, the one that was analyzed is shown."""

        def analyzed(photograph: Photograph) -> Photograph:
            return (photograph, *photograph.more)[analysis.frame]

        return cls(name, analysis, Picture.of(analyzed(first), FIRST_SIDE), lambda: analyzed(whole()))


ChosenPhoto = Path | QImage
"""A photograph that the operator chose, not yet read."""


def analyze(photo: ChosenPhoto) -> Shot:
    return Shot.of_file(photo) if isinstance(photo, Path) else Shot.of_image(photo)


def photos_in(data: QMimeData) -> list[ChosenPhoto]:
    """The files or the image in a drop or on the clipboard."""
    if paths := [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]:
        return [*paths]
    image = QImage(data.imageData()) if data.hasImage() else QImage()
    return [] if image.isNull() else [image]
