"""Erases from the vessel image whatever was traced along a drawn line."""

import cv2
import numpy as np

from engine.arrays import Bytes, Ints, Mask
from engine.field.flattening import LEVELS, Grays
from engine.kernels import kernel, subkernel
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


def without_drawn_lines(vessel_image: Bytes, trace: Trace, levels: Bytes, mask: Bytes) -> Bytes | None:
    """None if nothing drawn was traced. `levels` are the flattened picture's."""
    lines = np.array([*trace.points.T, np.cos(trace.directions), np.sin(trace.directions)], np.float32)
    columns, rows = np.rint(lines[:2]).astype(int).clip(0, len(mask) - 1)
    drawn = drawn_points(lines, trace.starts, *SURELY_DRAWN)
    if drawn.any():
        drawn |= drawn_points(lines, trace.starts, *LIKELY_DRAWN)
    ruled_rows, ruled_columns = _ruled_lines(levels, mask)
    drawn |= ruled_rows[rows] & (np.abs(lines[3]) < LEVEL)
    drawn |= ruled_columns[columns] & (np.abs(lines[2]) < LEVEL)
    if not drawn.any():
        return None
    erased = vessel_image.copy()
    for x, y, width in (
        np.column_stack([columns, rows, np.ceil(trace.widths / 2)])[drawn].astype(int).tolist()
    ):
        cv2.circle(erased, (x, y), min(width, BESIDE), 255, cv2.FILLED)
    return erased


def _ruled_lines(levels: Bytes, mask: Bytes) -> list[Mask]:
    """The rows and the columns of a grid, and those beside them. Too little may be traced to fit a curve."""
    sampled = np.arange(len(mask)) % SAMPLED == 0
    in_field, darker = _count_darker(levels.view(np.uint16)[..., 0], mask, sampled, int(2 * DARKER * LEVELS))
    ruled = (darker > RULED * in_field) & (in_field >= FEWEST_SAMPLES)
    return [np.convolve(each, np.ones(3, bool), "same") for each in ruled]


@kernel
def _count_darker(levels: Grays, mask: Bytes, sampled: Mask, margin: int) -> Ints:
    """The sampled pixels with field to both sides, and those darker than the sides: by row, and by column."""
    counts, inner = np.zeros((2, 2, len(mask)), np.int32), len(mask) - 2 * BESIDE
    for top in range(inner):
        y, bottom, in_field, darker = top + BESIDE, top + 2 * BESIDE, np.int32(0), np.int32(0)
        for x in range(len(mask)):
            in_field = np.int32(in_field + (sampled[x] & (mask[top, x] & mask[bottom, x] > 0)))
            darker = np.int32(
                darker + (sampled[x] & _is_darker(levels[y, x], levels[top, x], levels[bottom, x], margin))
            )
        counts[0, 0, y], counts[1, 0, y] = in_field, darker
        for left in range(inner if sampled[y] else 0):
            x, right = left + BESIDE, left + 2 * BESIDE
            counts[0, 1, x] += mask[y, left] & mask[y, right] > 0
            counts[1, 1, x] += _is_darker(levels[y, x], levels[y, left], levels[y, right], margin)
    return counts


@subkernel
def _is_darker(own: int, first: int, second: int, margin: int) -> bool:
    """The detail is in the low byte of each."""
    return bool(np.int16((first & 255) + (second & 255) - 2 * (own & 255)) > np.int16(margin))
