"""The vessel image: dark vessels on white, whatever the photograph's lighting, haze, dirt and marks."""

import cv2
import numpy as np

from engine.arrays import Bytes, Floats
from engine.field.flattening import Flattened, flatten
from engine.field.geometry import Field
from engine.kernels import kernel
from engine.models import load_network

BLOCK = 4
"""The network works on blocks of this many pixels a side, and yields a channel for each pixel of a block."""
COARSEST = 16
"""The network's coarsest stride. It reads only the squares of this side that the field reaches."""
LENIENCY = ((0.025, 0.064), (0.6, -0.3))
"""From the field's share of clear vessel pixels to log odds added. A poor photograph needs its faint vessels;
in a rich one they only add doubtful traces."""
WARINESS = ((0.165, 0.255), (0.0, -1.2))
"""Likewise from the share of undecided pixels, which is this high only when haze leaves nothing but noise."""
SURE = 8.0
"""Log odds beyond which a pixel is black or white."""


def vessel_image(field: Field, flattened: Flattened | None = None) -> Bytes:
    """255 × the chance that each working pixel is not a vessel, judged more leniently where few show."""
    flattened = flattened or flatten(field.image, field.mask)
    image = ~field.mask
    left, top, width, height = cv2.boundingRect(field.mask)
    if width:
        rows, columns = _whole_squares(top, height), _whole_squares(left, width)
        log_odds = load_network("vessels")(np.ascontiguousarray(flattened.planes[:, rows, columns]))
        leniency = _leniency(log_odds, field.mask[rows, columns])
        image[rows, columns] |= _to_gray(log_odds, leniency)
    return image


def _whole_squares(start: int, length: int) -> slice:
    return slice(start - start % COARSEST, start + length + -(start + length) % COARSEST)


def _leniency(log_odds: Floats, mask: Bytes) -> float:
    sampled = log_odds[BLOCK + 1][mask[1::BLOCK, 1::BLOCK] > 0]  # one pixel of each block
    clear, faint = (np.count_nonzero(sampled > least) / max(sampled.size, 1) for least in (1, -1.5))
    return float(np.interp(clear, *LENIENCY) + np.interp(faint - clear, *WARINESS))


@kernel
def _to_gray(log_odds: Floats, leniency: float) -> Bytes:
    """Unfolds the blocks, as 255 / (1 + exp(x)), with (1 + x / 64) ** 64 for exp(x): it vectorizes."""
    _, height, width = log_odds.shape
    gray = np.empty((height * BLOCK, width * BLOCK), np.uint8)
    one, limit, added = np.float32(1), np.float32(SURE), np.float32(leniency)
    for y in range(height * BLOCK):
        first, row = y % BLOCK * BLOCK, y // BLOCK
        for x in range(width):
            for right in range(BLOCK):
                odds = one + max(-limit, min(limit, log_odds[first + right, row, x] + added)) / np.float32(64)
                for _ in range(6):
                    odds *= odds
                gray[y, x * BLOCK + right] = np.uint8(np.float32(255) / (one + odds) + np.float32(0.5))
    return gray
