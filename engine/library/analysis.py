"""An analysis as users get it: in the photograph's own pixels, (0, 0) being the top left one's center."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from engine import extraction
from engine.arrays import Doubles
from engine.capture.photograph import Side
from engine.disc import shape
from engine.field.geometry import Field
from engine.tracing.graph import Trace

__all__ = ["Analysis", "Disc", "Side", "Vessel"]


@dataclass(frozen=True, eq=False)
class Disc:
    """The optic disc."""

    center: tuple[float, float]
    diameter: float
    """Of a circle with the outline's area."""
    outline: Doubles = field(repr=False)
    """(n, 2) points (x, y). The first is not repeated."""


@dataclass(frozen=True, eq=False)
class Vessel:
    """One traced vessel."""

    points: Doubles
    """(n, 2) points (x, y) along the centerline."""
    widths: Doubles
    """At each point."""

    @property
    def length(self) -> float:
        return float(np.linalg.norm(np.diff(self.points, axis=0), axis=1).sum())


@dataclass(frozen=True, eq=False)
class Analysis:
    """What was found in one photograph. It identifies the person, as the photograph does."""

    size: tuple[int, int]
    """The photograph's width and height."""
    frame: int
    """Which of the file's frames or pages was analyzed, from 0."""
    side: Side
    """The file's tag, or else what the picture shows if it is upright."""
    quality: int
    """From 0 to 100."""
    quality_causes: tuple[str, ...]
    """What spoils the photograph, the worst first."""
    disc: Disc | None
    """None unless one is surely in view."""
    vessels: tuple[Vessel, ...] = field(repr=False)
    branches: Doubles = field(repr=False)
    """(m, 2) branch points (x, y), the highest rank first."""
    _working: extraction.Analysis = field(repr=False)


def in_photograph(analysis: extraction.Analysis) -> Analysis:
    view, trace = analysis.field, analysis.trace
    points, widths = view.to_photograph(trace.points), _widths(view, trace)
    return Analysis(
        analysis.size,
        analysis.frame,
        analysis.side,
        analysis.quality.score,
        tuple(cause.value for cause in analysis.quality.causes),
        _disc(view, analysis.disc) if analysis.disc else None,
        tuple(Vessel(points[a:b], widths[a:b]) for a, b in pairwise(trace.starts.tolist())),
        view.to_photograph(trace.branches),
        analysis,
    )


def _disc(view: Field, disc: shape.Disc) -> Disc:
    x, y = view.to_photograph((disc.circle.x, disc.circle.y)).tolist()
    return Disc((x, y), float(2 * disc.circle.radius * view.scale), view.to_photograph(disc.outline))


def _widths(view: Field, trace: Trace) -> Doubles:
    """A vessel's area over its length, which holds in a squashed photograph too."""
    tangents = np.column_stack([np.cos(trace.directions), np.sin(trace.directions)])
    stretch = np.linalg.norm(view.to_photograph(tangents) - view.origin, axis=1)
    return np.asarray(trace.widths * view.scale**2 / stretch, np.float64)
