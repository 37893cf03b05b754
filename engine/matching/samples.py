"""A centerline sample packed into 32 bits: x and y in quarter pixels, direction, and strength."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats
from engine.kernels import kernel, subkernel

Samples = NDArray[np.uint32]

SIZE = 512
"""The side of the working image, which 11 bits of quarter pixels span."""
MOST_SAMPLES = 1620
"""With a template's other parts, this keeps it within 8 KB."""
MIRROR = SIZE - 1 / 4
DIRECTIONS, STRENGTHS = 64, 16
"""Steps, which fill the ten bits that the place leaves."""
COSINES = np.cos(np.arange(DIRECTIONS) * math.pi / DIRECTIONS).astype(np.float32)
SINES = np.sin(np.arange(DIRECTIONS) * math.pi / DIRECTIONS).astype(np.float32)

VISIBLE_CELL = 16
"""Pixels on each side of a cell of the visible region."""


def pack(points: Floats, directions: Floats, strengths: Floats) -> Samples:
    x, y = np.round(points * 4).clip(0, 4 * SIZE - 1).astype(np.uint32).T
    direction = np.round(directions * (DIRECTIONS / math.pi)).astype(np.uint32) % DIRECTIONS
    strength = np.round(strengths * (STRENGTHS - 1)).astype(np.uint32)
    return np.asarray(x | y << 11 | direction << 22 | strength << 28, np.uint32)


def halfway(coordinates: Any) -> Any:
    """Halfway to the middle of the working image."""
    return coordinates / 2 + MIRROR / 4


@kernel
def mirrored(samples: Samples) -> Samples:
    """Left for right: x becomes MIRROR − x."""
    flipped = np.empty_like(samples)
    for i in range(len(samples)):
        flipped[i] = (samples[i] ^ 2047) & ~(63 << 22) | (DIRECTIONS - direction_of(samples[i]) & 63) << 22
    return flipped


# These read one sample in a kernel, or a whole array of them in Python.


@subkernel
def place_of(sample: Any) -> tuple[Any, Any]:
    return np.float32(sample & 2047) / np.float32(4), np.float32(sample >> 11 & 2047) / np.float32(4)


@subkernel
def direction_of(sample: Any) -> Any:
    """In steps of π / DIRECTIONS."""
    return sample >> 22 & 63


@subkernel
def strength_of(sample: Any) -> Any:
    return np.float32(sample >> 28) / np.float32(STRENGTHS - 1)


@subkernel
def steps_of(factor: complex) -> int:
    """How many steps of direction a factor turns a line by, to within one. It spares an arctangent."""
    steep = abs(factor.imag) > abs(factor.real)
    slope = -factor.real / factor.imag if steep else factor.imag / (factor.real + 1e-12)
    return int(DIRECTIONS * (1 + steep / 2 + slope * (0.337 - 0.087 * abs(slope))) + 0.5)
