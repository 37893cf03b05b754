"""The square around a guess of the disc, at one size and one contrast whatever the camera."""

from dataclasses import dataclass

import cv2
import numpy as np

from engine.arrays import Bytes, Floats, Mask
from engine.disc.shape import Circle
from engine.field.geometry import Field

SIDE = 64
"""Pixels. The outline's error is already about one of these, so a finer patch would only cost time."""
MIDDLE = (SIDE - 1) / 2
GUESS_RADIUS = 20
"""The guess's radius in patch pixels. It leaves room for a border half as far again."""

FAINT_CHANNEL = 8.0
"""A channel much darker than this many gray levels is noise, or absent (red-free), and green stands in."""
FLAT_CONTRAST = 0.02
"""Keeps a featureless patch from being stretched into noise."""

# Rows: intensity, red-green and blue-yellow. Columns: blue, green and red.
OPPONENTS = np.array([[1 / 6, 1 / 3, 1 / 2], [0, -1, 1], [1, -1 / 2, -1 / 2]], np.float32)
PLANES = ("intensity", "red-green", "blue-yellow")


@dataclass(frozen=True, eq=False)
class Patch:
    guess: Circle
    """In working pixels."""
    planes: Floats
    """(3, SIDE, SIDE), in the order of PLANES. The two color planes of a monochrome picture are zero."""
    darkness: Floats
    """The vessel image, from 0 (background) to 1 (vessel)."""
    visible: Mask

    @property
    def bounds(self) -> Circle:
        """The circle inscribed in the patch, in working pixels."""
        return Circle(self.guess.x, self.guess.y, self.guess.radius * SIDE / 2 / GUESS_RADIUS)


def cut_patch(field: Field, vessel_image: Bytes, guess: Circle) -> Patch:
    visible = cut_square(field.mask, guess) == 255
    darkness = (255 - cut_square(vessel_image, guess)) * visible / np.float32(255)
    return Patch(guess, _color_planes(cut_square(field.image, guess), visible), darkness, visible)


def cut_square(image: Bytes, guess: Circle) -> Bytes:
    """Resample a working-size image onto the patch, by way of twice its size so that it does not alias."""
    step = guess.radius / GUESS_RADIUS / 2
    corner = (SIDE - 0.5) * step
    to_image = np.array([[step, 0, guess.x - corner], [0, step, guess.y - corner]])
    large = cv2.warpAffine(
        image, to_image, (2 * SIDE, 2 * SIDE), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    )
    return np.asarray(cv2.resize(large, (SIDE, SIDE), interpolation=cv2.INTER_AREA), np.uint8)


def _color_planes(pixels: Bytes, visible: Mask) -> Floats:
    """Section 2.1. Each channel is divided by its mean first, which removes exposure and tint."""
    shown = visible.ravel().astype(np.float32)
    weights = shown / max(float(shown.sum()), 1)
    channels = np.ascontiguousarray(pixels.reshape(-1, 3).T, np.float32)
    means = channels @ weights
    green = (channels[1] + 1) / (means[1] + 1)
    relative = (channels + FAINT_CHANNEL * green) / (means[:, None] + FAINT_CHANNEL) - 1
    planes = OPPONENTS @ relative * shown
    contrast = np.sqrt(np.square(planes[0]) @ weights) + FLAT_CONTRAST
    return np.asarray(planes / contrast, np.float32).reshape(3, SIDE, SIDE)
