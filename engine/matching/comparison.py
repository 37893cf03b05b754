"""Compares a probe with reference templates."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Doubles, Mask
from engine.matching.about_disc import propose_about_disc
from engine.matching.alignment import align
from engine.matching.maps import coarse_map, nearest_map
from engine.matching.proposals import PROPOSAL
from engine.matching.scoring import agreeing_samples
from engine.matching.template import Template
from engine.matching.triangles import index_triangles, propose_by_triangles, triangles_of
from engine.matching.warp import CURVED, Warp, warped

FROM_DISC, FROM_TRIANGLES = 3, 3
"""How many proposals of each kind are refined."""


@dataclass(frozen=True, eq=False)
class Alignment:
    warp: Warp

    def apply(self, points: ArrayLike) -> Doubles:
        """(x, y) points of the reference's working image, in the probe's."""
        places = np.asarray(points, np.float64)
        moved = warped(self.warp, places[..., 0] + 1j * places[..., 1])
        return np.stack([moved.real, moved.imag], axis=-1)


@dataclass(frozen=True, eq=False)
class Comparison:
    score: float
    """Zero or more. Higher is more alike."""
    alignment: Alignment | None


class Probe:
    """A template made ready for any number of comparisons, from any thread."""

    def __init__(self, template: Template) -> None:
        self.template = template
        self._nearest = nearest_map(template.samples)
        self._coarse = coarse_map(template.samples)
        self._triangles = triangles_of(template.branches)
        self._shapes, self._near_branches = index_triangles(self._triangles, template.branches)

    def compare(self, reference: Template) -> Comparison:
        probe, proposals = self.template, np.zeros(FROM_DISC + FROM_TRIANGLES, PROPOSAL)
        if probe.disc and reference.disc:
            anchor, target = complex(reference.disc.x, reference.disc.y), complex(probe.disc.x, probe.disc.y)
            ratio = probe.disc.radius / reference.disc.radius
            propose_about_disc(self._coarse, reference.samples, anchor, target, ratio, proposals[:FROM_DISC])
        propose_by_triangles(
            self._triangles, self._shapes, self._near_branches, triangles_of(reference.branches),
            reference.branches, proposals[FROM_DISC:],
        )  # fmt: skip
        warp = np.zeros(CURVED, np.complex128)
        score = align(
            self._nearest, probe.samples, probe.visible, reference.samples, reference.visible, proposals, warp
        )
        return Comparison(score, Alignment(warp) if warp[1] else None)

    def agreeing(self, reference: Template, comparison: Comparison) -> Mask:
        """Which of `reference.points` lie on a vessel of the probe."""
        if comparison.alignment is None:
            return np.zeros(len(reference.samples), bool)
        return agreeing_samples(self._nearest, reference.samples, comparison.alignment.warp)
