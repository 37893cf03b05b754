"""The ways in which a probe is seen: its disc and its camera need not agree with the enrolled ones.

A projection keeps nine tenths of its likeness within 0.15 radii, 3° and 12% of scale, which sets the steps.
"""

import cmath
from collections.abc import Iterable
from itertools import product

from engine.search.signature import Anchor

HEAD_TILTS = (-6, 0, 6)
CAMERA_TURNS = range(-24, 25, 6)
SCALES = (0.78, 1, 1.28)
"""Scale is taken from the disc's radius, so these cover a wrong outline rather than another camera."""


def _around(radius: float, count: int) -> list[complex]:
    return [cmath.rect(radius, cmath.tau * step / count) for step in range(count)]


def _anchors(centers: Iterable[complex], turns: Iterable[int], scales: Iterable[float]) -> list[Anchor]:
    return [Anchor(at.real, at.imag, turn, scale) for at, turn, scale in product(centers, turns, scales)]


NEAR = _anchors([0], HEAD_TILTS, [1])
WIDE = (
    _anchors([0], CAMERA_TURNS, SCALES)
    + _anchors(_around(0.3, 6), CAMERA_TURNS, [1])
    + _anchors(_around(0.3, 6), HEAD_TILTS, SCALES[::2])
    + _anchors(_around(0.58, 12), HEAD_TILTS, SCALES)
)
