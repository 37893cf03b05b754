"""Files that are being written into reserved space, as Windows copies them.

Such a file has its full size at once, and ends in zeros. BMP, TIFF and DICOM have no end marker to miss.
"""

import io
from pathlib import Path

import numpy as np

from engine.capture import jpeg, raster
from engine.capture.photograph import Photograph

TAIL_BYTES = 64
"""A finished file that ends in this many zeros has a black margin, or padding."""
MARGIN_SLACK = 0.04
"""The share of a picture by which its two black margins may differ."""
SHORT_REST, LONG_REST = 0.4, 10.0
"""Seconds for which a file must rest if its zeros could be its margin, and if they are too many for that."""


def rest_needed(path: Path, photograph: Photograph) -> float:
    """How many seconds a file that could be read must stay unchanged before it counts as finished."""
    with path.open("rb") as stream:
        size = stream.seek(0, io.SEEK_END)
        stream.seek(max(0, size - TAIL_BYTES))
        if any(stream.read()):
            return 0
        stream.seek(0)
        written = stream.read().rstrip(b"\0")
    if written.endswith((jpeg.END, raster.PNG_END)):
        return 0
    lit = np.asarray(photograph.pixels.any(axis=(1, 2)))
    margin = min(lit.argmax(), lit[::-1].argmax()) / len(lit)
    return LONG_REST if len(written) < (1 - margin - MARGIN_SLACK) * size else SHORT_REST
