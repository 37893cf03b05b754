"""Between the engine's values and the bytes that the store keeps."""

from __future__ import annotations

import numpy as np

import engine
from engine.capture.photograph import Photograph
from enrollment_db.errors import StoreError
from enrollment_db.store.captures import Extracted

JPEG_QUALITY = 97
"""Keeps the faint vessels of a dark photograph, in a third of a PNG's size."""


def extracted(analysis: engine.Analysis) -> Extracted:
    from engine.search import project

    template = analysis.template
    return Extracted(
        engine.engine_version(), template.to_bytes(), analysis.fingerprint, project(template).tobytes()
    )


def encode_image(analysis: engine.Analysis) -> bytes:
    import cv2

    full_color = (cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444)
    return cv2.imencode(".jpg", analysis.field.image, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY, *full_color))[
        1
    ].tobytes()


def decode_image(image: bytes) -> Photograph:
    import cv2

    pixels = cv2.imdecode(np.frombuffer(image, np.uint8), cv2.IMREAD_COLOR)
    if pixels is None:
        raise StoreError("A stored capture's image is damaged. Restore a backup.")
    return Photograph.from_pixels(np.asarray(pixels, np.uint8))
