"""The way from any array of pixels to upright 8-bit BGR."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bytes
from engine.errors import ImageError

WHITE_LEVELS = (1, 255, 1023, 4095, 16383, 65535)
"""Cameras put 8 to 16 bits in a 16-bit file without saying how many; floating-point files run to 1."""
MOST_CHANNELS = 4


def to_eight_bits(pixels: NDArray[Any]) -> Bytes:
    if pixels.dtype == np.uint8:
        return pixels
    if pixels.dtype != np.uint16:
        pixels = np.nan_to_num(pixels.astype(np.float32), posinf=0).clip(0)
    brightest = float(pixels.max())
    white = next((level for level in WHITE_LEVELS if level >= round(brightest)), brightest)
    return np.asarray(cv2.convertScaleAbs(pixels, alpha=255 / white), np.uint8).reshape(pixels.shape)


def to_bgr(pixels: NDArray[Any], *, from_rgb: bool = False) -> Bytes:
    """From gray or color of any depth, with or without alpha, and with the channels last or first."""
    given = pixels.shape
    if pixels.ndim == 2:
        pixels = pixels[..., None]
    elif pixels.ndim == 4 and len(pixels) == 1:
        pixels = pixels[0]
    if pixels.ndim == 3 and pixels.shape[2] > MOST_CHANNELS:
        pixels = np.moveaxis(pixels, 0, -1)
    if pixels.ndim != 3 or pixels.shape[2] > MOST_CHANNELS or not pixels.size:
        raise ImageError(f"An array of shape {given} is not a picture. Give rows of gray or BGR pixels.")
    if pixels.shape[2] < 3:
        return np.asarray(cv2.cvtColor(to_eight_bits(pixels[..., 0]), cv2.COLOR_GRAY2BGR), np.uint8)
    colors = to_eight_bits(pixels[..., :3])
    return np.asarray(cv2.cvtColor(colors, cv2.COLOR_RGB2BGR), np.uint8) if from_rgb else colors


def upright(pixels: Bytes, orientation: int) -> Bytes:
    """Apply an EXIF or TIFF orientation."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    down, across = (-1 if orientation in flipped else 1 for flipped in ((3, 4, 7, 8), (2, 3, 6, 7)))
    return np.ascontiguousarray(pixels[::down, ::across])
