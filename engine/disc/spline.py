"""The closed spline through a border (section 2.3.4)."""

import functools

import numpy as np

from engine.arrays import Doubles

KNOTS = 9
"""Fewer knots than rays: the spline follows an oval or a tilted disc, but not the path's stair steps."""
OUTLINE_POINTS = 96
"""Enough to look smooth when the disc fills the window."""


def closed_spline(border: Doubles) -> Doubles:
    """Points along the periodic cubic spline that best fits evenly spaced border points."""
    return _fitting_matrix(len(border)) @ border


@functools.cache
def _fitting_matrix(count: int) -> Doubles:
    return _basis(OUTLINE_POINTS) @ np.linalg.pinv(_basis(count))


def _basis(count: int) -> Doubles:
    """Each knot's cubic B-spline at `count` even steps around the loop."""
    along = np.subtract.outer(np.arange(count) * KNOTS / count, np.arange(KNOTS))
    away = np.abs((along + KNOTS / 2) % KNOTS - KNOTS / 2)
    return np.asarray((np.maximum(2 - away, 0) ** 3 - 4 * np.maximum(1 - away, 0) ** 3) / 6)
