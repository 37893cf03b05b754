"""What every format's pixels go through: the size limit, and the way to 8-bit BGR."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bytes
from engine.errors import ImageError

MAX_PIXELS = 100_000_000
WHITE_LEVELS = (1, 255, 1023, 4095, 16383, 65535)
"""Cameras put 8 to 16 bits in a 16-bit file without saying how many; floating-point files run to 1."""


def refuse_oversize(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        limit = MAX_PIXELS // 1_000_000
        raise ImageError(f"is {width} × {height} pixels, over the limit of {limit} megapixels. Reduce it.")


def to_eight_bits(pixels: NDArray[Any]) -> Bytes:
    if pixels.dtype == np.uint8:
        return pixels
    if pixels.dtype != np.uint16:
        pixels = np.nan_to_num(pixels.astype(np.float32), posinf=0).clip(0)
    brightest = float(pixels.max())
    white = next((level for level in WHITE_LEVELS if level >= round(brightest)), brightest)
    return np.asarray(cv2.convertScaleAbs(pixels, alpha=255 / white), np.uint8)


def gray_or_rgb_to_bgr(pixels: NDArray[Any]) -> Bytes:
    conversion = cv2.COLOR_RGB2BGR if pixels.ndim == 3 else cv2.COLOR_GRAY2BGR
    return np.asarray(cv2.cvtColor(to_eight_bits(pixels), conversion), np.uint8)
