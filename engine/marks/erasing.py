"""Erases from the vessel image whatever was traced along a drawn line."""

import cv2
import numpy as np

from engine.arrays import Bytes, Floats, Mask
from engine.marks.curves import drawn_points
from engine.tracing.graph import Trace

SURELY_DRAWN, LIKELY_DRAWN = (110, 0.3), (65, 0.33)
"""The fewest traced points on one curve, and the most that they stray. Vessels were seen to reach 100 points.
The second is believed only in a picture that has a curve of the first kind."""
BESIDE, DARKER = 3, 0.3
"""A ruled row is darker than the rows this many pixels to either side, by this many local contrasts."""
RULED, SAMPLED, FEWEST_SAMPLES = 0.8, 6, 42
"""It is so at this share of every sixth pixel across the field, which no vessel is."""
LEVEL = 0.25
"""The sine of the largest angle at which a trace runs along a row."""


def without_drawn_lines(vessel_image: Bytes, trace: Trace, detail: Floats) -> Bytes | None:
    """None if nothing drawn was traced. `detail` is the flattened picture."""
    ways = np.column_stack([np.cos(trace.directions), np.sin(trace.directions)])
    columns, rows = np.rint(trace.points).astype(int).clip(0, len(detail) - 1).T
    drawn = drawn_points(trace.points, ways, trace.starts, *SURELY_DRAWN)
    if drawn.any():
        drawn |= drawn_points(trace.points, ways, trace.starts, *LIKELY_DRAWN)
    drawn |= _ruled_rows(detail)[rows] & (np.abs(ways[:, 1]) < LEVEL)
    drawn |= _ruled_rows(detail.T)[columns] & (np.abs(ways[:, 0]) < LEVEL)
    if not drawn.any():
        return None
    erased = vessel_image.copy()
    for x, y, width in (
        np.column_stack([columns, rows, np.ceil(trace.widths / 2)])[drawn].astype(int).tolist()
    ):
        cv2.circle(erased, (x, y), min(width, BESIDE), 255, cv2.FILLED)
    return erased


def _ruled_rows(detail: Floats) -> Mask:
    """The rows of a grid, and those next to them. Too little of such a line may be traced to fit a curve."""
    sampled = np.ascontiguousarray(detail[:, ::SAMPLED])
    above, own, below = sampled[: -2 * BESIDE], sampled[BESIDE:-BESIDE], sampled[2 * BESIDE :]
    in_field = np.count_nonzero(above * below, axis=1)
    darker = np.count_nonzero(own < (above + below) / 2 - DARKER, axis=1)
    ruled = np.pad((darker > RULED * in_field) & (in_field >= FEWEST_SAMPLES), BESIDE)
    return np.convolve(ruled, np.ones(3), "same") > 0
