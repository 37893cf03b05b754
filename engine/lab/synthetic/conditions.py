"""What changes from one capture of an eye to the next."""

import math
from dataclasses import astuple, dataclass

import numpy as np

from engine.arrays import Doubles

FIELD_SHARE = 0.96
"""The field's diameter as a share of the photograph's side."""
FORESHORTENING = 0.1
"""The retina is curved, so turning the gaze also tilts the view a little."""


@dataclass(frozen=True)
class Conditions:
    """The defaults are the straight view. Lengths are in field radii."""

    gaze_x: float = 0
    gaze_y: float = 0
    rotation: float = 0
    """In degrees."""
    scale: float = 1
    exposure: float = 1
    shade_x: float = 0
    shade_y: float = 0
    """How much brighter the right edge, and the bottom edge, are than the middle."""
    haze: float = 0.03
    blur: float = 0.003
    noise: float = 1.3
    """In gray levels."""

    @classmethod
    def random(cls, random: np.random.Generator) -> "Conditions":
        return cls(
            gaze_x=random.uniform(-0.12, 0.16),
            gaze_y=random.uniform(-0.12, 0.12),
            rotation=random.uniform(-7, 7),
            scale=random.uniform(0.95, 1.06),
            exposure=random.uniform(0.78, 1.1),
            shade_x=random.uniform(-0.16, 0.16),
            shade_y=random.uniform(-0.16, 0.16),
            haze=random.uniform(0, 0.14),
            blur=random.uniform(0.0016, 0.0032),
            noise=random.uniform(1, 2.4),
        )

    def toward(self, other: "Conditions", share: float) -> "Conditions":
        return Conditions(*(a + share * (b - a) for a, b in zip(astuple(self), astuple(other), strict=True)))

    def view(self, size: int, mirrored: bool) -> Doubles:
        """The homography from a right eye's retina to the pixels of a photograph `size` wide."""
        x, y, angle = self.gaze_x, self.gaze_y, math.radians(self.rotation)
        cosine, sine = self.scale * math.cos(angle), self.scale * math.sin(angle)
        radius, middle = FIELD_SHARE * size / 2, (size - 1) / 2
        gaze = np.array([[1, 0, -x], [0, 1, -y], [FORESHORTENING * x, FORESHORTENING * y, 1]])
        turn = np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])
        camera = np.array([[-radius if mirrored else radius, 0, middle], [0, radius, middle], [0, 0, 1]])
        return np.asarray(camera @ turn @ gaze, np.float64)
