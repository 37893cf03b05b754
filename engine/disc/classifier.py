"""Soft classification of pixels by their k nearest neighbors (section 2.2), answered ahead of time."""

from dataclasses import dataclass, fields

import numpy as np

from engine.arrays import Floats, Ints
from engine.kernels import kernel
from engine.models import Model


@dataclass(frozen=True, eq=False)
class NeighborVotes:
    """An approximate kNN classifier: a k-d tree whose cells each hold n_c / k for the cell's center.

    The tree is complete, and node i has the children 2i + 1 and 2i + 2.
    """

    axes: Ints
    """The feature that each node tests."""
    cuts: Floats
    votes: Floats

    def probability(self, features: Floats) -> Floats:
        """The chance of the class at each pixel of a stack of feature maps."""
        columns = np.ascontiguousarray(features, np.float32).reshape(len(features), -1)
        cells = np.zeros(columns.shape[1], np.int32)
        _descend(columns, self.axes, self.cuts, cells)
        return self.votes.take(cells).reshape(features.shape[1:])

    def to_model(self, prefix: str) -> Model:
        return {f"{prefix}_{part.name}": getattr(self, part.name) for part in fields(self)}

    @classmethod
    def from_model(cls, model: Model, prefix: str) -> "NeighborVotes":
        return cls(*(model[f"{prefix}_{part.name}"] for part in fields(cls)))


@kernel
def _descend(columns: Floats, axes: Ints, cuts: Floats, cells: Ints) -> None:
    """All pixels go down one level at a time, so that no step waits for the one before."""
    first = 0
    while first < len(axes):
        for pixel in range(len(cells)):
            node = np.uint32(first + cells[pixel])
            cells[pixel] = 2 * cells[pixel] + (columns[np.uint32(axes[node]), pixel] >= cuts[node])
        first = 2 * first + 1
