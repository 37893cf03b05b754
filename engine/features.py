"""The four feature sets of Han et al. (section II-E), in the order of the branches' ranks."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cv2
import numpy as np

from engine.arrays import Bytes, Doubles, Floats
from engine.field.geometry import SIZE
from engine.tracing.window import DEPTH, LEAST_CONTRAST

if TYPE_CHECKING:
    from engine.extraction import Analysis

RANKED = 20
"""How many of the highest ranked branches are described."""
RING_RADII = np.array([5, 7, 9]) * SIZE / 140
"""The paper's radii, which belong to a field about 140 pixels across."""
RING_POINTS = 192


def published_features(analysis: Analysis) -> dict[str, Doubles]:
    """Rows of three, in working pixels: one a branch in ring_counts, one a triangle in the others."""
    branches = analysis.trace.branches[:RANKED]
    corners = ranked_triangles(branches)
    return {
        "angles": angles(corners),
        "ring_counts": ring_counts(analysis.vessel_image, branches),
        "distances": distances(corners),
        "inner_products": inner_products(corners),
    }


def ranked_triangles(branches: Floats) -> Doubles:
    """(B1, B2, B3), (B2, B3, B4) and so on, as (triangle, corner, xy)."""
    return np.stack([branches[:-2], branches[1:-1], branches[2:]], axis=1, dtype=np.float64)


def angles(corners: Doubles) -> Doubles:
    """Feature 1: the angle at each corner, in degrees."""
    onward, back = _sides(corners)
    cross = onward[..., 0] * back[..., 1] - onward[..., 1] * back[..., 0]
    return np.asarray(np.degrees(np.arctan2(np.abs(cross), np.vecdot(onward, back))))


def ring_counts(vessel_image: Bytes, branches: Floats) -> Doubles:
    """Feature 2: how many fibers cross each ring around each branch, by Eq. 7."""
    if not len(branches):
        return np.empty((0, len(RING_RADII)))
    turns = np.exp(2j * np.pi * np.arange(RING_POINTS) / RING_POINTS)
    rings = np.add.outer(branches @ [1, 1j], np.outer(RING_RADII, turns)).reshape(-1, RING_POINTS)
    x, y = rings.real.astype(np.float32), rings.imag.astype(np.float32)
    smooth = cv2.GaussianBlur(vessel_image, (5, 5), 0)
    gray = cv2.remap(smooth, x, y, cv2.INTER_LINEAR, borderValue=255).astype(np.float64)
    darkest, contrast = gray.min(axis=1, keepdims=True), np.ptp(gray, axis=1, keepdims=True)
    members = (gray < darkest + DEPTH * contrast) & (contrast >= LEAST_CONTRAST)
    entries = members & ~np.roll(members, 1, axis=1)
    return np.asarray(entries.sum(axis=1), np.float64).reshape(len(branches), -1)


def distances(corners: Doubles) -> Doubles:
    """Feature 3: the square roots of B1B2, B2B3 and B3B1."""
    return np.asarray(np.sqrt(np.linalg.norm(_sides(corners)[0], axis=-1)))


def inner_products(corners: Doubles) -> Doubles:
    """Feature 4: the fourth root of the inner product of the sides at each corner, with its sign."""
    products = np.vecdot(*_sides(corners))
    return np.asarray(np.sign(products) * np.abs(products) ** 0.25)


def _sides(corners: Doubles) -> tuple[Doubles, Doubles]:
    """From each corner to the next, and to the one before."""
    return np.roll(corners, -1, axis=1) - corners, np.roll(corners, 1, axis=1) - corners
