"""A photograph's finest grain, which is mostly its sensor's noise. A gentle copy keeps it in place."""

import math

import numpy as np

from engine.arrays import Bytes, Doubles, Floats
from engine.field.geometry import Field
from engine.kernels import kernel, subkernel
from engine.replay.lighting import LUMA

SPOTS, PITCH, FIRST = 40, 12, 22
"""The grain is read on a square grid: its spots a side, their distance and where they begin, in pixels."""
FLAT = 0.05
"""Gray levels. Compression and clipping leave spots with less grain than this, and those agree for free."""
FEWEST_SPOTS = 150
"""With fewer, chance alone could bring the share that differs down to a copy's."""
STRENGTH_PITCH = 5
"""Shares no factor with the side of a JPEG block, so that all of a block is sampled."""
FAINTEST = 0.02
"""Gray levels added before the logarithm."""


def signs(field: Field) -> Bytes:
    """One bit for each spot: whether it is brighter than its surroundings."""
    return np.packbits(_read_spots(field.image, field.mask, np.eye(2, 3)) > 0)


def spots_in_view(field: Field) -> Bytes:
    spots = slice(FIRST, FIRST + SPOTS * PITCH, PITCH)
    return np.packbits(field.mask[spots, spots] > 0)


def differing(field: Field, to_ours: Doubles, used_signs: Bytes, in_view: Bytes) -> float:
    """The share of a used photograph's signs that ours contradicts. Unrelated grain gives a half."""
    grain = _read_spots(field.image, field.mask, np.ascontiguousarray(to_ours))
    telling = (abs(grain) > FLAT) & np.unpackbits(in_view).view(bool)
    if telling.sum() < FEWEST_SPOTS:
        return 0.5
    return float(((grain > 0) != np.unpackbits(used_signs))[telling].mean())


def strengths(field: Field) -> Floats:
    """The logarithm of the usual size of fine grain, of coarser grain, and of the grain in color.

    These stay the same from one frame of a camera to the next. Compressing or resampling changes them.
    """
    return _strengths(field.image, field.mask)


@subkernel
def _mean(image: Bytes, x: int, y: int, reach: int) -> tuple[float, float]:
    """The luma of a square of pixels, and its blue less its red."""
    blue = green = red = 0
    for down in range(2 * reach + 1):
        for right in range(2 * reach + 1):
            row, column = np.uintp(y - reach + down), np.uintp(x - reach + right)  # unsigned is twice as fast
            blue += image[row, column, 0]
            green += image[row, column, 1]
            red += image[row, column, 2]
    area = (2 * reach + 1) ** 2
    return (LUMA[0] * blue + LUMA[1] * green + LUMA[2] * red) / area, (blue - red) / area


@kernel
def _read_spots(image: Bytes, mask: Bytes, to_ours: Doubles) -> Floats:
    """The grain at each spot of another photograph, interpolated. Zero where it is out of view."""
    grain = np.zeros(SPOTS * SPOTS, np.float32)
    for spot in range(len(grain)):
        across, down = FIRST + spot % SPOTS * PITCH, FIRST + spot // SPOTS * PITCH
        x = to_ours[0, 0] * across + to_ours[0, 1] * down + to_ours[0, 2]
        y = to_ours[1, 0] * across + to_ours[1, 1] * down + to_ours[1, 2]
        if 1 <= x < len(mask) - 2 and 1 <= y < len(mask) - 2 and mask[int(y), int(x)]:
            for row in range(int(y), int(y) + 2):
                for column in range(int(x), int(x) + 2):
                    share = (1 - abs(x - column)) * (1 - abs(y - row))
                    if share > 0:
                        grain[spot] += share * (
                            _mean(image, column, row, 0)[0] - _mean(image, column, row, 1)[0]
                        )
    return grain


@kernel
def _strengths(image: Bytes, mask: Bytes) -> Floats:
    totals, count = np.zeros(3, np.float32), 0
    for y in range(2, len(mask) - 2, STRENGTH_PITCH):
        fine = coarse = color = 1.0  # One logarithm serves a whole row.
        for x in range(2, len(mask) - 2, STRENGTH_PITCH):
            if mask[y, x]:
                spot, near, far = _mean(image, x, y, 0), _mean(image, x, y, 1), _mean(image, x, y, 2)
                fine *= abs(spot[0] - near[0]) + FAINTEST
                coarse *= abs(near[0] - far[0]) + FAINTEST
                color *= abs(spot[1] - near[1]) + FAINTEST
                count += 1
        totals[0] += math.log(fine)
        totals[1] += math.log(coarse)
        totals[2] += math.log(color)
    for band in range(3):
        totals[band] /= max(count, 1)
    return totals
