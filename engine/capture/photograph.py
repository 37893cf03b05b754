"""A photograph as the engine receives it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from numpy.typing import NDArray

from engine.arrays import Bytes


class Side(StrEnum):
    """Which of a subject's eyes."""

    LEFT = "left"
    RIGHT = "right"
    UNKNOWN = "unknown"


@dataclass(frozen=True, eq=False)
class Photograph:
    """Upright 8-bit BGR pixels, which may have been decoded at a fraction of the file's size."""

    pixels: Bytes
    size: tuple[int, int]
    """Width and height of the whole upright photograph. Users' coordinates refer to this."""
    reduction: float = 1
    """How many of the photograph's own pixels one of `pixels` spans."""
    side: Side = Side.UNKNOWN
    """The laterality that the file records."""
    aspect: float = 1
    """A pixel's height over its width, as the file records it. `pixels` and `size` are as stored."""
    more: tuple["Photograph", ...] = ()
    """The file's other frames or pages, in order. They have no `more` of their own."""

    @classmethod
    def from_pixels(cls, pixels: NDArray[Any]) -> "Photograph":
        """From gray, BGR or BGRA pixels of any depth. Raises ImageError if the array is no picture."""
        from engine.capture.pixels import to_bgr  # Quick commands use this module, and need no OpenCV.

        pixels = to_bgr(pixels)
        return cls(pixels, (pixels.shape[1], pixels.shape[0]))
