"""Lays one template on another, in every way that is worth a try."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Bytes
from engine.matching.about_disc import propose_about_disc
from engine.matching.alignment import align
from engine.matching.maps import Nearest, coarse_map, nearest_map
from engine.matching.poses import UPRIGHT, other_turns
from engine.matching.proposals import PROPOSAL, Proposals, Turns
from engine.matching.template import MOST_BRANCHES, Template
from engine.matching.triangles import Buckets, Triangles, index_triangles, propose_by_triangles, triangles_of
from engine.matching.warp import MIDDLE, RADIUS, RIGID, Warp

FEW, SOME, ALL = 20, 50, MOST_BRANCHES
"""Ranks down to which branches make triangles. SOME of a narrow field's are about ALL of a wide field's
there."""
SAME_FIT = 12.0
"""Pixels, at the middle and at the rim, by which two fits of one alignment may differ."""
OTHER_CAMERA = 1.25
"""A ratio of disc sizes that one eye does not show to one camera."""


@dataclass(frozen=True)
class Effort:
    from_disc: int
    from_triangles: int
    """How many proposals of each kind are refined."""
    rings: int
    """How far about the disc's center other centers are tried, in steps of 32 pixels."""
    ranks: tuple[tuple[int, int], ...]
    """Of the fixed template's triangles and the moving one's."""


THOROUGH = Effort(4, 16, 2, ((SOME, SOME), (SOME, ALL), (ALL, SOME), (ALL, ALL)))
UPRIGHT_EFFORTS = (Effort(2, 1, 0, ((FEW, FEW),)), Effort(3, 3, 1, ((SOME, SOME),)), THOROUGH)
"""With two sure discs, with one that the rim cuts, and with one that is doubtful or missing."""
TURNED_EFFORTS = (Effort(1, 0, 0, ()), Effort(1, 1, 0, ((SOME, SOME),)), Effort(2, 6, 0, ((ALL, ALL),)))
"""The same for the other poses, which are far rarer."""


class Maps:
    """A template, and what it takes to lay others on it. Each part is made when first needed."""

    def __init__(self, template: Template) -> None:
        self.template = template
        self._indexes: dict[int, tuple[Triangles, Buckets]] = {}

    @cached_property
    def nearest(self) -> Nearest:
        return nearest_map(self.template.samples)

    @cached_property
    def coarse(self) -> Bytes:
        return coarse_map(self.template.samples)

    @cached_property
    def mirrored(self) -> "Maps":
        return Maps(self.template.mirrored())

    def index(self, rank: int) -> tuple[Triangles, Buckets]:
        """The triangles of the branches down to a rank."""
        if rank not in self._indexes:
            triangles = triangles_of(self.template.branches[:rank])
            self._indexes[rank] = triangles, index_triangles(triangles)
        return self._indexes[rank]


@dataclass(frozen=True, eq=False)
class Fit:
    agreement: float
    """The score before any contradiction is counted."""
    warp: Warp
    moving: Maps
    """The template as it was warped: perhaps its mirror image."""

    def is_like(self, other: "Fit") -> bool:
        return self.moving is other.moving and all(
            abs(self.warp.item(term) - other.warp.item(term)) <= SAME_FIT for term in range(RIGID)
        )


def efforts_for(*templates: Template) -> tuple[Effort, Effort]:
    """What their discs call for: upright, and in the other poses."""
    discs = [each.disc for each in templates if each.disc and each.landmarks.sure]
    cut = any(abs(disc.center - MIDDLE) + disc.radius / 2 > RADIUS for disc in discs)
    doubt = 2 if len(discs) < len(templates) else int(cut)
    return UPRIGHT_EFFORTS[doubt], TURNED_EFFORTS[doubt]


def upright_fits(fixed: Maps, moving: Maps, effort: Effort) -> list[Fit]:
    return _fits(fixed, moving, UPRIGHT, effort)


def turned_fits(fixed: Maps, moving: Maps, effort: Effort) -> list[Fit]:
    """In every pose but the upright one."""
    fits = []
    for each in (moving, moving.mirrored):
        turns = other_turns(fixed.template.landmarks, each.template.landmarks, mirrored=each is not moving)
        fits += _fits(fixed, each, turns, effort) if len(turns) else []
    return fits


def zoomed_fits(fixed: Maps, moving: Maps) -> list[Fit]:
    """For discs of like size that may yet be from cameras of different fields, since outlines can be off."""
    ours, theirs = fixed.template.disc, moving.template.disc
    if not (ours and theirs and _suits_one_camera(ours.radius / theirs.radius)):
        return []
    proposals, samples = np.zeros(1, PROPOSAL), moving.template.samples
    for ratio in (1 / OTHER_CAMERA, OTHER_CAMERA):
        propose_about_disc(fixed.coarse, samples, theirs.center, ours.center, ratio, 0, UPRIGHT, proposals)
    return refined(fixed, moving, proposals, UPRIGHT)


def distinct(fits: list[Fit]) -> list[Fit]:
    """Without those that say the same as a better one."""
    kept: list[Fit] = []
    for fit in sorted(fits, key=lambda each: -each.agreement):
        if not any(fit.is_like(other) for other in kept):
            kept.append(fit)
    return kept


def _fits(fixed: Maps, moving: Maps, turns: Turns, effort: Effort) -> list[Fit]:
    return refined(fixed, moving, _propose(fixed, moving.template, turns, effort), turns)


def refined(fixed: Maps, moving: Maps, proposals: Proposals, turns: Turns) -> list[Fit]:
    ours, theirs = fixed.template, moving.template
    scores, warps = align(
        fixed.nearest, ours.samples, ours.visible, theirs.samples, theirs.visible, proposals, turns
    )
    return [Fit(score, warps[i], moving) for i, score in enumerate(scores.tolist()) if score]


def _propose(fixed: Maps, moving: Template, turns: Turns, effort: Effort) -> Proposals:
    proposals, ranks = np.zeros(effort.from_disc + effort.from_triangles, PROPOSAL), effort.ranks
    if (ours := fixed.template.disc) and (theirs := moving.disc):
        ratio, about_disc = ours.radius / theirs.radius, proposals[: effort.from_disc]
        propose_about_disc(
            fixed.coarse, moving.samples, theirs.center, ours.center, ratio, effort.rings, turns, about_disc
        )
        if len(ranks) == 1 and not _suits_one_camera(ratio):
            ranks = ((SOME, ALL) if ratio > 1 else (ALL, SOME),)
    for fixed_rank, moving_rank in ranks:
        triangles, by_triangles = triangles_of(moving.branches[:moving_rank]), proposals[effort.from_disc :]
        propose_by_triangles(
            *fixed.index(fixed_rank), fixed.coarse, triangles, moving.samples, turns, by_triangles
        )
    return proposals


def _suits_one_camera(size_ratio: float) -> bool:
    return 1 / OTHER_CAMERA < size_ratio < OTHER_CAMERA
