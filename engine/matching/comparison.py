"""Compares a probe with reference templates."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Doubles, Mask
from engine.matching.contradiction import on_vessels
from engine.matching.fitting import Maps
from engine.matching.overlap import share_enough
from engine.matching.poses import Pose
from engine.matching.samples import MIRROR
from engine.matching.template import Template
from engine.matching.warp import Warp, unwarped, warped
from engine.matching.weighing import CERTAIN, best_fit

ALIKE = 1.3
"""About one stranger in 3,000 scores this. A pair that does, and yet falls short, is not called different."""


@dataclass(frozen=True, eq=False)
class Alignment:
    warp: Warp
    mirrored: bool = False
    """Whether points are mirrored before the warp."""
    backward: bool = False
    """Whether those two steps lead from the probe to the reference."""

    def apply(self, points: ArrayLike) -> Doubles:
        """(x, y) points of the reference's working image, in the probe's."""
        places = np.asarray(points, np.float64) @ np.array([1, 1j])
        if self.backward:
            places = unwarped(self.warp, places)
        if self.mirrored:
            places = MIRROR - places.conjugate()
        if not self.backward:
            places = warped(self.warp, places)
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
        """The poorer template is always laid on the richer, so the order of the two changes nothing."""
        backward = reference.richness > self.template.richness
        fixed, moving = (Maps(reference), self._maps) if backward else (self._maps, Maps(reference))
        best = best_fit(fixed, moving)
        alignment = Alignment(best.fit.warp, best.fit.moving is not moving, backward) if best.fit else None
        conclusive = best.unsuspecting < ALIKE and share_enough(fixed.template, moving.template)
        return Comparison(best.score, alignment, conclusive or best.score >= CERTAIN)

    def agreeing(self, reference: Template, comparison: Comparison) -> Mask:
        """Which of `reference.points` lie on a vessel of the probe."""
        if comparison.alignment is None:
            return np.zeros(len(reference.samples), bool)
        ways = np.column_stack([np.cos(reference.directions), np.sin(reference.directions)])
        places, ahead = (comparison.alignment.apply(reference.points + step) for step in (0, ways))
        return on_vessels(self._maps.nearest, places, np.arctan2(*(ahead - places).T[::-1]))
