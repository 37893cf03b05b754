"""Evidence against a match: clear vessels that disagree, where both pictures show vessels.

Agreement alone can come from anything that two pictures share: a grid, hairs on the lens, or the half of a
spliced picture. The vessels of one eye agree everywhere, also about the disc, where they are widest.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from engine.arrays import Doubles, Floats, Mask
from engine.kernels import kernel
from engine.matching.fitting import Fit, Maps
from engine.matching.maps import Nearest
from engine.matching.partners import LAID, Laid, find_partners
from engine.matching.samples import DIRECTIONS, VISIBLE_CELL, Samples, direction_of, place_of, strength_of
from engine.matching.scoring import shows
from engine.matching.template import CELLS
from engine.matching.warp import RADIUS, Warp, lay, lay_back, warped

NEAR = 3.0
"""Pixels across a vessel within which it counts as found. A warp is this good all over the field."""
FAINT, CLEAR = 0.55, 0.95
"""Strengths at which a sample counts for nothing, and in full."""
NEIGHBORHOOD = 35
"""Pixels. Within about this reach, only the picture that misses fewer vessels is believed: the other may
simply be the clearer there, or the marked one."""
TRUNK = 2.2
"""Disc radii within which the vessels are widest."""
USUAL_SHARE, USUAL_SAMPLES = 0.6, 4
"""Each share starts from this many samples that agree this far, so that a handful proves nothing."""
OTHER_ALIGNMENT = 2.5
"""What agrees under a second alignment that scores this is a mark, and contradicts nothing."""
ENOUGH_SAMPLES = 200
"""For the curvature. The first of a template's samples are spread over all of it."""

_MIDDLES = (np.arange(CELLS) + 0.5) * VISIBLE_CELL
_PLACES = _MIDDLES + 1j * _MIDDLES[:, None]


@dataclass(frozen=True)
class Shares:
    """Of the clear vessels in the region that both pictures show, the shares that agree."""

    overall: float
    """By the picture that does better in each neighborhood."""
    lesser: float
    """By the picture that does worse on the whole."""
    trunk: float | None
    """About the disc, by both pictures. None if neither has a disc there."""
    disc_gap: float | None
    """Radii between the two discs' centers."""


def agreeing_shares(maps: Maps, fit: Fit, others: Sequence[Fit]) -> Shares:
    """`others` are the other fits of the same two templates."""
    explaining = [each for each in others if each.agreement > OTHER_ALIGNMENT]
    counts = np.array([_count_side(maps, fit, explaining, backward) for backward in (False, True)])
    found, missed = counts[:, 0], counts[:, 1]
    missed_by_both = np.minimum(
        *(cv2.GaussianBlur(each, (0, 0), NEIGHBORHOOD / VISIBLE_CELL) for each in missed)
    )
    discs = _discs(maps, fit)
    about = [counts[..., np.abs(_PLACES - center) < TRUNK * radius].sum(axis=-1) for center, radius in discs]
    return Shares(
        overall=_share(found.sum() / 2, missed_by_both.sum()),
        lesser=min(_share(*side) for side in counts.sum(axis=(2, 3))),
        trunk=min(
            ((_share(*a) + _share(*b)) / 2 for a, b in about if min(a.sum(), b.sum()) > USUAL_SAMPLES),
            default=None,
        ),
        disc_gap=2 * abs(discs[0][0] - discs[1][0]) / (discs[0][1] + discs[1][1])
        if len(discs) == 2
        else None,
    )


def curvature(maps: Maps, fit: Fit) -> float:
    """By how many pixels, across the vessels that agree, the warp departs from any map of a flat picture."""
    moving = fit.moving.template
    agrees = np.zeros(len(moving.samples), bool)
    _count(maps.nearest, maps.template.visible, moving.samples, fit.warp, False, agrees)
    chosen = moving.samples[agrees][:ENOUGH_SAMPLES]
    x, y = place_of(chosen)
    across = 1j * np.exp(1j * np.pi / DIRECTIONS * direction_of(chosen))
    moved = (warped(fit.warp, x + 1j * y) * (across * fit.warp[1] / abs(fit.warp[1])).conj()).real
    flat = np.column_stack([part * factor for part in (across.real, across.imag) for factor in (x, y, 1)])
    return float(np.linalg.norm(flat @ np.linalg.lstsq(flat, moved)[0] - moved)) / math.sqrt(len(chosen) + 1)


def _share(found: float, missed: float) -> float:
    return float((found + USUAL_SHARE * USUAL_SAMPLES) / (found + missed + USUAL_SAMPLES))


def _discs(maps: Maps, fit: Fit) -> list[tuple[complex, float]]:
    """The centers and radii of those there are, in the fixed template."""
    discs = [(disc.center, disc.radius)] if (disc := maps.template.disc) else []
    if disc := fit.moving.template.disc:
        discs.append((warped(fit.warp, disc.center), disc.radius * abs(fit.warp[1]) / RADIUS))
    return discs


def _count_side(maps: Maps, fit: Fit, explaining: Sequence[Fit], backward: bool) -> Floats:
    """The moving template's vessels looked up in the fixed one, or the other way round."""

    def count(each: Fit, excused: Mask) -> Floats:
        own, other = (maps, each.moving) if backward else (each.moving, maps)
        return _count(
            other.nearest, other.template.visible, own.template.samples, each.warp, backward, excused
        )

    excused = np.zeros(len((maps if backward else fit.moving).template.samples), bool)
    for each in explaining:
        count(each, excused)
    return count(fit, excused)


@kernel
def _count(
    nearest: Nearest, visible: Mask, samples: Samples, warp: Warp, backward: bool, excused: Mask
) -> Floats:
    """The clear samples found, and missed, in each cell of the fixed template. Found ones get `excused`."""
    counts, room = np.zeros((2, CELLS, CELLS), np.float32), np.empty(1, LAID)
    if backward:
        lay_back(samples, warp, room[0])
    else:
        lay(samples, warp, room[0])
    find_partners(nearest, room[0], len(samples))
    for i in range(len(samples)):
        clarity, x, y = (
            min(1.0, (strength_of(samples[i]) - FAINT) / (CLEAR - FAINT)),
            room[0].x[i],
            room[0].y[i],
        )
        if (clarity > 0) & shows(visible, x, y):
            missed, (x, y) = abs(room[0].across[i]) > NEAR, place_of(samples[i]) if backward else (x, y)
            cell = np.uint32(missed), np.uint32(y / VISIBLE_CELL), np.uint32(x / VISIBLE_CELL)
            counts[cell] += clarity**2 * (not (missed & excused[i]))
            excused[i] |= not missed
    return counts


def on_vessels(nearest: Nearest, places: Doubles, angles: Doubles) -> Mask:
    """Whether there is a vessel at each (x, y) that runs at its angle."""
    room, count = np.zeros(1, LAID), len(places)
    room["x"][0, :count], room["y"][0, :count] = places.T
    room["way"][0, :count] = np.rint(angles * DIRECTIONS / math.pi) % DIRECTIONS
    _find_partners(nearest, room, count)
    return np.asarray(np.abs(room["across"][0, :count]) <= NEAR)


@kernel
def _find_partners(nearest: Nearest, room: Laid, count: int) -> None:
    find_partners(nearest, room[0], count)
