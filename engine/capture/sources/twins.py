"""One photograph that a camera saves twice, as JPEG and as DICOM, say."""

import os
from dataclasses import dataclass
from pathlib import Path

import cv2

from engine.arrays import Bytes

TWIN_DIFFERENCE = 1.0
"""The mean difference of thumbnails, in gray levels, that recompression and a burnt-in label stay under."""

Version = tuple[int, int]
"""A file's size and modification time."""


@dataclass(eq=False)
class Shot:
    """One press of the shutter, and the files that it has produced so far."""

    arrived: float
    thumbnail: Bytes
    files: dict[Path, Version]
    discarded: bool = False

    def is_twin(self, path: Path, thumbnail: Bytes) -> bool:
        """A second file of one format is a new delivery, even of the same picture: that is a replay."""
        if any(path.suffix.lower() == file.suffix.lower() for file in self.files):
            return False
        return bool(cv2.absdiff(self.thumbnail, thumbnail).mean() < TWIN_DIFFERENCE)


def version_of(path: Path | str) -> Version | None:
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path for each file of a large archive would take seconds)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns
