"""A quick look at whether two photographs of one eye are lit alike. It spares most the test for copies."""

import cv2
import numpy as np

from engine.arrays import Bytes
from engine.field.geometry import SIZE, Field
from engine.matching.comparison import Alignment

CELLS = 64
"""On a side, so that a photograph's shading takes 4 KB."""
EVERY = 3
"""Of the cells, every third across and down is compared."""
PERHAPS_COPY, SURELY_COPY = 0.99, 0.997
"""Copies of whole photographs have a likeness of 0.99 or more, and mostly over 0.997. Real second captures
reach 0.994. Below 0.99, the test for copies would pass some real views of the disc alone."""
FEWEST_CELLS = 30
"""Five for each of the six terms that are fitted away. With fewer, the rest correlates by chance."""

_ROWS, _COLUMNS = (np.indices((CELLS // EVERY,) * 2).reshape(2, -1) * EVERY) + 1
_CENTERS = (np.column_stack([_COLUMNS, _ROWS]) + 0.5) * SIZE / CELLS - 0.5
_X, _Y = _CENTERS.T / SIZE
_SLOPES = np.column_stack([np.ones_like(_X), _X, _Y, _X * _X, _X * _Y, _Y * _Y])


def shading_of(field: Field) -> Bytes:
    """The mean gray level of each cell. Zero where it is not in view."""
    gray = cv2.resize(
        cv2.cvtColor(field.image, cv2.COLOR_BGR2GRAY), (CELLS, CELLS), interpolation=cv2.INTER_AREA
    )
    step = SIZE // CELLS
    inside = cv2.erode(field.mask[step // 2 :: step, step // 2 :: step], np.ones((3, 3), np.uint8))
    return np.asarray(np.maximum(gray, 1) * (inside > 0), np.uint8)


def likeness(probe: Bytes, reference: Bytes, alignment: Alignment) -> float:
    """The correlation of log brightness, without the gradient and vignette that an editor could add."""
    x, y = ((alignment.apply(_CENTERS) + 0.5) * CELLS / SIZE - 0.5).astype(np.float32).T[:, None]
    levels = np.where(probe > 0, probe, np.float32("nan"))
    ours = cv2.remap(levels, x, y, cv2.INTER_LINEAR, borderValue=(np.nan,))[0]
    theirs = reference[_ROWS, _COLUMNS]
    shared = np.isfinite(ours) & (theirs > 0)
    if shared.sum() < FEWEST_CELLS:
        return 0.0
    both = np.log(np.column_stack([ours[shared], theirs[shared]]) + 4.0)
    a, b = (both - _SLOPES[shared] @ np.linalg.lstsq(_SLOPES[shared], both)[0]).T
    return float(a @ b / np.sqrt((a @ a) * (b @ b) + 1e-18))
