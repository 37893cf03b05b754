"""The networks' look at a field, taken again if its vessels turn out to be bright or its disc fills it."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Bytes
from engine.disc.locate import Overview, locate_disc
from engine.field.finding import shrunk
from engine.field.flattening import Flattened, flatten
from engine.field.geometry import Field
from engine.field.vessels import vessel_image

FEW_VESSELS = 0.012
"""With a smaller share of clear vessel pixels than this, the negative is tried."""
NEGATIVE_ADVANTAGE = 2.0
"""It is kept if it shows this many times more. A poor photograph's reflections never come near that."""
CLEAR_GRAY = 50
"""A pixel of the vessel image that is darker than this is clearly a vessel's."""
LARGEST_DISC, SHRUNK_DISC = 80, 72
"""Radii. A close-up of the disc is shrunk until its vessels are no wider than the network and the tracer
expect. Shrinking it further loses evidence."""


@dataclass(frozen=True, eq=False)
class Survey:
    field: Field
    dark_vessels: Field
    """The field itself, or an angiogram's negative. The rest comes from this."""
    flattened: Flattened
    vessels: Bytes
    overview: Overview
    first_look: Flattened
    """Of the field as it came: neither shrunk, nor its negative."""
    shrinkage: float = 1.0
    """How many times smaller the field was made, for showing the disc alone."""

    @property
    def vessel_share(self) -> float:
        return int(np.count_nonzero(self.vessels < CLEAR_GRAY)) / max(
            int(np.count_nonzero(self.field.mask)), 1
        )


def survey_field(field: Field) -> Survey:
    seen = _at_its_scale(field, negative=False)
    if seen.vessel_share < FEW_VESSELS:
        other = _at_its_scale(field, negative=True)
        if other.vessel_share > max(NEGATIVE_ADVANTAGE * seen.vessel_share, FEW_VESSELS / 2):
            return replace(other, first_look=seen.first_look)
    return seen


def _at_its_scale(field: Field, negative: bool) -> Survey:
    seen = _look(field, negative)
    disc = seen.overview.landmarks.disc
    if not disc or disc.radius < LARGEST_DISC:
        return seen
    factor = disc.radius / SHRUNK_DISC
    smaller = replace(_look(shrunk(field, factor), negative), shrinkage=factor, first_look=seen.flattened)
    sure = seen.overview.landmarks.sure or smaller.overview.landmarks.sure
    return smaller if sure else seen  # glare can pass for a large disc


def _look(field: Field, negative: bool) -> Survey:
    dark_vessels = replace(field, image=~field.image) if negative else field
    flattened = flatten(dark_vessels.image, field.mask)
    vessels = vessel_image(dark_vessels, flattened)
    return Survey(field, dark_vessels, flattened, vessels, locate_disc(dark_vessels, vessels), flattened)
