"""The patch unwrapped about its center (section 2.3.1), and the way back."""

import functools

import cv2
import numpy as np

from engine.arrays import Doubles, Floats, Ints, Mask
from engine.disc.patch import GUESS_RADIUS, MIDDLE, SIDE

RAYS = 72
"""The paper's I."""
SAMPLES = 48
"""The paper's J."""
RADII = np.linspace(0.48, 1.52, SAMPLES)
"""Where the samples lie, in radii of the guess. No border is sought nearer or farther."""
ANGLES = np.linspace(0, 2 * np.pi, RAYS, endpoint=False)
ARC_POINTS = 3
"""Enough to touch every pixel of the outermost arc."""
VESSEL_WEIGHT = np.float32(1e-3)
"""Counts only where a vessel covers the whole arc."""

OFFSETS = (np.mgrid[:SIDE, :SIDE][::-1] - MIDDLE).astype(np.float32)
"""The x and y of each patch pixel, from the center."""
DISTANCE: Floats = np.hypot(*OFFSETS) / np.float32(GUESS_RADIUS)
"""How far each patch pixel is from the center, in radii of the guess."""


def _unit_vectors(angles: Doubles) -> Doubles:
    return np.column_stack([np.cos(angles), np.sin(angles)])


_RAYS = _unit_vectors(ANGLES)


@functools.cache
def _arc_points() -> Floats:
    """The x and y in the patch of each point of each arc: (2, ARC_POINTS × RAYS, SAMPLES)."""
    shifts = ((np.arange(ARC_POINTS) + 0.5) / ARC_POINTS - 0.5) * ANGLES[1]
    directions = _unit_vectors(np.add.outer(shifts, ANGLES).ravel())
    return np.ascontiguousarray(MIDDLE + GUESS_RADIUS * np.multiply.outer(directions.T, RADII), np.float32)


def _arc_sums(image: Floats) -> Floats:
    x, y = _arc_points()
    return np.asarray(cv2.remap(image, x, y, cv2.INTER_LINEAR).reshape(ARC_POINTS, RAYS, SAMPLES).sum(axis=0))


def unwrap(image: Floats, valid: Mask) -> Floats:
    """(RAYS, SAMPLES) means of the valid pixels along arcs that reach halfway to the next rays (Fig. 1)."""
    weights = valid + VESSEL_WEIGHT
    return _arc_sums(image * weights) / _arc_sums(weights)


def wrap_path(path: Ints) -> Doubles:
    """The border before sample `path[i]` of each ray, as (x, y) in radii of the guess, from its center."""
    radii = RADII[path] - (RADII[1] - RADII[0]) / 2
    return np.asarray(_RAYS * radii[:, None])
