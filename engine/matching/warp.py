"""The quadratic map from the moving template's pixels to the fixed one's, and its fit to the centerlines."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Doubles
from engine.kernels import subkernel
from engine.matching.maps import NONE, Nearest, nearest_sample
from engine.matching.proposals import squared
from engine.matching.samples import (
    COSINES,
    DIRECTIONS,
    SINES,
    SIZE,
    Samples,
    direction_of,
    place_of,
    strength_of,
)

Warp = NDArray[np.complex128]
"""Coefficients of 1, z, z², z·z̄, z̄ and z̄², for z = (x + iy − MIDDLE) / RADIUS. The first two make a
similarity."""
RIGID, CURVED = 2, 6
RADIUS = SIZE / 2
MIDDLE = complex(RADIUS, RADIUS)

STIFFNESS = np.array([0.0, 0.0, 0.01, 0.01, 0.04, 0.08])
"""How much each coefficient is held to zero. A change of gaze on a curved retina mostly needs z² and z·z̄."""
DAMPING = 0.02
SAME_WAY = 7
"""Steps of direction (20°) within which two samples may be of one vessel."""


@subkernel
def start_warp(warp: Warp, anchor: complex, target: complex, factor: complex) -> None:
    for i in range(CURVED):
        warp[i] = 0
    warp[0], warp[1] = target + factor * (MIDDLE - anchor), factor * RADIUS


@subkernel
def warped(warp: Warp, place: Any) -> Any:
    """Takes one complex place in a kernel, or an array of them in Python."""
    z = (place - MIDDLE) * (1 / RADIUS)
    mirrored = z.conjugate()
    return (
        warp[0] + z * (warp[1] + warp[2] * z + warp[3] * mirrored) + mirrored * (warp[4] + warp[5] * mirrored)
    )


@subkernel
def unwarped(warp: Warp, place: Any) -> Any:
    """The inverse of `warped`. Bends are slight, so a few corrections by the similarity find it."""
    back = RADIUS * warp[1].conjugate() * (1 / squared(warp[1]))
    found = MIDDLE + (place - warp[0]) * back
    for _ in range(3):
        found = found + (place - warped(warp, found)) * back
    return found


@subkernel
def turn_of(warp: Warp) -> int:
    """In steps of direction."""
    return round(math.atan2(warp[1].imag, warp[1].real) * DIRECTIONS / math.pi)


@subkernel
def partner(nearest: Nearest, moved: complex, direction: int) -> tuple[int, float]:
    """The fixed sample at a place if it runs the same way, or NONE; and how far across it lies."""
    other = nearest_sample(nearest, moved.real, moved.imag)
    way = direction_of(other)
    if other == NONE or (way - direction + SAME_WAY) & (DIRECTIONS - 1) > 2 * SAME_WAY:
        return NONE, 0.0
    x, y = place_of(other)
    return other, (y - moved.imag) * COSINES[way] - (x - moved.real) * SINES[way]


@subkernel
def _solve(system: Doubles, size: int) -> None:
    """Gauss-Jordan on a positive definite system whose right side, and then solution, is column `size`."""
    for pivot in range(size):
        for row in range(size):
            if row != pivot:
                share = system[row, pivot] / system[pivot, pivot]
                for column in range(pivot, size + 1):
                    system[row, column] -= share * system[pivot, column]
    for row in range(size):
        system[row, size] /= system[row, row]


@subkernel
def improve(
    nearest: Nearest, samples: Samples, warp: Warp, terms: int, slack: float, system: Doubles
) -> None:
    """One robust least-squares step that draws the samples onto the fixed lines.

    A sample more than `slack` pixels off has no say. The last row of `system` is scratch.
    """
    size, last, turn = 2 * terms, len(system) - 1, turn_of(warp)
    for row in range(size):
        for column in range(size + 1):
            system[row, column] = 0.0
    for sample in samples:
        x, y = place_of(sample)
        other, across = partner(nearest, warped(warp, complex(x, y)), direction_of(sample) + turn)
        if other == NONE or abs(across) >= slack:
            continue
        weight = strength_of(sample) * strength_of(other) * (1 - (across / slack) ** 2) ** 2
        normal = complex(-SINES[direction_of(other)], COSINES[direction_of(other)])
        z = (complex(x, y) - MIDDLE) * (1 / RADIUS)
        mirrored = z.conjugate()
        conjugates = (1 + 0j, mirrored, mirrored * mirrored, z * mirrored, z, z * z)
        for term in range(terms):
            slope = normal * conjugates[term]
            system[last, 2 * term], system[last, 2 * term + 1] = slope.real, slope.imag
        for row in range(size):
            scaled = weight * system[last, row]
            for column in range(row + 1):
                system[row, column] += scaled * system[last, column]
            system[row, size] += scaled * across
    for row in range(size):
        coefficient = warp[row // 2].imag if row % 2 else warp[row // 2].real
        system[row, row] += DAMPING + STIFFNESS[row // 2]
        system[row, size] -= STIFFNESS[row // 2] * coefficient
        for column in range(row):
            system[column, row] = system[row, column]
    _solve(system, size)
    for term in range(terms):
        warp[term] += complex(system[2 * term, size], system[2 * term + 1, size])
