"""The quadratic map from the moving template's pixels to the fixed one's, and its fit to the centerlines."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Doubles, Floats
from engine.kernels import subkernel
from engine.matching.maps import Nearest
from engine.matching.partners import Laid, find_partners
from engine.matching.proposals import squared
from engine.matching.samples import DIRECTIONS, SIZE, Samples, direction_of, place_of, strength_of

Warp = NDArray[np.complex128]
"""Coefficients of 1, z, z², z·z̄, z̄ and z̄², for z = (x + iy − MIDDLE) / RADIUS. The first two make a
similarity."""
RIGID, CURVED = 2, 6
RADIUS = SIZE / 2
MIDDLE = complex(RADIUS, RADIUS)

STIFFNESS = np.array([0.0, 0.0, 0.01, 0.01, 0.04, 0.08])
"""How much each coefficient is held to zero. A change of gaze on a curved retina mostly needs z² and z·z̄."""
DAMPING = 0.02
"""Keeps a step short where few samples have a say."""
EARLIER, SIGNS = np.array([0, 0, 1, 1, 0, 4]), np.array([0, -1, -1, 1, 1, 1], np.float32)
"""Each term's conjugate is that of an earlier term, times z̄ (-1) or z (1)."""
MOST_IN_FIT = 800
"""Samples: a sample every eight pixels of the richest template."""

FIT = np.dtype(
    [("slopes", "f4", (2 * CURVED + 1, MOST_IN_FIT)), ("system", "f8", (2 * CURVED, 2 * CURVED + 1))]
)
"""Room for one step of a fit. For each coefficient's real and imaginary part, and then for the distance
across, `slopes` has each sample's weighted value."""


@subkernel
def start_warp(warp: Warp, anchor: complex, target: complex, factor: complex) -> None:
    for i in range(CURVED):
        warp[i] = 0
    warp[0], warp[1] = target + factor * (MIDDLE - anchor), factor * RADIUS


@subkernel
def warped(warp: Any, place: Any) -> Any:
    """Takes one complex place in a kernel, or an array of them in Python."""
    z = (place - MIDDLE) * (1 / RADIUS)
    mirrored = z.conjugate()
    return (
        warp[0] + z * (warp[1] + warp[2] * z + warp[3] * mirrored) + mirrored * (warp[4] + warp[5] * mirrored)
    )


@subkernel
def unwarped(warp: Any, place: Any) -> Any:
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
def lay(samples: Samples, warp: Warp, laid: Laid) -> None:
    """Fill in each sample's place and direction under the warp."""
    terms, turn = (warp[0], warp[1], warp[2], warp[3], warp[4], warp[5]), turn_of(warp)
    for i in range(len(samples)):
        x, y = place_of(samples[i])
        moved = warped(terms, complex(x, y))
        laid.x[i], laid.y[i] = moved.real, moved.imag
        laid.way[i] = direction_of(samples[i]) + turn & DIRECTIONS - 1


@subkernel
def lay_back(samples: Samples, warp: Warp, laid: Laid) -> None:
    """The same under its inverse."""
    terms, turn = (warp[0], warp[1], warp[2], warp[3], warp[4], warp[5]), turn_of(warp)
    for i in range(len(samples)):
        x, y = place_of(samples[i])
        moved = unwarped(terms, complex(x, y))
        laid.x[i], laid.y[i] = moved.real, moved.imag
        laid.way[i] = direction_of(samples[i]) - turn & DIRECTIONS - 1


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
def _slopes(samples: Samples, laid: Laid, terms: int, slack: np.float32, fit: Any) -> None:
    """How each coefficient moves each sample across its partner's line. Term 0 moves it along the normal."""
    for i in range(len(samples)):
        near = max(np.float32(0), np.float32(1) - (laid.across[i] / slack) * (laid.across[i] / slack))
        weight = np.sqrt(strength_of(samples[i]) * strength_of(laid.partner[i])) * near
        fit.slopes[0, i], fit.slopes[1, i] = -laid.sine[i] * weight, laid.cosine[i] * weight
        fit.slopes[2 * CURVED, i] = laid.across[i] * weight
    for term in range(1, terms):
        earlier, sign = EARLIER[term], SIGNS[term]
        real, imaginary = fit.slopes[2 * earlier], fit.slopes[2 * earlier + 1]
        for i in range(len(samples)):
            x, y = place_of(samples[i])
            u, v = x / np.float32(RADIUS) - np.float32(1), sign * (y / np.float32(RADIUS) - np.float32(1))
            fit.slopes[2 * term, i] = real[i] * u - imaginary[i] * v
            fit.slopes[2 * term + 1, i] = real[i] * v + imaginary[i] * u


@subkernel
def _product(first: Floats, second: Floats, count: int) -> np.float32:
    total = np.float32(0)
    for i in range(count):
        total += first[i] * second[i]
    return total


@subkernel
def improve(
    nearest: Nearest, samples: Samples, warp: Warp, terms: int, slack: float, laid: Laid, fit: Any
) -> None:
    """One robust least-squares step that draws the samples onto the fixed lines.

    A sample more than `slack` pixels off has no say. `fit` is a record of FIT.
    """
    size, system = 2 * terms, fit.system
    lay(samples, warp, laid)
    find_partners(nearest, laid, len(samples))
    _slopes(samples, laid, terms, np.float32(slack), fit)
    for row in range(size):
        system[row, size] = _product(fit.slopes[row], fit.slopes[2 * CURVED], len(samples))
        for column in range(row + 1):
            system[row, column] = _product(fit.slopes[row], fit.slopes[column], len(samples))
    for row in range(size):
        coefficient = warp[row // 2].imag if row % 2 else warp[row // 2].real
        system[row, row] += DAMPING + STIFFNESS[row // 2]
        system[row, size] -= STIFFNESS[row // 2] * coefficient
        for column in range(row):
            system[column, row] = system[row, column]
    _solve(system, size)
    for term in range(terms):
        warp[term] += complex(system[2 * term, size], system[2 * term + 1, size])
