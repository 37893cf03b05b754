"""Tells a copy of a photograph from a new photograph of the same eye.

A copy keeps the photograph's fine grain in place and its lighting. A new capture, even of a still eye,
does not.
"""

import cv2
import numpy as np

from engine.arrays import Floats
from engine.field.flattening import Flattened, Grays
from engine.kernels import kernel

SPOTS, PITCH = 56, 6
"""The grain is read on a square grid of this many spots a side, this many pixels apart."""
PATCHES = 10
"""The lighting is read on a grid of this many patches a side."""
COPIES = ((0.63, 0.9993), (0.75, 0.98))
"""The least share of grain and correlation of lighting: of a compressed or shrunken copy, and of a
recolored one."""
_GRAIN_BYTES = SPOTS * SPOTS // 8


def photo_hash(flattened: Flattened) -> bytes:
    """About 600 bytes, from which neither the photograph nor a template can be made."""
    margin = len(flattened.lighting) // 5
    lighting = flattened.lighting[margin:-margin, margin:-margin]
    patches = cv2.resize(lighting, (PATCHES, PATCHES), interpolation=cv2.INTER_AREA)
    return np.packbits(_grain(flattened.gray) > 0).tobytes() + patches.astype("<f2").tobytes()


@kernel
def _grain(gray: Grays) -> Floats:
    """At each spot, how far the middle 3 × 3 pixels are brighter than the 5 × 5."""
    grain = np.zeros((SPOTS, SPOTS), np.float32)
    first = (len(gray) - SPOTS * PITCH) // 2
    for row in range(SPOTS):
        for column in range(SPOTS):
            total, top, left = 0, first + row * PITCH, first + column * PITCH
            for down in range(5):
                for right in range(5):
                    weight = 16 if 0 < down < 4 and 0 < right < 4 else -9
                    total += weight * gray[np.uint64(top + down), np.uint64(left + right)]
            grain[row, column] = total - 2  # a tenth of a gray level, so that a flat spot counts as dark
    return grain


def is_replay(first: bytes, second: bytes) -> bool:
    differing = (int.from_bytes(first[:_GRAIN_BYTES]) ^ int.from_bytes(second[:_GRAIN_BYTES])).bit_count()
    grain = 1 - differing / SPOTS**2
    if grain < COPIES[0][0]:
        return False
    a, b = (np.frombuffer(each, "<f2", offset=_GRAIN_BYTES).astype(float) for each in (first, second))
    a, b = a - a.mean(), b - b.mean()
    lighting = a @ b / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-9)
    return any(grain >= least_grain and lighting >= least_lighting for least_grain, least_lighting in COPIES)
