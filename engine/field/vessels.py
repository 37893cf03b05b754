"""The vessel image: dark vessels on white, whatever the photograph's lighting, haze, dirt and marks."""

import cv2
import numpy as np

from engine.arrays import Bytes, Ints
from engine.field.flattening import LEVELS, ZERO, Flattened, flatten
from engine.field.geometry import Field
from engine.kernels import kernel
from engine.models import load_network

BLOCK = 4
"""The network works on blocks of this many pixels a side, and yields a channel for each pixel of a block."""
COARSEST = 16
"""The network's coarsest stride. It reads only the squares of this side that the field reaches."""
CLEAR, UNDECIDED = ZERO + LEVELS, ZERO - 3 * LEVELS // 2
"""Log odds of 1 and -1.5, as levels."""
LENIENCY = ((0.025, 0.064), (0.6, -0.3))
"""From the field's share of clear vessel pixels to log odds added. A poor photograph needs its faint vessels;
in a rich one they only add doubtful traces."""
WARINESS = ((0.165, 0.255), (0.0, -1.2))
"""Likewise from the share of undecided pixels, which is this high only when haze leaves nothing but noise."""
FOLD = 2
"""The network reads squares of this many pixels a side as channels, of which it needs eight to be quick."""

_LOG_ODDS = (np.arange(256) - ZERO) / LEVELS


def vessel_image(field: Field, flattened: Flattened | None = None) -> Bytes:
    """255 × the chance that each working pixel is not a vessel, judged more leniently where few show."""
    flattened = flattened or flatten(field.image, field.mask)
    image = np.full_like(field.mask, 255)
    left, top, width, height = cv2.boundingRect(field.mask)
    if width:
        rows, columns = _whole_squares(top, height), _whole_squares(left, width)
        blocks = load_network("vessels")(folded(flattened.levels[rows, columns]))
        grays = np.rint(255 / (1 + np.exp(_LOG_ODDS + _leniency(blocks, field.mask[rows, columns]))))
        _unfold(blocks, grays.astype(np.uint8), rows.start, columns.start, image)
        image |= ~field.mask
    return image


def folded(levels: Bytes) -> Bytes:
    """Flattened levels as the network takes them: with a border of one pixel, and then folded."""
    pairs = cv2.copyMakeBorder(levels, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=(ZERO, ZERO))
    words = pairs.reshape(len(pairs), -1).view(np.int32)
    return _interleaved(words).view(np.uint8)


@kernel
def _interleaved(words: Ints) -> Ints:
    """Each two rows, word by word."""
    pairs = np.empty((len(words) // FOLD, words.shape[1], FOLD), np.int32)
    for row in range(len(pairs)):
        both = pairs[row].ravel()
        for column in range(words.shape[1]):
            both[2 * column], both[2 * column + 1] = words[2 * row, column], words[2 * row + 1, column]
    return pairs


@kernel
def _unfold(blocks: Bytes, grays: Bytes, top: int, left: int, image: Bytes) -> None:
    """Give each pixel of each block the gray of its level."""
    for y in range(len(blocks) * BLOCK):
        levels, pixels = blocks[y // BLOCK], image[top + y, left:]
        for x in range(len(levels)):
            for right in range(BLOCK):
                pixels[x * BLOCK + right] = grays[levels[x, np.uint64(y % BLOCK * BLOCK + right)]]


def _whole_squares(start: int, length: int) -> slice:
    return slice(start - start % COARSEST, start + length + -(start + length) % COARSEST)


def _leniency(blocks: Bytes, mask: Bytes) -> float:
    sampled = blocks[..., BLOCK + 1][mask[1::BLOCK, 1::BLOCK] > 0]  # one pixel of each block
    clear, faint = (np.count_nonzero(sampled > least) / max(sampled.size, 1) for least in (CLEAR, UNDECIDED))
    return float(np.interp(clear, *LENIENCY) + np.interp(faint - clear, *WARINESS))
