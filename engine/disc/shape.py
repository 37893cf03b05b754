"""What is known about the optic disc, in working pixels."""

from dataclasses import dataclass

from engine.arrays import Floats


@dataclass(frozen=True)
class Circle:
    x: float
    y: float
    radius: float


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
