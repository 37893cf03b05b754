"""What the camera does to a view of the retina: lighting, haze, the round field and sensor noise."""

import functools
from statistics import NormalDist

import cv2
import numpy as np
from cv2.typing import MatLike

from engine.arrays import Bytes
from engine.lab.synthetic.conditions import FIELD_SHARE, Conditions

HAZE_COLOR = np.array([125, 130, 150])
VIGNETTE = 0.36
"""How much darker the rim is than the middle."""
UNIT_GAIN = 128
NORMAL_QUANTILES = np.array([NormalDist().inv_cdf((level + 0.5) / 256) for level in range(256)])
GRID = np.linspace(-1, 1, 64) / FIELD_SHARE


def expose(scene: MatLike, conditions: Conditions, random: np.random.Generator) -> Bytes:
    size = len(scene)
    veil = np.column_stack([np.eye(3) * (1 - conditions.haze), HAZE_COLOR * conditions.haze])
    light = cv2.multiply(_lighting(conditions, size), _field(size), scale=1 / 255)
    lit = cv2.multiply(
        cv2.transform(scene, veil), cv2.cvtColor(light, cv2.COLOR_GRAY2BGR), scale=1 / UNIT_GAIN
    )
    return add_noise(lit, conditions.noise, random)


def add_noise(pixels: MatLike, deviation: float, random: np.random.Generator) -> Bytes:
    uniform = random.bit_generator.random_raw(pixels.size // 8 + 1).view(np.uint8)[: pixels.size]
    noise = cv2.LUT(uniform.reshape(pixels.shape), np.round(deviation * NORMAL_QUANTILES).astype(np.int8))
    return np.asarray(cv2.add(pixels, noise, dtype=cv2.CV_8U), np.uint8)


def _lighting(conditions: Conditions, size: int) -> MatLike:
    x, y = GRID, GRID[:, None]
    gain = (1.08 - VIGNETTE * (x**2 + y**2)) * (1 + conditions.shade_x * x + conditions.shade_y * y)
    return cv2.resize(cv2.convertScaleAbs(gain.clip(0), alpha=UNIT_GAIN * conditions.exposure), (size, size))


@functools.lru_cache(4)
def _field(size: int) -> MatLike:
    axis = np.arange(size, dtype=np.float32) - (size - 1) / 2
    depth = FIELD_SHARE * size / 2 - np.hypot(axis, axis[:, None])
    return np.asarray(255 * (0.5 + depth / 2).clip(0, 1), np.uint8)
