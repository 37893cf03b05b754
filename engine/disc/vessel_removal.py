"""Finding the vessels in a patch and painting them out (section 2.1)."""

from dataclasses import dataclass

import cv2
import numpy as np

from engine.arrays import Floats, Mask
from engine.disc.classifier import NeighborVotes
from engine.disc.patch import Patch
from engine.kernels import kernel, subkernel

WIDEST_VESSEL = np.ones((7, 7), np.uint8)
VESSEL_VOTE = 0.35
"""Below one half, because a vessel's edge left in place misleads more than a lost neighbor does."""
DIRECTIONS = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1))
MIRRORS = 3
"""The paper's N: the search for valid pixels stops at the distance where this many have been found."""


@dataclass(frozen=True, eq=False)
class CleanPatch:
    patch: Patch
    valid: Mask
    """Where the patch shows retina that no vessel covers."""
    planes: Floats
    """The patch's planes, with the vessels painted out."""


def remove_vessels(patch: Patch, classifier: NeighborVotes) -> CleanPatch:
    valid = patch.visible & (classifier.probability(vessel_features(patch)) < VESSEL_VOTE)
    return CleanPatch(patch, valid, mirror_fill(patch.planes, valid, patch.visible))


def vessel_features(patch: Patch) -> Floats:
    valleys = cv2.morphologyEx(patch.planes[0], cv2.MORPH_BLACKHAT, WIDEST_VESSEL)
    return np.array([patch.darkness, valleys], np.float32)


def mirror_fill(planes: Floats, valid: Mask, wanted: Mask) -> Floats:
    """Each wanted, invalid pixel becomes the mean of its mirror images across the nearest valid ones."""
    filled = planes.copy()
    _mirror_fill(planes, valid, wanted, filled)
    return filled


@subkernel
def _is_valid(valid: Mask, x: int, y: int) -> bool:
    return 0 <= y < valid.shape[0] and 0 <= x < valid.shape[1] and bool(valid[y, x])


@kernel
def _mirror_fill(planes: Floats, valid: Mask, wanted: Mask, filled: Floats) -> None:
    for y in range(valid.shape[0]):
        for x in range(valid.shape[1]):
            if wanted[y, x] and not valid[y, x]:
                _mirror_pixel(planes, valid, x, y, filled)


@subkernel
def _mirror_pixel(planes: Floats, valid: Mask, x: int, y: int, filled: Floats) -> None:
    found, reach, used = 0, 0, 0
    while found < MIRRORS and reach < valid.shape[0] // 4:
        reach += 1
        for direction in range(len(DIRECTIONS)):
            dx, dy = DIRECTIONS[direction]
            if used >> direction & 1 or not _is_valid(valid, x + reach * dx, y + reach * dy):
                continue
            used |= 1 << direction
            found += 1
            step = 2 * reach if _is_valid(valid, x + 2 * reach * dx, y + 2 * reach * dy) else reach
            for plane in range(len(planes)):
                mirrored = planes[plane, y + step * dy, x + step * dx]
                filled[plane, y, x] += (mirrored - filled[plane, y, x]) / found
