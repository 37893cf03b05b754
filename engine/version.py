"""Names the engine that made a stored template."""

import functools
import zlib

from engine.models import MODELS

REVISION = 2
"""Raise this with any change of code that alters templates, projections or photo hashes."""


@functools.cache
def engine_version() -> str:
    """Changes with REVISION and with every model but the calibration, which shapes nothing that is stored."""
    checksum = 0
    for model in sorted([*MODELS.glob("*.npz"), *MODELS.glob("*.onnx")]):
        if model.stem != "calibration":
            checksum = zlib.crc32(model.read_bytes(), checksum)
    return f"{REVISION}-{checksum:08x}"
