"""How far two sets of centerlines coincide beyond chance, within the region that both photographs show."""

import math

import numpy as np

from engine.arrays import Mask
from engine.kernels import subkernel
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
from engine.matching.warp import MIDDLE, RADIUS, SAME_WAY, Warp, partner, turn_of, warped

TIGHT, LOOSE = 1.2, 2.5
"""Pixels across the vessel at which agreement has fallen to nothing: for the score, and for rough
alignments."""
ALONG = 4.0
"""Pixels between samples."""
ASIDE = 7.0
"""Chance is the agreement that a sample would find this many pixels to the side."""
CHANCE_WEIGHT = 3
"""The search and the fit pick the luckiest alignment, which finds about this many times the plain chance."""
LEAST_SHARED = 60
"""Added to the shared length, in samples, so that a small overlap cannot score high."""
USUAL_BENDS = np.array([np.inf, np.inf, 8.0, 12.0, 4.0, 2.0])
BEND_COST = 0.08
"""A real change of gaze bends the warp's terms by about these pixels. Each such step costs this share of
the score."""


@subkernel
def shows(visible: Mask, place: complex) -> bool:
    inside = 0 <= place.real < SIZE and 0 <= place.imag < SIZE
    return inside and bool(visible[int(place.imag / VISIBLE_CELL), int(place.real / VISIBLE_CELL)])


@subkernel
def agreement(nearest: Nearest, moved: complex, direction: int, strength: float, tolerance: float) -> float:
    """From 0 to 1: how surely the fixed template has a vessel at this place that runs this way."""
    other, across = partner(nearest, moved, direction)
    if other == NONE or abs(across) >= tolerance:
        return 0.0
    x, y = place_of(other)
    turned = (direction_of(other) - direction + DIRECTIONS // 2) % DIRECTIONS - DIRECTIONS // 2
    fit = (1 - (across / tolerance) ** 2) * (1 - (turned / (SAME_WAY + 1)) ** 2)
    return float((squared(complex(x, y) - moved) < ALONG**2) * fit * math.sqrt(strength * strength_of(other)))


@subkernel
def tally(
    nearest: Nearest, visible: Mask, samples: Samples, warp: Warp, tolerance: float
) -> tuple[float, float, float]:
    """Of the samples that the fixed template shows: their agreement, that of chance, and their strength."""
    found, chance, length, turn, side = 0.0, 0.0, 0.0, turn_of(warp), ASIDE
    for sample in samples:
        x, y = place_of(sample)
        moved, strength = warped(warp, complex(x, y)), strength_of(sample)
        if shows(visible, moved):
            way, side = (direction_of(sample) + turn) & (DIRECTIONS - 1), -side
            beside = moved + complex(-SINES[way] * side, COSINES[way] * side)
            found += agreement(nearest, moved, way, strength, tolerance)
            chance += agreement(nearest, beside, way, strength, tolerance)
            length += strength
    # A shrunken template has more samples on each stretch of vessel, and they are no more evidence.
    crowding = min(1.0, math.sqrt(squared(warp[1])) / RADIUS)
    return found * crowding, chance * crowding, length * crowding


@subkernel
def _shown_length(fixed: Samples, visible: Mask, warp: Warp) -> float:
    """The strength of the fixed samples that the moving template shows."""
    inverse, length = warp[1].conjugate() * (RADIUS / squared(warp[1])), 0.0
    for sample in fixed:
        x, y = place_of(sample)
        length += strength_of(sample) * shows(visible, MIDDLE + (complex(x, y) - warp[0]) * inverse)
    return length * min(1.0, math.sqrt(squared(inverse)))


@subkernel
def promise(nearest: Nearest, visible: Mask, samples: Samples, warp: Warp) -> float:
    """How well a rough alignment does on a few samples."""
    found, chance, length = tally(nearest, visible, samples, warp, LOOSE)
    return (found - chance) / math.sqrt(chance + 0.05 * length + 3)


@subkernel
def final_score(
    nearest: Nearest,
    fixed: Samples,
    fixed_visible: Mask,
    moving: Samples,
    moving_visible: Mask,
    warp: Warp,
) -> float:
    """(agreement − chance) / √(shared length), less what the alignment had to bend."""
    found, chance, length = tally(nearest, fixed_visible, moving, warp, TIGHT)
    shared = math.sqrt(length * _shown_length(fixed, moving_visible, warp))
    evidence = found - CHANCE_WEIGHT * chance
    bend = 0.0
    for term in range(len(warp)):
        bend += squared(warp[term]) / USUAL_BENDS[term] ** 2
    return evidence / math.sqrt(shared + LEAST_SHARED) * math.exp(-BEND_COST * math.sqrt(bend))
