"""The camera's field at working size, and the way back to the photograph."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Bytes, Doubles, Floats

SIZE = 512
"""Side of the working image. Every stage measures in its pixels, (0, 0) being the top left one's center."""


@dataclass(frozen=True, eq=False)
class Field:
    image: Bytes
    """The working image: SIZE × SIZE, BGR."""
    mask: Bytes
    """SIZE × SIZE: 255 where the retina shows, 0 in the surround and on the rim."""
    outline: Floats
    """(n, 2) points (x, y) around the mask."""
    scales: tuple[float, float]
    """Photograph pixels for each working pixel, across and down. They differ if it is squashed."""
    origin: tuple[float, float]
    """Where working pixel (0, 0) lies in the photograph."""

    @property
    def scale(self) -> float:
        """For lengths that have no direction."""
        return math.sqrt(self.scales[0] * self.scales[1])

    @property
    def has_rim(self) -> bool:
        """Whether the corners are rounded off, as a circle's are that is cut above and below."""
        x, y = self.outline.T
        area = abs(x[:-1] @ y[1:] - x[1:] @ y[:-1] + x[-1] * y[0] - x[0] * y[-1]) / 2
        return bool(area < 0.92 * np.ptp(x) * np.ptp(y))

    def to_photograph(self, points: ArrayLike) -> Doubles:
        """Working (x, y) points in the photograph's own pixels."""
        return np.asarray(np.asarray(points, np.float64) * self.scales + self.origin, np.float64)

    def from_photograph(self, points: ArrayLike) -> Doubles:
        return np.asarray((np.asarray(points, np.float64) - self.origin) / self.scales, np.float64)
