"""Removes lighting and evens out contrast, so that dark and hazy photographs look like good ones."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bytes, Floats
from engine.kernels import kernel, subkernel

Grays = NDArray[np.uint16]

BLUE, GREEN, RED = 1, 15, 4
"""Vessels show best in green, but in a dark JPEG much of their signal is left only in red."""
PARTS = BLUE + GREEN + RED
CELL = 8
"""Lighting and contrast are estimated on cells of this many pixels a side."""
LIGHTING_BLUR = 0.9
CONTRAST_BLUR = 2.5
"""Both in cells."""
LEAST_CONTRAST = 0.3
"""Gray levels. Below this there is only rounding noise to amplify."""
LEVELS, ZERO = 16, 128
"""A byte holds a signed value as ZERO + LEVELS × value, and so at most ±8. Anything stronger than eight local
contrasts is a mark or a reflection, and its exact strength says nothing."""
FAINT_RED = 4
"""Gray levels added to red, so that a red channel that is empty or all noise is not amplified."""


@dataclass(frozen=True, eq=False)
class Flattened:
    gray: Grays
    """The image's gray levels times PARTS, zero outside the field."""
    levels: Bytes
    """Two channels, in units of the local contrast, and ZERO outside the field: gray level less the lighting,
    and how much redder than its surroundings each pixel is. Blood darkens green more than red. A shadow or a
    black line darkens both alike."""
    lighting: Floats
    """The smoothed gray level of each cell."""
    coverage: Floats
    """The share of each cell that lies in the field."""

    @property
    def planes(self) -> Floats:
        """`levels` as values, with the channels first."""
        return np.asarray((np.moveaxis(self.levels, 2, 0) - np.float32(ZERO)) / LEVELS, np.float32, "C")


def flatten(image: Bytes, mask: Bytes) -> Flattened:
    """Flatten a BGR image whose sides are multiples of CELL."""
    gray, red = np.empty((2, *mask.shape), np.uint16)
    sums = np.zeros((3, len(mask) // CELL, mask.shape[1]), np.float32)
    _mix(image.reshape(len(mask), -1), mask, gray, red, sums)
    coverage, grays, reds = map(_cell_means, sums)
    lighting, red_lighting = (_smooth(each, coverage, LIGHTING_BLUR) for each in (grays, reds))
    lighting_rows, red_to_gray = _widened(lighting), _widened(lighting / np.maximum(red_lighting, FAINT_RED))
    # A geometric mean, so that a drawn line or a reflection does not dim the vessels beside it.
    details = _cell_means(_detail_sums(gray, mask, lighting_rows)) / PARTS
    contrasts = details / np.maximum(coverage, np.float32(1e-3)) + np.float32(LEAST_CONTRAST)
    gain = np.exp(-_smooth(np.log(contrasts) * coverage, coverage, CONTRAST_BLUR)) * (LEVELS / PARTS)
    pairs = _amplified(gray, red, mask, lighting_rows, red_to_gray, _widened(gain))
    return Flattened(gray, pairs[..., None].view(np.uint8), lighting / np.float32(PARTS), coverage)


def _cell_means(sums: Floats) -> Floats:
    """From the sums down each cell's columns."""
    return np.asarray(sums.reshape(len(sums), -1, CELL) @ np.full(CELL, CELL**-2, np.float32))


def _smooth(cells: Floats, coverage: Floats, blur: float) -> Floats:
    """A Gaussian blur that takes nothing from outside the field."""
    total, weight = (cv2.GaussianBlur(values, (0, 0), blur) for values in (cells, coverage))
    return np.asarray(total / np.maximum(weight, 1e-4), np.float32)


def _widened(cells: NDArray[np.floating]) -> Floats:
    """A value for each column of pixels. The kernels blend these rows, so no full-size copy is made."""
    return np.asarray(cv2.resize(cells, None, fx=CELL, fy=1), np.float32)


@subkernel
def _between(y: int, rows: int) -> tuple[int, int, np.float32]:
    """The rows of cells above and below a row of pixels, and the share of the second."""
    place = max(0.0, (y + 0.5) / CELL - 0.5)
    return int(place), min(int(place) + 1, rows - 1), np.float32(place - int(place))


@subkernel
def _blend(rows: Floats, between: tuple[int, int, np.float32], x: int) -> np.float32:
    above, below, share = between
    return np.float32(rows[above, x] + share * (rows[below, x] - rows[above, x]))


@kernel
def _mix(colors: Bytes, mask: Bytes, gray: Grays, red: Grays, sums: Floats) -> None:
    """Fills the last three. `sums` are of the field's pixels, of gray, and of red."""
    for y in range(len(mask)):
        for x in range(mask.shape[1]):
            level = BLUE * colors[y, 3 * x] + GREEN * colors[y, 3 * x + 1] + RED * colors[y, 3 * x + 2]
            gray[y, x] = level * (mask[y, x] > 0)
            red[y, x] = (colors[y, 3 * x + 2] + FAINT_RED) * (mask[y, x] > 0)
        for x in range(mask.shape[1]):
            sums[0, y // CELL, x] += np.float32(mask[y, x] > 0)
        for x in range(mask.shape[1]):
            sums[1, y // CELL, x] += np.float32(gray[y, x])
        for x in range(mask.shape[1]):
            sums[2, y // CELL, x] += np.float32(red[y, x])


@kernel
def _detail_sums(gray: Grays, mask: Bytes, lighting: Floats) -> Floats:
    sums = np.zeros(lighting.shape, np.float32)
    for y in range(len(gray)):
        between = _between(y, len(lighting))
        for x in range(gray.shape[1]):
            detail = np.float32(gray[y, x]) - _blend(lighting, between, x)
            sums[y // CELL, x] += abs(detail) * np.float32(mask[y, x] > 0)
    return sums


@subkernel
def _level(value: np.float32) -> np.int32:
    return np.int32(max(np.float32(0), min(np.float32(255), value + np.float32(ZERO + 0.5))))


@kernel
def _amplified(
    gray: Grays, red: Grays, mask: Bytes, lighting: Floats, red_to_gray: Floats, gain: Floats
) -> Grays:
    """The detail in each low byte, and the redness in each high one."""
    pairs = np.empty(gray.shape, np.uint16)
    for y in range(len(gray)):
        between = _between(y, len(lighting))
        for x in range(gray.shape[1]):
            level, factor = np.float32(gray[y, x]), _blend(gain, between, x) * np.float32(mask[y, x] > 0)
            detail = level - _blend(lighting, between, x)
            redness = np.float32(red[y, x]) * _blend(red_to_gray, between, x) - level
            pairs[y, x] = _level(detail * factor) | _level(redness * factor) << 8
    return pairs
