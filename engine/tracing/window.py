"""The moving window, and the fibers that cross its edge: Han et al., sections II-A and II-B."""

import math

import numpy as np

from engine.arrays import Bytes, Indices
from engine.kernels import subkernel
from engine.tracing.records import Records

EPSILON = 1.1
"""Eqs. 5 and 6: a window's side is twice the vessel's width, times this."""
SMALLEST_HALF, LARGEST_HALF = 3, 20
"""Pixels. A smaller window has too few pixels to give a heading, and a larger one clears any vessel."""
GAP = 3
"""Pixels by which a window grows to look past a break in the vessel."""
MEMBERSHIP = 0.4
"""Eq. 7's threshold for belonging to a cross section."""
DEPTH = 0.5 * math.sqrt(-2 * math.log(MEMBERSHIP))
"""Eq. 7 solved for the gray level: members lie within this share of the contrast from the darkest pixel."""
LEAST_CONTRAST = 10
"""Stopping rule 3."""
FAINTEST = 190
"""A cross section must have a pixel darker than this. Fainter ones mostly lead into noise."""
RIDGE = 45
"""A rise of this many gray levels within a cross section parts two vessels that run side by side."""


@subkernel
def half_side(width: float) -> int:
    """Eqs. 5 and 6."""
    return max(SMALLEST_HALF, min(LARGEST_HALF, int(width * EPSILON + 0.5)))


def _edge_offsets(half: int) -> list[tuple[int, int]]:
    """(right, down) from a window's center to each pixel of its edge, clockwise."""
    side = range(-half, half)
    return (
        [(i, -half) for i in side]
        + [(half, i) for i in side]
        + [(-i, half) for i in side]
        + [(-half, -i) for i in side]
    )


LAPS = 2 * 8 * (LARGEST_HALF + GAP)
"""Room for two laps of the largest window, so that no cross section is cut where a lap begins."""
OFFSETS = np.array(
    [np.resize(_edge_offsets(max(1, half)), (LAPS, 2)) for half in range(LARGEST_HALF + GAP + 1)], np.int8
)


@subkernel
def _read_edge(image: Bytes, column: int, row: int, half: int, edge: Indices) -> tuple[int, int]:
    """Fill `edge` with two laps of gray levels. Returns where the brightest is, and the darkest level."""
    brightest, darkest = 0, 255
    height, width = np.uint64(image.shape[0]), np.uint64(image.shape[1])
    for i in range(8 * half):
        x, y = np.uint64(column + OFFSETS[half, i, 0]), np.uint64(row + OFFSETS[half, i, 1])
        gray = int(np.int64(image[y, x])) if x < width and y < height else 255
        edge[i] = edge[i + 8 * half] = gray
        brightest, darkest = max(brightest, gray * LAPS + i), min(darkest, gray)
    return brightest % LAPS, darkest


@subkernel
def _section_end(edge: Indices, start: int, level: float) -> int:
    """The index after the cross section that begins at `start`."""
    valley, peak, end = edge[start], start, start
    while edge[end] < level:
        if edge[peak] - valley > RIDGE and edge[peak] - edge[end] > RIDGE:
            return peak
        if edge[end] <= valley:
            valley, peak = edge[end], end
        elif edge[end] > edge[peak]:
            peak = end
        end += 1
    return end


@subkernel
def cross_sections(image: Bytes, x: float, y: float, half: int, edge: Indices, sections: Records) -> int:
    """Fill `sections` with the fibers that cross the window around (x, y), and return how many they are."""
    column, row = int(x + 0.5), int(y + 0.5)
    brightest, darkest = _read_edge(image, column, row, half, edge)
    contrast = edge[brightest] - darkest
    if contrast < LEAST_CONTRAST:
        return 0
    level = darkest + DEPTH * contrast
    count, start = 0, brightest + 1
    while start < brightest + 8 * half:
        if edge[start] >= level:
            start += 1
            continue
        end = _section_end(edge, start, level)
        total, sum_x, sum_y, gray = 0.0, 0.0, 0.0, 255
        for i in range(start, end):
            right, down = OFFSETS[half, i, 0], OFFSETS[half, i, 1]
            weight = level - edge[i]
            total, sum_x, sum_y = total + weight, sum_x + weight * right, sum_y + weight * down
            gray = min(gray, edge[i])
        if gray < FAINTEST:
            section = sections[count]
            section.x, section.y = column + sum_x / total, row + sum_y / total
            distance = max(1e-3, math.sqrt((section.x - x) ** 2 + (section.y - y) ** 2))
            section.dx, section.dy = (section.x - x) / distance, (section.y - y) / distance
            section.width, section.gray = end - start, gray
            count += 1
        start = end
    return count
