"""Small round patches of a template's vessels. They look alike in any pose and field, and need no disc."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Indices
from engine.kernels import kernel
from engine.matching.samples import SIZE
from engine.matching.template import Template

Places = NDArray[np.complex64]

RINGS = ((12, 6), (24, 12), (36, 16), (49, 20))
"""The radius in pixels, and the count, of the spots at which a patch is read. Patches of 84 pixels missed
twice as many eyes, since they reach beyond what two views share."""
SPOTS = np.concatenate(
    [[0], *(radius * np.exp(2j * np.pi * np.arange(count) / count) for radius, count in RINGS)]
).astype(np.complex64)
"""From the patch's middle, with the vessel there running along the real axis."""
CHANNELS = 5
"""How much vessel there is, and the cosine and sine of twice and of four times its direction."""
READINGS = len(SPOTS) * CHANNELS
TURNS, MIRRORS = np.array([1, -1, 1, -1], np.float32), np.array([False, False, True, True])
"""A patch's four views: its vessel has no forward end, and the picture may be mirrored."""
CELL, BLUR = 3, 6.0
"""Pixels. The blur forgives a patch that lies a few pixels along the vessel."""
SPACING, MOST_PATCHES = 6.0, 500
"""Pixels between a probe's patches, so that one of them lies near each enrolled one."""
LEAST_STRENGTH, FARTHEST = 0.65, 240
"""A patch lies on a vessel this clear, within this many pixels of the field's middle."""
REACH = 10.0
"""Pixels of its vessel, each way, that give a patch its direction."""
FAINT = 0.002
"""Added to the amount of vessel, where it divides."""


@dataclass(frozen=True, eq=False)
class Patches:
    places: Places
    ways: Places
    """The vessel's direction at each, of size 1. Its opposite would do as well."""
    vessel_map: Floats
    """(row, column, channel), in cells."""

    @classmethod
    def of(cls, template: Template) -> "Patches":
        """The clearest come first."""
        x, y = template.points.T.copy()
        strengths, doubled = template.strengths, np.exp(2j * template.directions)
        usable = (strengths >= LEAST_STRENGTH) & (np.hypot(x - SIZE / 2, y - SIZE / 2) < FARTHEST)
        chosen = spread_out(x, y, np.flatnonzero(usable), SPACING, MOST_PATCHES)
        channels = np.array([doubled**0, doubled, doubled**2]) * strengths**2
        ways = np.sqrt(_mean_ways(x, y, doubled.real.copy(), doubled.imag.copy(), strengths**2, chosen))
        blurred = cv2.GaussianBlur(
            _drawn(x, y, channels), (0, 0), BLUR / CELL, borderType=cv2.BORDER_CONSTANT
        )
        return cls((x + 1j * y)[chosen], ways, np.asarray(blurred, np.float32))

    def read(self, places: Places, frames: Places) -> Floats:
        """A row for each patch. `frames` turn and scale the spots."""
        return _read(self.vessel_map, places, frames).reshape(len(places), READINGS)


def in_each_view(readings: Floats) -> list[Floats]:
    """A view reads the same spots in another order. A mirror also changes the sign of the sines."""
    values, views = readings.reshape(len(readings), len(SPOTS), CHANNELS), []
    for turn, mirrored in zip(TURNS, MIRRORS, strict=True):
        spots, sine = (turn * SPOTS.conj(), -1) if mirrored else (turn * SPOTS, 1)
        order = np.abs(spots[:, None] - SPOTS).argmin(axis=1)
        views.append((values[:, order] * np.array([1, 1, sine, 1, sine], np.float32)).reshape(readings.shape))
    return views


@kernel
def spread_out(x: Floats, y: Floats, order: Indices, spacing: float, most: int) -> Indices:
    """Those in `order` that lie at least `spacing` from all that were taken before."""
    taken, taken_x, taken_y = np.empty(most, np.int64), np.empty(most, np.float32), np.empty(most, np.float32)
    count, least = 0, np.float32(spacing * spacing)
    for i in order:
        crowded = False
        for j in range(count):
            right, down = taken_x[j] - x[i], taken_y[j] - y[i]
            crowded |= right * right + down * down < least
        if not crowded and count < most:
            taken[count], taken_x[count], taken_y[count] = i, x[i], y[i]
            count += 1
    return taken[:count]


@kernel
def _mean_ways(
    x: Floats, y: Floats, cosines: Floats, sines: Floats, weights: Floats, chosen: Indices
) -> Places:
    """Of the doubled directions nearby, leaving out vessels that cross."""
    means = np.empty(len(chosen), np.complex64)
    for at in range(len(chosen)):
        i, along, across = chosen[at], np.float32(0), np.float32(0)
        for j in range(len(x)):
            right, down = x[j] - x[i], y[j] - y[i]
            near = max(np.float32(0), np.float32(REACH**2) - right * right - down * down)
            weight = (
                near
                * weights[j]
                * np.float32(cosines[j] * cosines[i] + sines[j] * sines[i] > np.float32(0.4))
            )
            along, across = along + weight * cosines[j], across + weight * sines[j]
        size = math.sqrt(along * along + across * across)
        means[at] = complex(along / size, across / size)
    return means


@kernel
def _drawn(x: Floats, y: Floats, channels: Places) -> Floats:
    cells = np.zeros((SIZE // CELL + 1, SIZE // CELL + 1, CHANNELS), np.float32)
    for i in range(len(x)):
        cell = cells[int(y[i] / CELL), int(x[i] / CELL)]
        cell[0] += channels[0, i].real
        for power in range(1, 3):
            cell[2 * power - 1] += channels[power, i].real
            cell[2 * power] += channels[power, i].imag
    return cells


@kernel
def _read(cells: Floats, places: Places, frames: Places) -> Floats:
    """Directions are taken from the patch's own. Square roots keep a bundle from outweighing the rest."""
    values = np.zeros((len(places), len(SPOTS), CHANNELS), np.float32)
    for i in range(len(places)):
        twice = frames[i].conjugate() / frames[i]
        four_times = twice * twice
        for spot in range(len(SPOTS)):
            place = places[i] + frames[i] * SPOTS[spot]
            if 0 <= place.real < SIZE and 0 <= place.imag < SIZE:
                cell, value = (
                    cells[np.uint32(place.imag / CELL), np.uint32(place.real / CELL)],
                    values[i, spot],
                )
                gain = np.float32(1) / np.sqrt(cell[0] + np.float32(FAINT))
                first, second = complex(cell[1], cell[2]) * twice, complex(cell[3], cell[4]) * four_times
                value[0], value[1], value[2] = cell[0] * gain, first.real * gain, first.imag * gain
                value[3], value[4] = second.real * gain, second.imag * gain
    return values
