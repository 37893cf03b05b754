"""What is known about the optic disc, in working pixels."""

from dataclasses import dataclass

from engine.arrays import Floats
from engine.capture.photograph import Side

SURE_OF_SIDE = 2.0
"""The least `nasal` that names a side. It is half the log odds."""


@dataclass(frozen=True)
class Circle:
    x: float
    y: float
    radius: float

    @property
    def center(self) -> complex:
        return complex(self.x, self.y)


@dataclass(frozen=True, eq=False)
class Disc:
    circle: Circle
    """The outline's center, and the radius of a circle of its area."""
    outline: Floats
    """(n, 2) points (x, y) along the closed spline. The first is not repeated."""
    probability: Floats
    """A square map of the chance that a pixel belongs to the disc."""
    patch: Circle
    """The circle inscribed in the square that `probability` covers, edge to edge."""


@dataclass(frozen=True)
class Landmarks:
    """How an eye lies in its picture."""

    disc: Circle | None = None
    """The best guess."""
    sure: bool = False
    """Whether the disc can be relied on."""
    nasal: complex = 0j
    """The way from the macula to the disc, as x + iy. Its size is the concentration of a von Mises
    distribution: the larger, the surer."""

    @property
    def side(self) -> Side:
        """If the picture is upright. A right eye's disc then lies to the right of its macula."""
        if abs(self.nasal.real) < max(SURE_OF_SIDE, abs(self.nasal.imag)):
            return Side.UNKNOWN
        return Side.RIGHT if self.nasal.real > 0 else Side.LEFT
