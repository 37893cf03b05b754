"""What the tracer yields, in the pixels of the image that it traced."""

from dataclasses import dataclass
from itertools import pairwise

from engine.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Vessel:
    points: Floats
    """(n, 2) points (x, y) along the centerline."""
    widths: Floats


@dataclass(frozen=True, eq=False)
class Trace:
    """Centerlines, sampled about every two pixels and stored one vessel after another."""

    points: Floats
    """(n, 2) points (x, y)."""
    directions: Floats
    """The tangent's angle at each point, from 0 to π."""
    widths: Floats
    strengths: Floats
    """How dark the vessel image is at each point, from 0 to 1."""
    starts: Ints
    """The index of each vessel's first point, and then n."""
    branches: Floats
    """(m, 2) branch points (x, y), the highest rank first."""
    seeds: Floats
    """(k, 2) centered seed points from which a trace grew."""
    window_centers: Floats
    """(w, 2) centers of the moving windows."""
    window_sides: Floats

    @property
    def vessels(self) -> list[Vessel]:
        return [Vessel(self.points[a:b], self.widths[a:b]) for a, b in pairwise(self.starts)]
