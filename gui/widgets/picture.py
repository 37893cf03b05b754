"""A photograph made ready for the screen. Build these in the background."""

from dataclasses import dataclass

import cv2
from PySide6.QtGui import QImage

from engine.capture.photograph import Photograph
from gui.overlay.shapes import to_image

SMALLEST_SIDE = 300
"""Halving stops here: few views but a thumbnail are smaller."""


@dataclass(frozen=True, eq=False)
class Picture:
    size: tuple[int, int]
    """Of the whole photograph."""
    images: tuple[QImage, ...]
    """Each half the size of the one before: Qt's scaling turns grainy below a half."""

    @classmethod
    def of(cls, photograph: Photograph, longest: int | None = None) -> "Picture":
        """Images wider or taller than `longest` are left out."""
        pixels, images = photograph.pixels, []
        while True:
            height, width = pixels.shape[:2]
            is_last = max(height, width) < 2 * SMALLEST_SIDE or min(height, width) < 2
            if is_last or longest is None or max(height, width) <= longest:
                images.append(to_image(pixels))
            if is_last:
                return cls(photograph.size, tuple(images))
            pixels = cv2.resize(pixels, (width // 2, height // 2))  # type: ignore[assignment]

    def for_width(self, width: float) -> QImage:
        return next((image for image in self.images[::-1] if image.width() >= width), self.images[0])
