"""The ways in which a probe is seen: its disc and its camera need not agree with the enrolled ones.

A projection keeps nine tenths of its likeness within 0.15 radii, 3° and 12% of scale, which sets the steps.
"""

import cmath
from collections.abc import Iterable
from dataclasses import replace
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


def _posed(anchors: list[Anchor], poses: Iterable[tuple[int, bool]]) -> list[Anchor]:
    return [
        replace(each, degrees=each.degrees + turn, flipped=flipped)
        for turn, flipped in poses
        for each in anchors
    ]


LEVEL_POSES = ((180, False), (0, True), (180, True))
SIDEWAYS_POSES = tuple(product((90, 270), (False, True)))
"""These are needed only if a picture on its side was not seen to be so, and was not turned level."""

NEAR = _anchors([0], HEAD_TILTS, [1])
POSED = _posed(_anchors([0], range(-12, 13, 6), [1]), LEVEL_POSES) + _posed(NEAR, SIDEWAYS_POSES)
WIDE = (
    _anchors([0], CAMERA_TURNS, SCALES)
    + _anchors(_around(0.3, 6), CAMERA_TURNS, [1])
    + _anchors(_around(0.3, 6), HEAD_TILTS, SCALES[::2])
    + _anchors(_around(0.58, 12), HEAD_TILTS, SCALES)
    + _posed(_anchors([0], HEAD_TILTS, SCALES) + _anchors(_around(0.3, 6), HEAD_TILTS, [1]), LEVEL_POSES)
)
