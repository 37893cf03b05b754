"""Paints what lies behind the vessels: pigment, choroid, macula and disc."""

import cv2
import numpy as np

from engine.arrays import Bytes, Floats
from engine.lab.synthetic.anatomy import REACH, Anatomy

SIDE = 560
PIXELS_PER_UNIT = (SIDE - 1) / (2 * REACH)
AXIS = np.linspace(-REACH, REACH, SIDE, dtype=np.float32)

PIGMENTS = np.array([(38, 92, 196), (52, 84, 168), (30, 66, 150), (72, 112, 196)], np.float32)
"""Blue, green and red of fair to dark fundi. Each eye is a mixture."""
DISC_RIM, DISC_CUP = (84, 156, 255), (165, 232, 255)


def paint_fundus(anatomy: Anatomy, random: np.random.Generator) -> Bytes:
    """A BGR map of the retina, from -REACH to REACH on both axes."""
    from_fovea, from_disc = _squared_distance(anatomy.fovea), _squared_distance(anatomy.disc)
    macula = random.uniform(0.18, 0.3) * np.exp(-from_fovea / 0.06) + 0.16 * np.exp(-from_fovea / 0.004)
    fibers = random.uniform(0.12, 0.26) * np.exp(-from_disc / 0.16)
    mottling = 0.03 * _noise(random, 9) + 0.012 * _noise(random, 50) + 0.011 * _noise(random, 280)
    choroid = random.uniform(0.03, 0.13) * _choroid(random) * (1 - np.exp(-from_fovea / 0.2))
    blue, green, red = (random.dirichlet([0.6] * len(PIGMENTS)) @ PIGMENTS).tolist()
    planes = (
        blue * (1 + mottling - macula + 1.5 * fibers),
        green * (1 + mottling - macula + fibers + 0.3 * choroid),
        red * (1 + mottling - 0.7 * macula + 0.45 * fibers + choroid),
    )
    fundus = np.asarray(cv2.merge([cv2.convertScaleAbs(plane) for plane in planes]), np.uint8)
    _paint_disc(fundus, anatomy, random)
    return fundus


def _squared_distance(point: complex) -> Floats:
    return np.asarray((AXIS - point.real) ** 2 + (AXIS[:, None] - point.imag) ** 2, np.float32)


def _noise(random: np.random.Generator, cells: int) -> Floats:
    coarse = random.standard_normal((cells, cells), np.float32)
    return np.asarray(cv2.resize(coarse, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC), np.float32)


def _choroid(random: np.random.Generator) -> Floats:
    """The broad, bright, winding vessels that show through the pigment."""
    bands = np.exp(-6 * (_noise(random, 26) + 0.35 * _noise(random, 60)) ** 2)
    return np.asarray(bands - bands.mean(), np.float32)


def _paint_disc(fundus: Bytes, anatomy: Anatomy, random: np.random.Generator) -> None:
    radius = anatomy.disc_radius
    columns = np.flatnonzero(abs(AXIS - anatomy.disc.real) < 2 * radius)
    rows = np.flatnonzero(abs(AXIS - anatomy.disc.imag) < 2 * radius)[:, None]
    tallness = random.uniform(1, 1.07)
    x, y = AXIS[columns] - anatomy.disc.real, AXIS[rows] - anatomy.disc.imag
    offset = (x * tallness + 1j * y / tallness) / radius
    offset *= 1 + 0.015 * np.sin(3 * np.angle(offset) + random.uniform(0, 6))

    def inside(center: complex, reach: float, softness: float) -> Floats:
        return np.asarray(0.5 + 0.5 * np.tanh((reach - abs(offset - center)) / softness), np.float32)[
            ..., None
        ]

    patch = fundus[rows, columns] * (1 - random.uniform(0, 0.2) * inside(-0.12, 1.05, 0.1))
    patch += (np.array(DISC_RIM) * random.uniform(0.88, 1) - patch) * inside(0, 1, 0.09)
    patch += (DISC_CUP - patch) * inside(-0.15, random.uniform(0.3, 0.6), 0.25)
    fundus[rows, columns] = patch
