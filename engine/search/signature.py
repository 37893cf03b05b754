"""An eye as one vector that depends on no order of branches: soft histograms taken about the disc."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats
from engine.kernels import kernel, subkernel
from engine.matching.poses import SURE_OF_WAY
from engine.matching.template import Template

PARTS = {"crossings": (8, 40, 6), "branches": (5, 32, 1), "triangles": (12, 12, 1)}
"""The bins of each histogram."""
INNERMOST, OUTERMOST = 0.5, 5.5
"""The first and last ring, in disc radii."""
RING_OFFSET = 1.0
"""Rings are evenly spaced in log(radius + this)."""
PAIRED_BRANCHES = 24
"""About the paper's twenty. Lower ranks are seldom found again."""
FEWEST_SAMPLES, SMALLEST_DISC = 20, 2.0
"""With fewer centerline samples, or a radius of fewer pixels, there is no pattern."""
LEVEL = 30
"""Degrees from level within which the way to the nose is taken for a tilt of the head."""

_FIRST, _SECOND = np.triu_indices(PAIRED_BRANCHES, 1)


@dataclass(frozen=True)
class Anchor:
    """A way of seeing a template: the disc may lie a little elsewhere, and the camera be turned or zoomed."""

    x: float = 0
    y: float = 0
    """From the disc's center, in its radii."""
    degrees: float = 0
    scale: float = 1
    flipped: bool = False
    """Top for bottom, before the rest."""


@dataclass(frozen=True, eq=False)
class Pattern:
    """A template's vessels as complex numbers: in disc radii, from the disc's center."""

    points: np.typing.NDArray[np.complex64]
    directions: Floats
    weights: Floats
    branches: np.typing.NDArray[np.complex64]

    @classmethod
    def of(cls, template: Template) -> "Pattern | None":
        """None without a usable disc. A picture that lies on its side is turned level."""
        disc = template.disc
        if disc is None or disc.radius < SMALLEST_DISC or len(template.samples) < FEWEST_SAMPLES:
            return None
        center = np.array([disc.x, disc.y], np.float32)
        points, branches = (
            np.ascontiguousarray((places - center) / disc.radius, np.float32).view(np.complex64).ravel()
            for places in (template.points, template.branches)
        )
        pattern, nasal = (
            cls(points, template.directions, template.strengths**2, branches),
            template.landmarks.nasal,
        )
        slope = np.angle(nasal**2, deg=True) / 2
        return (
            pattern.seen_from(Anchor(degrees=-slope))
            if abs(nasal) >= SURE_OF_WAY and abs(slope) > LEVEL
            else pattern
        )

    def seen_from(self, anchor: Anchor) -> "Pattern":
        if anchor.flipped:
            return self.mirrored().seen_from(replace(anchor, flipped=False))
        turn = np.radians(anchor.degrees)
        shift, factor = complex(anchor.x, anchor.y), complex(anchor.scale * np.exp(1j * turn))
        directions = self.directions + np.float32(turn)
        return Pattern(
            (self.points - shift) * factor, directions, self.weights, (self.branches - shift) * factor
        )

    def mirrored(self) -> "Pattern":
        """Top for bottom."""
        return Pattern(self.points.conj(), -self.directions, self.weights, self.branches.conj())


def signatures(patterns: Sequence[Pattern]) -> Floats:
    """One row for each pattern. Square roots keep a bundle of vessels from outweighing the rest."""
    rows = [np.concatenate([_crossings(each), _branches(each), _triangles(each)]) for each in patterns]
    return np.asarray(np.sqrt(rows), np.float32)


def _crossings(pattern: Pattern) -> Floats:
    """Han et al.'s ring counts, about the disc: where vessels cross each ring, and at what slant."""
    distance, angle = np.abs(pattern.points), np.angle(pattern.points)
    slant = (pattern.directions - angle) / np.pi
    weights = pattern.weights / (distance + RING_OFFSET)
    return _histogram("crossings", _ring(distance), angle / (2 * np.pi), slant, weights)


def _branches(pattern: Pattern) -> Floats:
    """Where the branches lie. A higher rank weighs more."""
    distance, angle = np.abs(pattern.branches), np.angle(pattern.branches)
    weights = 1 / (1 + np.arange(len(distance), dtype=np.float32) / PAIRED_BRANCHES)
    return _histogram("branches", _ring(distance), angle / (2 * np.pi), angle, weights)


def _triangles(pattern: Pattern) -> Floats:
    """Han et al.'s distance and inner product, for each triangle of the disc and two high-ranked branches."""
    pairs = len(pattern.branches) > _SECOND
    first, second = pattern.branches[_FIRST[pairs]], pattern.branches[_SECOND[pairs]]
    distance = np.sqrt(np.abs(first - second) / (2 * OUTERMOST))
    product = (first * second.conj()).real / (2 * OUTERMOST) ** 2
    root = np.sign(product) * np.sqrt(np.sqrt(np.abs(product)))
    return _histogram("triangles", distance, root / 2, root, np.full_like(root, 1 / PAIRED_BRANCHES))


def _ring(distance: Floats) -> Floats:
    first, last = INNERMOST + RING_OFFSET, OUTERMOST + RING_OFFSET
    return np.asarray(np.log((distance + RING_OFFSET) / first) / np.float32(np.log(last / first)))


def _histogram(part: str, across: Floats, around: Floats, slant: Floats, weights: ArrayLike) -> Floats:
    bins = np.zeros(PARTS[part], np.float32)
    _spread(across, around, slant, np.asarray(weights, np.float32), bins)
    return bins.ravel()


@kernel
def _spread(across: Floats, around: Floats, slant: Floats, weights: Floats, bins: Floats) -> None:
    """Share each weight among its eight nearest bins. Axes run from 0 to 1, and the last two wrap."""
    rings, sectors, slants = bins.shape
    for i in range(len(weights)):
        ring, outward = _bin(across[i] * (rings - 1))
        sector, onward = _bin((around[i] - np.floor(around[i])) * sectors)
        tilt, steeper = _bin((slant[i] - np.floor(slant[i])) * slants)
        for a in range(max(0, -ring), min(2, rings - ring)):
            for b in range(2):
                share = weights[i] * (outward if a else 1 - outward) * (onward if b else 1 - onward)
                row, column = ring + a, _wrapped(sector + b, sectors)
                bins[row, column, _wrapped(tilt, slants)] += share * (1 - steeper)
                bins[row, column, _wrapped(tilt + 1, slants)] += share * steeper


@subkernel
def _bin(place: float) -> tuple[int, float]:
    below = np.floor(place)
    return int(below), place - below


@subkernel
def _wrapped(index: int, count: int) -> int:
    return index if index < count else min(index - count, count - 1)
