"""Removes lighting and evens out contrast, so that dark and hazy photographs look like good ones."""

from dataclasses import dataclass

import cv2
import numpy as np

from engine.arrays import Bytes, Floats
from engine.kernels import kernel

BLUE, GREEN, RED = 0.05, 0.75, 0.2
"""Vessels show best in green, but in a dark JPEG much of their signal is left only in red."""
CELL = 8
"""Lighting and contrast are estimated on cells of this many pixels a side."""
LIGHTING_BLUR = 0.9
CONTRAST_BLUR = 2.5
"""Both in cells."""
LEAST_CONTRAST = 0.2
"""Gray levels. Below this there is only rounding noise to amplify."""
CLIP = 8.0


@dataclass(frozen=True, eq=False)
class Flattened:
    gray: Floats
    """The image's gray levels, zero outside the field."""
    detail: Floats
    """Gray level less the lighting, in units of the local contrast. Zero outside the field."""
    lighting: Floats
    """The smoothed gray level of each cell."""
    contrast: Floats
    """The smoothed mean distance from the lighting of each cell, in gray levels."""
    coverage: Floats
    """The share of each cell that lies in the field."""


def flatten(image: Bytes, mask: Bytes) -> Flattened:
    """Flatten a BGR image whose sides are multiples of CELL."""
    gray = np.empty(mask.shape, np.float32)
    _mix_gray(image.reshape(-1), mask.reshape(-1), gray.reshape(-1))
    coverage = _cell_means(mask) / np.float32(255)
    lighting = _smooth(_cell_means(gray), coverage, LIGHTING_BLUR)
    detail = _enlarge(lighting)
    distance = np.empty_like(gray)
    _subtract_lighting(gray.reshape(-1), mask.reshape(-1), detail.reshape(-1), distance.reshape(-1))
    contrast = _smooth(_cell_means(distance), coverage, CONTRAST_BLUR)
    _amplify(detail.reshape(-1), _enlarge(1 / (contrast + np.float32(LEAST_CONTRAST)), distance).reshape(-1))
    return Flattened(gray, detail, lighting, contrast, coverage)


def _smooth(cells: Floats, coverage: Floats, blur: float) -> Floats:
    """A Gaussian blur that takes nothing from outside the field."""
    total, weight = (cv2.GaussianBlur(values, (0, 0), blur) for values in (cells, coverage))
    return np.asarray(total / np.maximum(weight, 1e-4), np.float32)


def _enlarge(cells: Floats, target: Floats | None = None) -> Floats:
    return np.asarray(cv2.resize(cells, None, target, fx=CELL, fy=CELL), np.float32)


@kernel
def _mix_gray(colors: Bytes, mask: Bytes, gray: Floats) -> None:
    for i in range(len(gray)):
        level = np.float32(BLUE) * np.float32(colors[3 * i])
        level += np.float32(GREEN) * np.float32(colors[3 * i + 1])
        level += np.float32(RED) * np.float32(colors[3 * i + 2])
        gray[i] = level * np.float32(mask[i] > 0)


@kernel
def _cell_means(values: Floats | Bytes) -> Floats:
    height, width = values.shape
    means = np.zeros((height // CELL, width // CELL), np.float32)
    for row in range(len(means)):
        sums = np.zeros(width, np.float32)
        for y in range(row * CELL, (row + 1) * CELL):
            for x in range(width):
                sums[x] += np.float32(values[y, x])
        for x in range(width):
            means[row, x // CELL] += sums[x] / np.float32(CELL * CELL)
    return means


@kernel
def _subtract_lighting(gray: Floats, mask: Bytes, lighting: Floats, distance: Floats) -> None:
    """Overwrites `lighting` with the difference."""
    for i in range(len(gray)):
        lighting[i] = (gray[i] - lighting[i]) * np.float32(mask[i] > 0)
        distance[i] = abs(lighting[i])


@kernel
def _amplify(detail: Floats, gain: Floats) -> None:
    for i in range(len(detail)):
        detail[i] = max(np.float32(-CLIP), min(np.float32(CLIP), detail[i] * gain[i]))
