"""Compares a probe with reference templates."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Doubles, Mask
from engine.disc.shape import Circle
from engine.matching.about_disc import propose_about_disc
from engine.matching.alignment import UNPROMISING_SCORE, align
from engine.matching.lens_marks import credit
from engine.matching.maps import coarse_map, nearest_map
from engine.matching.poses import Pose
from engine.matching.proposals import PROPOSAL, Proposals
from engine.matching.scoring import agreeing_samples
from engine.matching.template import MOST_BRANCHES, Template
from engine.matching.triangles import Buckets, Triangles, index_triangles, propose_by_triangles, triangles_of
from engine.matching.warp import CURVED, MIDDLE, RADIUS, Warp, warped

FROM_DISC, FROM_TRIANGLES, IN_DOUBT, WITHOUT_DISC = 2, 1, 4, 16
"""How many proposals are refined: of each kind with two sure discs, with a doubtful one, and with none."""
FEW, SOME, ALL = 20, 50, MOST_BRANCHES
"""Ranks down to which branches make triangles. SOME of a narrow field's are about ALL of a wide field's
there."""
EVERY_WAY = ((SOME, SOME), (SOME, ALL), (ALL, SOME), (ALL, ALL))
LARGE_DISC = 48
OTHER_CAMERA = 1.25
"""A ratio of disc sizes that one eye does not show to one camera."""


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
    alignment: Alignment | None = None
    conclusive: bool = True
    """False if the two views share too little for a low score to mean anything."""

    @property
    def pose(self) -> Pose:
        return Pose.of(self.alignment.warp[1], mirrored=False) if self.alignment else Pose.UPRIGHT


class Probe:
    """A template made ready for any number of comparisons, from any thread."""

    def __init__(self, template: Template) -> None:
        self.template = template
        self._nearest = nearest_map(template.samples)
        self._coarse = coarse_map(template.samples)
        self._indexes: dict[int, tuple[Triangles, Buckets]] = {}

    def _index(self, rank: int) -> tuple[Triangles, Buckets]:
        """The triangles of the branches down to a rank."""
        if rank not in self._indexes:
            triangles = triangles_of(self.template.branches[:rank])
            self._indexes[rank] = triangles, index_triangles(triangles)
        return self._indexes[rank]

    def _propose(self, reference: Template) -> Proposals:
        ours, theirs = self.template.disc, reference.disc
        if not (ours and theirs):
            return self._by_triangles(reference, EVERY_WAY, np.zeros(WITHOUT_DISC, PROPOSAL))
        doubtful, ratio = _is_doubtful(ours) or _is_doubtful(theirs), ours.radius / theirs.radius
        from_disc, from_triangles = (IN_DOUBT, IN_DOUBT) if doubtful else (FROM_DISC, FROM_TRIANGLES)
        proposals = np.zeros(from_disc + from_triangles, PROPOSAL)
        propose_about_disc(
            self._coarse,
            reference.samples,
            _center(theirs),
            _center(ours),
            ratio,
            2 * doubtful,
            proposals[:from_disc],
        )
        ranks = (SOME, SOME) if doubtful else (FEW, FEW)
        if not 1 / OTHER_CAMERA < ratio < OTHER_CAMERA:
            ranks = (SOME, ALL) if ratio > 1 else (ALL, SOME)
        self._by_triangles(reference, [ranks], proposals[from_disc:])
        return proposals

    def _by_triangles(
        self, reference: Template, ranks: Iterable[tuple[int, int]], proposals: Proposals
    ) -> Proposals:
        for probe_rank, reference_rank in ranks:
            triangles = triangles_of(reference.branches[:reference_rank])
            propose_by_triangles(
                *self._index(probe_rank), self._coarse, triangles, reference.samples, proposals
            )
        return proposals

    def compare(self, reference: Template) -> Comparison:
        probe, proposals = self.template, self._propose(reference)
        warp = np.zeros(CURVED, np.complex128)
        score = align(
            self._nearest, probe.samples, probe.visible, reference.samples, reference.visible, proposals, warp
        )
        if score > UNPROMISING_SCORE:
            score = max(UNPROMISING_SCORE, score * credit(self._nearest, probe, reference, warp))
        return Comparison(score, Alignment(warp) if warp[1] else None)

    def agreeing(self, reference: Template, comparison: Comparison) -> Mask:
        """Which of `reference.points` lie on a vessel of the probe."""
        if comparison.alignment is None:
            return np.zeros(len(reference.samples), bool)
        return agreeing_samples(self._nearest, reference.samples, comparison.alignment.warp)


def _center(disc: Circle) -> complex:
    return complex(disc.x, disc.y)


def _is_doubtful(disc: Circle) -> bool:
    """A disc that the rim cuts, or so large that it may take in pale atrophy, has an unsure center."""
    return disc.radius > LARGE_DISC or abs(_center(disc) - MIDDLE) + disc.radius / 2 > RADIUS
