"""The landmarks of a synthetic right eye.

Points on the retina are complex numbers: 0 is the middle of the straight view, 1 the right edge of its 45°
field, and the imaginary axis points down.
"""

from dataclasses import dataclass

import numpy as np

REACH = 1.35
"""How far the retina is modeled, which is as far as any capture sees."""


@dataclass(frozen=True)
class Anatomy:
    disc: complex
    disc_radius: float
    fovea: complex

    @classmethod
    def random(cls, random: np.random.Generator) -> "Anatomy":
        disc = complex(random.uniform(0.42, 0.58), random.uniform(-0.09, 0.02))
        to_fovea = complex(-random.uniform(0.62, 0.74), random.uniform(0.02, 0.13))
        return cls(disc, random.uniform(0.11, 0.14), disc + to_fovea)
