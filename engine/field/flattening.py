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
LEAST_CONTRAST = 0.3
"""Gray levels. Below this there is only rounding noise to amplify."""
CLIP = 8.0
"""Local contrasts. Anything stronger is a mark or a reflection, and its exact strength says nothing."""
FAINT_RED = 4.0
"""Gray levels added to red, so that a red channel that is empty or all noise is not amplified."""


@dataclass(frozen=True, eq=False)
class Flattened:
    gray: Floats
    """The image's gray levels, zero outside the field."""
    planes: Floats
    """Two planes, in units of the local contrast, and zero outside the field: gray level less the lighting,
    and how much redder than its surroundings each pixel is. Blood darkens green more than red. A shadow or a
    black line darkens both alike."""
    lighting: Floats
    """The smoothed gray level of each cell."""
    coverage: Floats
    """The share of each cell that lies in the field."""


def flatten(image: Bytes, mask: Bytes) -> Flattened:
    """Flatten a BGR image whose sides are multiples of CELL."""
    gray, planes = np.empty(mask.shape, np.float32), np.empty((2, *mask.shape), np.float32)
    detail, redness = planes
    _mix(image.reshape(-1), mask.reshape(-1), gray.reshape(-1), redness.reshape(-1))
    coverage = _cell_means(mask) / np.float32(255)
    lighting = _smooth(_cell_means(gray), coverage, LIGHTING_BLUR)
    red_lighting = _smooth(_cell_means(redness), coverage, LIGHTING_BLUR)
    _enlarge(lighting, detail)
    spare = _enlarge((lighting / np.maximum(red_lighting, FAINT_RED)).astype(np.float32))
    _subtract_lighting(gray.ravel(), mask.ravel(), detail.ravel(), redness.ravel(), spare.ravel())
    # A geometric mean, so that a drawn line or a reflection does not dim the vessels beside it.
    contrasts = _cell_means(spare) / np.maximum(coverage, np.float32(1e-3)) + np.float32(LEAST_CONTRAST)
    gain = _enlarge(np.exp(-_smooth(np.log(contrasts) * coverage, coverage, CONTRAST_BLUR)), spare)
    for plane in planes:
        _amplify(plane.reshape(-1), gain.reshape(-1))
    return Flattened(gray, planes, lighting, coverage)


def _smooth(cells: Floats, coverage: Floats, blur: float) -> Floats:
    """A Gaussian blur that takes nothing from outside the field."""
    total, weight = (cv2.GaussianBlur(values, (0, 0), blur) for values in (cells, coverage))
    return np.asarray(total / np.maximum(weight, 1e-4), np.float32)


def _enlarge(cells: Floats, target: Floats | None = None) -> Floats:
    return np.asarray(cv2.resize(cells, None, target, fx=CELL, fy=CELL), np.float32)


@kernel
def _mix(colors: Bytes, mask: Bytes, gray: Floats, red: Floats) -> None:
    for i in range(len(gray)):
        level = np.float32(BLUE) * np.float32(colors[3 * i])
        level += np.float32(GREEN) * np.float32(colors[3 * i + 1])
        level += np.float32(RED) * np.float32(colors[3 * i + 2])
        gray[i] = level * np.float32(mask[i] > 0)
        red[i] = (np.float32(colors[3 * i + 2]) + np.float32(FAINT_RED)) * np.float32(mask[i] > 0)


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
def _subtract_lighting(gray: Floats, mask: Bytes, lighting: Floats, red: Floats, red_to_gray: Floats) -> None:
    """Overwrites the last three with the detail, the redness, and the detail's size."""
    for i in range(len(gray)):
        lighting[i] = (gray[i] - lighting[i]) * np.float32(mask[i] > 0)
        red[i] = red[i] * red_to_gray[i] - gray[i]
        red_to_gray[i] = abs(lighting[i])


@kernel
def _amplify(detail: Floats, gain: Floats) -> None:
    for i in range(len(detail)):
        detail[i] = max(np.float32(-CLIP), min(np.float32(CLIP), detail[i] * gain[i]))
