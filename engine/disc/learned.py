"""The one learned feature of the pool: a small network's log odds that a pixel belongs to the disc."""

import cv2
import numpy as np

from engine.arrays import Floats
from engine.disc.patch import SIDE
from engine.disc.polar import DISTANCE
from engine.disc.vessel_removal import CleanPatch
from engine.models import Network


def network_input(clean: CleanPatch) -> Floats:
    """(6, SIDE, SIDE): the planes without vessels, what was painted out, and where each pixel lies."""
    seen = clean.patch.visible.astype(np.float32)
    removed = clean.patch.planes[0] - clean.planes[0]
    return np.array([*clean.planes, removed, seen, 2 * (1 - DISTANCE)], np.float32)


def disc_log_odds(network: Network, clean: CleanPatch) -> Floats:
    coarse = network(network_input(clean))[0]  # at half the patch's size
    return np.asarray(cv2.resize(coarse, (SIDE, SIDE)), np.float32)
