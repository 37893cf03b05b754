"""Tells RGB from YCbCr by the pixels, since DICOM files and JPEG streams often label one as the other."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bytes, Floats
from engine.capture.pixels import to_bgr

SAMPLES = 64
"""Pixels a side that are looked at."""
NEUTRAL = 128
OVERSHOOT = 32
"""Gray levels by which compression can carry a true color past black or white."""
MOST_IMPOSSIBLE = 0.02
"""The share of true YCbCr pixels that may overshoot further, at sharp edges."""
DARK, LEAST_SURROUND = 24, 0.04
"""A picture has a surround if this share of it is darker than that."""
CLEAR_TINT = 8
"""Gray levels between two channels' means."""

_TO_RGB = np.array([[1, 1, 1], [0, -0.344, 1.772], [1.402, -0.714, 0]], np.float32)


def true_colors(pixels: NDArray[Any], labeled_ycbcr: bool) -> Bytes:
    """BGR from gray, RGB or YCbCr samples of any depth. The label decides only where the pixels do not."""
    bgr = to_bgr(pixels, from_rgb=True)
    if pixels.ndim == 2 or pixels.shape[2] < 3 or not _is_ycbcr(_sample(bgr)[:, ::-1], labeled_ycbcr):
        return bgr
    return np.asarray(cv2.cvtColor(bgr[..., [2, 0, 1]], cv2.COLOR_YCrCb2BGR), np.uint8)


def is_warm(bgr: Bytes) -> bool:
    """A retina is red or gray. Either mistake about its colors turns it green, blue or pink."""
    blue, green, red = _sample(bgr).mean(axis=0)
    return bool(red + CLEAR_TINT > green > blue - CLEAR_TINT)


def _sample(pixels: Bytes) -> Floats:
    step = max(1, max(pixels.shape) // SAMPLES)
    return pixels[::step, ::step].reshape(-1, 3).astype(np.float32)


def _is_ycbcr(samples: Floats, labeled_ycbcr: bool) -> bool:
    converted = (samples - (0, NEUTRAL, NEUTRAL)) @ _TO_RGB
    if ((converted < -OVERSHOOT) | (converted > 255 + OVERSHOOT)).any(axis=1).mean() > MOST_IMPOSSIBLE:
        return False  # RGB's black is no color at all in YCbCr.
    first, second, third = samples.T
    if (first < DARK).mean() > LEAST_SURROUND or abs(samples[:, 1:] - NEUTRAL).max() < CLEAR_TINT:
        return True
    # A retina has more green than blue, and more Cr than Cb. Its green rises with its red.
    tint = (third - second).mean()
    is_rgb = tint < -CLEAR_TINT and (first - first.mean()) @ second > 0
    return not is_rgb if labeled_ycbcr else bool(tint > CLEAR_TINT)
