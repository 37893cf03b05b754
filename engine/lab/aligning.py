"""How two captures of one eye lie to each other, by the matcher's alignment."""

import numpy as np

from engine import Probe, Template, passing_score
from engine.matching.comparison import Alignment
from engine.search.signature import Anchor

COMPASS = np.array([1, 1j, -1, -1j])


def matching_alignment(probe: Template, reference: Template) -> Alignment | None:
    """None unless the two match: only then can the alignment be trusted."""
    comparison = Probe(probe).compare(reference)
    return comparison.alignment if comparison.score >= passing_score() else None


def aligning_anchor(probe: Template, reference: Template) -> Anchor | None:
    """The anchor from which the probe looks like the reference, if the two match and both have a disc."""
    alignment = matching_alignment(probe, reference)
    if not (alignment and probe.disc and reference.disc):
        return None
    rim = complex(reference.disc.x, reference.disc.y) + reference.disc.radius * COMPASS
    moved = alignment.apply(np.column_stack([rim.real, rim.imag])) @ [1, 1j]
    places = (moved - complex(probe.disc.x, probe.disc.y)) / probe.disc.radius
    center, factor = places.mean(), 1 / np.mean(places / COMPASS)
    return Anchor(center.real, center.imag, np.angle(factor, deg=True), abs(factor))
