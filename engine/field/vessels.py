"""The vessel image: dark vessels on white, whatever the photograph's lighting, haze and dirt."""

import numpy as np

from engine.arrays import Bytes, Floats
from engine.field.flattening import Flattened, flatten
from engine.field.geometry import SIZE, Field
from engine.kernels import kernel
from engine.network.inference import Layer, saved_network

BLOCK = 4
"""The network works on blocks of this many pixels a side. Its last layer has a channel for each pixel of
a block."""
LAYERS = (
    Layer(32, side=2 * BLOCK, stride=BLOCK),
    Layer(16, side=1),
    Layer(16),
    Layer(32, stride=2),
    Layer(32, stride=2),
    Layer(32),
    Layer(32, side=1, joins=3),
    Layer(16, joins=2),
    Layer(16),
    Layer(BLOCK * BLOCK),
)
LENIENCY = ((0.02, 0.05), (0.6, -0.3))
"""From the share of clear vessel pixels to log odds added. A poor photograph needs its faint vessels;
in a rich one they only add doubtful traces."""
WARINESS = ((0.13, 0.2), (0.0, -1.2))
"""Likewise from the share of undecided pixels, which is this high only when haze leaves nothing but noise."""
SURE = 8.0
"""Log odds beyond which a pixel is black or white."""


def vessel_image(field: Field, flattened: Flattened | None = None) -> Bytes:
    """255 × the chance that each working pixel is not a vessel, judged more leniently where few show."""
    flattened = flattened or flatten(field.image, field.mask)
    log_odds = saved_network("vessels", LAYERS, SIZE, round_field=True)(flattened.detail)
    blocks = _to_gray(log_odds, _leniency(log_odds))
    # One row of a block is one 32-bit word, so the blocks unfold with a copy of words.
    rows = blocks.view(np.uint32).transpose(0, 2, 1)
    return np.ascontiguousarray(rows).view(np.uint8).reshape(SIZE, SIZE) | ~field.mask


def _leniency(log_odds: Floats) -> float:
    # One pixel of each block. Outside the field it is zero.
    sampled = np.ascontiguousarray(log_odds[..., BLOCK + 1])
    clear = np.count_nonzero(sampled > 1) / sampled.size
    murky = np.count_nonzero((sampled > -1.5) & (sampled != 0)) / sampled.size - clear
    return float(np.interp(clear, *LENIENCY) + np.interp(murky, *WARINESS))


@kernel
def _to_gray(log_odds: Floats, leniency: float) -> Bytes:
    """255 / (1 + exp(log odds)), with (1 + x / 64) ** 64 for the exponential, which vectorizes."""
    height, width, depth = log_odds.shape
    gray = np.empty((height, width, depth), np.uint8)
    one = np.float32(1)
    for y in range(height):
        source, target = np.ascontiguousarray(log_odds[y]).reshape(-1), gray[y].reshape(-1)
        for i in range(len(source)):
            odds = one + max(
                np.float32(-SURE), min(np.float32(SURE), source[i] + np.float32(leniency))
            ) / np.float32(64)
            for _ in range(6):
                odds *= odds
            target[i] = np.uint8(np.float32(255) / (one + odds) + np.float32(0.5))
    return gray
