"""Between the engine's values and the bytes that the store keeps."""

from __future__ import annotations

import numpy as np

import engine
from engine.capture.photograph import Photograph
from enrollment_db.errors import StoreDamaged
from enrollment_db.store.captures import Extracted

JPEG_QUALITY = 97
"""Keeps the faint vessels of a dark photograph, in a third of a PNG's size."""


def extracted(analysis: engine.Analysis, placement: bytes = b"") -> Extracted:
    from engine.search import search_entry

    template = analysis.template
    return Extracted(engine.engine_version(), template.to_bytes(), search_entry(template), placement)


def extract_again(image: bytes) -> engine.Analysis | None:
    """A stored image was fit to enroll, so it gets a template whatever this engine thinks of its quality.

    None if that template would match nothing, not even itself.
    """
    analysis = engine.extract(decode_image(image), known_retina=True)
    score = engine.Probe(analysis.template).compare(analysis.template).score
    return analysis if score >= engine.passing_score() else None


def encode_image(analysis: engine.Analysis) -> bytes:
    import cv2

    full_color = (cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444)
    _, data = cv2.imencode(
        ".jpg", analysis.field.image, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY, *full_color)
    )
    return data.tobytes()


def decode_image(image: bytes) -> Photograph:
    import cv2

    pixels = cv2.imdecode(np.frombuffer(image, np.uint8), cv2.IMREAD_COLOR) if image else None
    if pixels is None:
        raise StoreDamaged("A stored capture's image is damaged. Restore a backup.")
    return Photograph.from_pixels(np.asarray(pixels, np.uint8))
