"""Synthetic eyes by the hundred thousand: real templates, bent until they are strangers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from engine.arrays import Floats
from engine.disc.shape import Circle
from engine.matching.samples import pack
from engine.matching.template import Template
from engine.matching.warp import MIDDLE, RADIUS
from engine.search.patches import Places

Move = Callable[[Places], Places]

WAVES, WAVELENGTHS, STRAIN = 6, (110, 300), 0.13
"""A bend is a sum of waves of these lengths in pixels, each of which stretches by about this share."""
ZOOM, TURN = 0.06, 0.12
"""Standard deviations, of log scale and in radians: about what one camera's photographs show."""


@dataclass(frozen=True, eq=False)
class Crowd:
    """Any number of eyes, made on demand. It has the donors' share of poor and discless ones."""

    donors: Sequence[Template]

    def __getitem__(self, number: int) -> Template:
        random = np.random.default_rng(number)
        donor = self.donors[int(random.integers(len(self.donors)))]
        return moved(donor.mirrored() if random.random() < 0.5 else donor, random_bend(random))


def random_bend(random: Generator) -> Move:
    waves = 2 * np.pi / random.uniform(*WAVELENGTHS, WAVES) * np.exp(2j * np.pi * random.random(WAVES))
    swings = (STRAIN * random.normal(size=2 * WAVES).view(complex) / np.abs(waves)).astype(np.complex64)
    phases = random.uniform(0, 2 * np.pi, WAVES).astype(np.float32)
    factor = complex(np.exp(random.normal(0, (ZOOM, TURN)) @ [1, 1j]))
    return lambda places: (
        MIDDLE + factor * (places - MIDDLE) + np.sin(as_points(places) @ as_points(waves).T + phases) @ swings
    )


def moved(template: Template, move: Move) -> Template:
    """What leaves the field is dropped. The visible region stays as it was."""
    before, disc = as_places(template.points), template.disc
    places, branches = move(before), move(as_places(template.branches))
    directions = np.angle(move(before + np.exp(1j * template.directions)) - places) % np.pi
    if disc:
        center, *rim = move(disc.center + disc.radius * np.array([0, 1, 1j, -1, -1j], np.complex64)).tolist()
        disc = Circle(center.real, center.imag, float(np.abs(np.subtract(rim, center)).mean()))
    return Template(
        pack(as_points(places), directions, template.strengths)[np.abs(places - MIDDLE) < RADIUS],
        as_points(branches[np.abs(branches - MIDDLE) < RADIUS]),
        replace(template.landmarks, disc=disc),
        template.visible,
    )


def as_points(places: Places) -> Floats:
    return places.astype(np.complex64).view(np.float32).reshape(-1, 2)


def as_places(points: ArrayLike) -> Places:
    return np.ascontiguousarray(points, np.float32).view(np.complex64).ravel()
