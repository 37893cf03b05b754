"""Joins a file's frames or pages into one Photograph, without their thumbnails and previews."""

from collections.abc import Iterable
from dataclasses import replace

import cv2
import numpy as np

from engine.arrays import Bytes
from engine.capture.photograph import Photograph

LEAST_SIDE = 256
"""Smaller pictures are the camera software's thumbnails and icons."""
THUMBNAIL = (64, 64)
PREVIEW_DIFFERENCE = 2.0
"""The mean difference of thumbnails, in gray levels, that reducing a picture stays under."""


def joined(frames: Iterable[Photograph]) -> Photograph:
    found = list(frames)
    first, *more = (frame for frame in found if not any(_is_preview(frame, other) for other in found))
    return replace(first, more=tuple(more)) if more else first


def thumbnail_of(photograph: Photograph) -> Bytes:
    green = cv2.extractChannel(photograph.pixels, 1)
    return np.asarray(cv2.resize(green, THUMBNAIL, interpolation=cv2.INTER_AREA), np.uint8)


def _is_preview(frame: Photograph, other: Photograph) -> bool:
    """Files do not always mark theirs."""
    if min(frame.size) >= min(other.size):
        return False
    return min(frame.size) < LEAST_SIDE or bool(
        cv2.absdiff(thumbnail_of(frame), thumbnail_of(other)).mean() < PREVIEW_DIFFERENCE
    )
