"""How far two sets of centerlines coincide beyond chance, within the region that both photographs show."""

import math

import numpy as np

from engine.arrays import Mask
from engine.kernels import subkernel
from engine.matching.maps import Nearest
from engine.matching.partners import SAME_WAY, Laid, find_partners, is_inside, turned
from engine.matching.proposals import squared
from engine.matching.samples import COSINES, SINES, VISIBLE_CELL, Samples, place_of, strength_of
from engine.matching.warp import MIDDLE, RADIUS, Warp, lay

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
ONE_WAY = 0.65
"""Agreement counts for less as its vessels run more nearly one way than this, since one smooth vessel can be
bent to fit a stranger's. Genuine pairs were seen to reach this."""
USUAL_BENDS = np.array([np.inf, np.inf, 8.0, 12.0, 4.0, 2.0])
BEND_COST = 0.08
"""A real change of gaze bends the warp's terms by about these pixels. Each such step costs this share of
the score."""


@subkernel
def shows(visible: Mask, x: float, y: float) -> bool:
    inside = is_inside(np.float32(x), np.float32(y))
    row, column = np.uint32(y * inside) // VISIBLE_CELL, np.uint32(x * inside) // VISIBLE_CELL
    return bool(inside & visible[np.uint32(row), np.uint32(column)])


@subkernel
def _agreement(
    nearest: Nearest, laid: Laid, count: int, tolerance: np.float32
) -> tuple[np.float32, np.float32]:
    """The sum of how surely, from 0 to 1, the fixed template has a vessel at each place that runs its way.

    And how far those vessels all run one way: 1 if they do, and 0 if they run all ways alike.
    """
    find_partners(nearest, laid, count)
    zero, one = np.float32(0), np.float32(1)
    total = level = slanted = zero
    for i in range(count):
        other, (x, y) = laid.partner[i], place_of(laid.partner[i])
        off, slant = (
            laid.across[i] / tolerance,
            np.float32(turned(other, laid.way[i])) / np.float32(SAME_WAY + 1),
        )
        near = (x - laid.x[i]) * (x - laid.x[i]) + (y - laid.y[i]) * (y - laid.y[i]) < np.float32(ALONG**2)
        fit = max(zero, one - off * off) * (one - slant * slant) * np.float32(near)
        sure, cosine, sine = fit * np.sqrt(laid.weight[i] * strength_of(other)), laid.cosine[i], laid.sine[i]
        total += sure
        level += sure * (cosine * cosine - sine * sine)
        slanted += sure * (cosine + cosine) * sine
    return total, np.sqrt(level * level + slanted * slanted) / max(total, one)


@subkernel
def tally(
    nearest: Nearest, visible: Mask, samples: Samples, warp: Warp, tolerance: float, laid: Laid
) -> tuple[float, float, float, float]:
    """Of the samples that the fixed template shows: their agreement, that of chance, their strength, and how
    far those that agree run one way."""
    lay(samples, warp, laid)
    length = np.float32(0)
    for i in range(len(samples)):
        laid.weight[i] = strength_of(samples[i]) * np.float32(shows(visible, laid.x[i], laid.y[i]))
        length += laid.weight[i]
    found, one_way = _agreement(nearest, laid, len(samples), np.float32(tolerance))
    for i in range(len(samples)):
        side = np.float32(ASIDE if i & 1 else -ASIDE)
        laid.x[i] -= SINES[laid.way[i]] * side
        laid.y[i] += COSINES[laid.way[i]] * side
    chance, _ = _agreement(nearest, laid, len(samples), np.float32(tolerance))
    # A shrunken template has more samples on each stretch of vessel, and they are no more evidence.
    crowding = min(1.0, math.sqrt(squared(warp[1])) / RADIUS)
    return float(found * crowding), float(chance * crowding), float(length * crowding), float(one_way)


@subkernel
def _shown_length(fixed: Samples, visible: Mask, warp: Warp) -> float:
    """The strength of the fixed samples that the moving template shows."""
    inverse, length = warp[1].conjugate() * (RADIUS / squared(warp[1])), 0.0
    for sample in fixed:
        x, y = place_of(sample)
        moved = MIDDLE + (complex(x, y) - warp[0]) * inverse
        length += strength_of(sample) * shows(visible, moved.real, moved.imag)
    return length * min(1.0, math.sqrt(squared(inverse)))


@subkernel
def promise(nearest: Nearest, visible: Mask, samples: Samples, warp: Warp, laid: Laid) -> float:
    """How well a rough alignment does on a few samples."""
    found, chance, length, _ = tally(nearest, visible, samples, warp, LOOSE, laid)
    return (found - chance) / math.sqrt(chance + 0.05 * length + 3)


@subkernel
def final_score(
    nearest: Nearest,
    fixed: Samples,
    fixed_visible: Mask,
    moving: Samples,
    moving_visible: Mask,
    warp: Warp,
    laid: Laid,
) -> float:
    """(agreement − chance) / √(shared length), less what the alignment had to bend."""
    found, chance, length, one_way = tally(nearest, fixed_visible, moving, warp, TIGHT, laid)
    shared = math.sqrt(length * _shown_length(fixed, moving_visible, warp))
    evidence = (found - CHANCE_WEIGHT * chance) * math.sqrt(max(0.0, min(1.0, (1 - one_way) / (1 - ONE_WAY))))
    bend = 0.0
    for term in range(len(warp)):
        bend += squared(warp[term]) / USUAL_BENDS[term] ** 2
    return evidence / math.sqrt(shared + LEAST_SHARED) * math.exp(-BEND_COST * math.sqrt(bend))
