"""Compares a probe with reference templates."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Doubles, Mask
from engine.disc.shape import Landmarks
from engine.matching.contradiction import on_vessels
from engine.matching.fitting import Maps
from engine.matching.overlap import share_enough
from engine.matching.poses import Pose
from engine.matching.samples import MIRROR
from engine.matching.template import Template
from engine.matching.warp import Warp, unwarped, warped
from engine.matching.weighing import CERTAIN, best_fit

CLOSE_UP = 1.8
"""A disc this many times wider than the other is beyond the scales that are searched, and is halved first."""
ALIKE = 1.3
"""Under one stranger in 1,000 scores this. A pair that does, and yet falls short, is not called different."""


@dataclass(frozen=True, eq=False)
class Alignment:
    warp: Warp
    mirrored: bool = False
    halved: bool = False
    """Whether points are mirrored, and brought halfway to the middle, before the warp."""
    backward: bool = False
    """Whether those steps lead from the probe to the reference."""

    def apply(self, points: ArrayLike) -> Doubles:
        """(x, y) points of the reference's working image, in the probe's."""
        places, middle = np.asarray(points, np.float64) @ np.array([1, 1j]), MIRROR / 2 * (1 + 1j)
        places = (unwarped(self.warp, places) if self.backward else places) - middle
        places = -places.conjugate() if self.mirrored else places
        places = middle + places * (2 if self.backward else 1 / 2) ** self.halved
        places = places if self.backward else warped(self.warp, places)
        return np.stack([places.real, places.imag], axis=-1)

    def inverse(self) -> "Alignment":
        return replace(self, backward=not self.backward)

    @property
    def pose(self) -> Pose:
        turn = complex(self.warp[1])  # a mirrored pose is its own inverse
        return Pose.of(turn.conjugate() if self.backward and not self.mirrored else turn, self.mirrored)


@dataclass(frozen=True, eq=False)
class Comparison:
    score: float
    """Zero or more. Higher is more alike."""
    alignment: Alignment | None = None
    conclusive: bool = True
    """False if a low score means nothing: the views share too little, or agree in what little they share."""

    @property
    def pose(self) -> Pose:
        return self.alignment.pose if self.alignment else Pose.UPRIGHT


class Probe:
    """A template made ready for any number of comparisons, from any thread."""

    def __init__(self, template: Template) -> None:
        self.template = template
        self._maps = Maps(template)

    def compare(self, reference: Template) -> Comparison:
        """A close-up, or else the poorer template, is laid on the other, so their order changes nothing."""
        ours, theirs = self.template.landmarks, reference.landmarks
        halved = _is_close_up(ours, theirs) or _is_close_up(theirs, ours)
        backward = _is_close_up(ours, theirs) if halved else reference.richness > self.template.richness
        fixed, moving = (Maps(reference), self._maps) if backward else (self._maps, Maps(reference))
        moving = Maps(moving.template.halved()) if halved else moving
        best = best_fit(fixed, moving)
        alignment = (
            Alignment(best.fit.warp, best.fit.moving is not moving, halved, backward) if best.fit else None
        )
        conclusive = best.unsuspecting < ALIKE and share_enough(fixed.template, moving.template)
        return Comparison(best.score, alignment, conclusive or best.score >= CERTAIN)

    def agreeing(self, reference: Template, comparison: Comparison) -> Mask:
        """Which of `reference.points` lie on a vessel of the probe."""
        if comparison.alignment is None:
            return np.zeros(len(reference.samples), bool)
        ways = np.column_stack([np.cos(reference.directions), np.sin(reference.directions)])
        places, ahead = (comparison.alignment.apply(reference.points + step) for step in (0, ways))
        return on_vessels(self._maps.nearest, places, np.arctan2(*(ahead - places).T[::-1]))


def _is_close_up(near: Landmarks, far: Landmarks) -> bool:
    return bool(near.disc and far.disc and near.sure and near.disc.radius > CLOSE_UP * far.disc.radius > 0)
