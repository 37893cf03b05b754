"""Grows arteries and veins: wandering paths that branch into free space, and taper by what they feed."""

import cmath
import math
from collections import deque
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Doubles
from engine.lab.synthetic.anatomy import REACH, Anatomy

STEP = 0.014
CELL = 0.03
"""A vessel ends where it would enter a cell that another of its kind has crossed. Arteries do cross veins."""
AVASCULAR_RADIUS = 0.07
LONGEST = (2.6, 1.2, 0.5, 0.18)
"""The greatest length of a trunk, its branches, and theirs."""
LEAST_STEPS = 5
STEERING = (0.2, 0.06, 0.04, 0.03)
"""The share of its deviation from its course that each generation corrects in a step."""
MACULAR_PULL = 0.3
WIDTH_LAW = 0.4
"""Width grows with this power of the length that a vessel feeds, close to Murray's law."""
WIDEST_VEIN, WIDEST_ARTERY, THINNEST = 0.023, 0.017, 0.0025


@dataclass(frozen=True, eq=False)
class SyntheticVessel:
    points: NDArray[np.complex128]
    widths: Doubles
    is_vein: bool


@dataclass
class Shoot:
    """A vessel while it grows."""

    points: list[complex]
    heading: float
    generation: int
    parent: "Shoot | None" = None
    fork: int = 0
    """The index of the parent's point that it leaves from."""
    arch: float = 0
    """For a temporal arcade, how far below the fovea it passes."""
    fed: Doubles = field(default_factory=lambda: np.zeros(0))
    """The length downstream of each point, in steps."""


def grow_vessels(anatomy: Anatomy, random: np.random.Generator) -> list[SyntheticVessel]:
    tortuosity = random.uniform(0.05, 0.12)
    return [
        vessel for is_vein in (False, True) for vessel in Tree(anatomy, random, tortuosity).vessels(is_vein)
    ]


class Tree:
    def __init__(self, anatomy: Anatomy, random: np.random.Generator, tortuosity: float) -> None:
        self._anatomy, self._random, self._tortuosity = anatomy, random, tortuosity
        self._owners: dict[tuple[int, int], Shoot] = {}
        self._shoots: list[Shoot] = []
        waiting = deque(self._trunks())
        while waiting:
            shoot = waiting.popleft()
            buds = self._extend(shoot)
            if len(shoot.points) > LEAST_STEPS:
                self._shoots.append(shoot)
                waiting.extend(buds)

    def vessels(self, is_vein: bool) -> list[SyntheticVessel]:
        for shoot in self._shoots:
            shoot.fed = np.arange(len(shoot.points), 0.0, -1)
        for shoot in reversed(self._shoots):
            if shoot.parent:
                shoot.parent.fed[: shoot.fork + 1] += shoot.fed[0]
        most = max(shoot.fed[0] for shoot in self._shoots)
        widest = (WIDEST_VEIN if is_vein else WIDEST_ARTERY) * self._random.uniform(0.9, 1.1)
        return [
            SyntheticVessel(
                np.array(s.points), np.maximum(widest * (s.fed / most) ** WIDTH_LAW, THINNEST), is_vein
            )
            for s in self._shoots
        ]

    def _trunks(self) -> list[Shoot]:
        disc, radius, normal = self._anatomy.disc, self._anatomy.disc_radius, self._random.normal
        root = disc + radius * complex(normal(0.2, 0.1), normal(0, 0.08))
        arcades = [
            Shoot([root], way * normal(1.6, 0.25), 0, arch=way * self._random.uniform(0.42, 0.8))
            for way in (-1, 1)
        ]
        nasal = [Shoot([root], normal(way * 0.8, 0.35), 1) for way in (-1, 1)]
        return [*arcades, *nasal, Shoot([root], normal(math.pi, 0.5), 2)]

    def _course(self, point: complex, arch: float) -> float:
        """An arcade heads along its arch. Other vessels leave the disc and lean toward the fovea."""
        disc, fovea = self._anatomy.disc, self._anatomy.fovea
        if not arch:
            return cmath.phase((1 / (point - disc + 1e-9) - MACULAR_PULL / (point - fovea)).conjugate())
        temporal = (fovea - disc) / abs(fovea - disc)
        along = max(((point - disc) / temporal).real, 0) + 0.15
        across = arch * math.tanh(along / 0.5) ** 0.6 * (1 - 0.12 * along**2)
        return cmath.phase(disc + temporal * complex(along, -across) - point)

    def _extend(self, shoot: Shoot) -> list[Shoot]:
        """Grow a shoot to its end, and return the buds along it."""
        random = self._random
        steps = int(LONGEST[shoot.generation] * random.uniform(0.6, 1) / STEP)
        point, heading, bend, drift = shoot.points[0], shoot.heading, 0.0, 0.0
        next_bud, side = int(random.integers(8, 24)), 1 if random.random() < 0.5 else -1
        buds = []
        for step, (jitter, sway) in enumerate(random.normal(size=(steps, 2)).tolist(), 1):
            in_disc = abs(point - self._anatomy.disc) < self._anatomy.disc_radius
            drift = 0.97 * drift + 0.06 * sway
            off_course = math.remainder(self._course(point, shoot.arch) + drift - heading, math.tau)
            bend = 0.6 * bend + self._tortuosity * jitter
            heading += bend + (0.03 if in_disc else STEERING[shoot.generation]) * off_course
            point += cmath.rect(STEP, heading)
            if not self._claim(point, shoot, step):
                break
            shoot.points.append(point)
            if step == next_bud and shoot.generation + 1 < len(LONGEST):
                turn = side * random.uniform(0.6, 1.35)
                buds.append(Shoot([point], heading + turn, shoot.generation + 1, shoot, step))
                heading -= 0.25 * turn
                next_bud += int(random.integers(6, 24))
                side = -side if random.random() < 0.8 else side
        return [bud for bud in buds if bud.fork + LEAST_STEPS < len(shoot.points)]

    def _claim(self, point: complex, shoot: Shoot, step: int) -> bool:
        if abs(point) > REACH or abs(point - self._anatomy.fovea) < AVASCULAR_RADIUS:
            return False
        owner = self._owners.setdefault((int(point.real // CELL), int(point.imag // CELL)), shoot)
        leaving_disc = abs(point - self._anatomy.disc) < 1.5 * self._anatomy.disc_radius
        return owner is shoot or step <= LEAST_STEPS - 1 or (leaving_disc and not shoot.parent)
