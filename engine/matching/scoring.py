"""How far two sets of centerlines coincide beyond chance, within the region that both photographs show."""

import math

import numpy as np

from engine.arrays import Mask
from engine.kernels import kernel, subkernel
from engine.matching.maps import NONE, Nearest
from engine.matching.proposals import squared
from engine.matching.samples import (
    COSINES,
    DIRECTIONS,
    SINES,
    SIZE,
    VISIBLE_CELL,
    Samples,
    direction_of,
    place_of,
    strength_of,
)
from engine.matching.warp import MIDDLE, RADIUS, Warp, partner, turn_of, warped

TOLERANCE = 2.0
"""Pixels across the vessel at which agreement has fallen to nothing."""
ASIDE = 7.0
"""Chance is the agreement that a sample would find this many pixels to the side."""


@subkernel
def shows(visible: Mask, place: complex) -> bool:
    inside = 0 <= place.real < SIZE and 0 <= place.imag < SIZE
    return inside and bool(visible[int(place.imag / VISIBLE_CELL), int(place.real / VISIBLE_CELL)])


@subkernel
def agreement(nearest: Nearest, moved: complex, direction: int, tolerance: float) -> float:
    """From 0 to 1: how surely the probe has a vessel at this place that runs this way."""
    other, across = partner(nearest, moved, direction)
    if other == NONE:
        return 0.0
    x, y = place_of(other)
    near = squared(complex(x, y) - moved) < 4**2
    return float(near * strength_of(other) * max(0.0, 1 - (across / tolerance) ** 2))


@subkernel
def tally(
    nearest: Nearest, visible: Mask, samples: Samples, warp: Warp, tolerance: float
) -> tuple[float, float, float]:
    """Over the samples that the probe shows: their agreement, that expected by chance, and their strength."""
    found, chance, strength, turn, side = 0.0, 0.0, 0.0, turn_of(warp), ASIDE
    for sample in samples:
        x, y = place_of(sample)
        moved = warped(warp, complex(x, y))
        if shows(visible, moved):
            way, side = (direction_of(sample) + turn) & (DIRECTIONS - 1), -side
            beside = moved + complex(-SINES[way] * side, COSINES[way] * side)
            found += strength_of(sample) * agreement(nearest, moved, way, tolerance)
            chance += strength_of(sample) * agreement(nearest, beside, way, tolerance)
            strength += strength_of(sample) ** 2
    return found, chance, strength


@subkernel
def shown_strength(probe: Samples, visible: Mask, warp: Warp) -> float:
    """The strength of the probe's samples that the reference shows."""
    inverse, strength = warp[1].conjugate() * (RADIUS / squared(warp[1])), 0.0
    for sample in probe:
        x, y = place_of(sample)
        strength += strength_of(sample) ** 2 * shows(visible, MIDDLE + (complex(x, y) - warp[0]) * inverse)
    return strength


@subkernel
def promise(nearest: Nearest, visible: Mask, samples: Samples, warp: Warp) -> float:
    """How well a rough alignment does on a few samples."""
    found, chance, strength = tally(nearest, visible, samples, warp, 2.5)
    return (found - chance) / math.sqrt(chance + 0.05 * strength + 3)


@subkernel
def final_score(
    nearest: Nearest,
    probe: Samples,
    probe_visible: Mask,
    reference: Samples,
    reference_visible: Mask,
    warp: Warp,
) -> float:
    found, chance, strength = tally(nearest, probe_visible, reference, warp, 1.0)
    shared = math.sqrt(strength * shown_strength(probe, reference_visible, warp))
    return max(0.0, (found - 2 * chance) / math.sqrt(shared + 20))


@kernel
def agreeing_samples(nearest: Nearest, samples: Samples, warp: Warp) -> Mask:
    agrees, turn = np.empty(len(samples), np.bool_), turn_of(warp)
    for i in range(len(samples)):
        x, y = place_of(samples[i])
        agrees[i] = (
            agreement(nearest, warped(warp, complex(x, y)), direction_of(samples[i]) + turn, TOLERANCE) > 0
        )
    return agrees
