"""Kernel Isomap (Han et al., section III; Choi and Choi)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bytes, Floats
from engine.kernels import kernel

FARTHEST = 255
"""Geodesics between landmarks are kept as bytes, in steps of the longest over this."""
FINER = 64
"""While paths are summed, a step has this many parts, so that the sums fit 16 bits."""


@dataclass(frozen=True, eq=False)
class Isomap:
    """Projects new points into the space that a set of landmarks spans."""

    landmarks: Floats
    geodesics: Bytes
    """Between landmarks, in units of `step`."""
    step: float
    neighbors: int
    reaches: Floats
    """How far each landmark's neighborhood extends."""
    constant: float
    """The additive constant c of Eq. 13."""
    column_means: Floats
    """Of the squared geodesics with c added."""
    axes: Floats
    """V / √Λ: (landmark, dimension)."""

    def project(self, points: Floats) -> Floats:
        """As in kernel PCA. A landmark itself comes out at its row of Eq. 14."""
        geodesics = self.geodesics_from(points)
        shifted = geodesics + np.float32(self.constant) * (geodesics > self.step)
        # The axes sum to zero, so the kernel's remaining centering terms vanish.
        return np.asarray(np.vecmat(self.column_means - np.square(shifted), self.axes) / 2, np.float32)

    def geodesics_from(self, points: Floats) -> Floats:
        """From each point to each landmark, by way of the point's neighbors."""
        direct = distances_between(points, self.landmarks)
        neighbors = direct <= np.maximum(self.reaches, reaches_of(direct, self.neighbors)[:, None])
        unit = np.float32(self.step / FINER)
        hops = np.minimum(direct / unit, FARTHEST * FINER).astype(np.int16)
        paths = np.full(hops.shape, 2 * FARTHEST * FINER, np.int16)
        _shortest_paths(hops, neighbors, self.geodesics, paths)
        return np.where(neighbors, direct, paths * unit)


def distances_between(points: NDArray[Any], others: NDArray[Any]) -> NDArray[Any]:
    squares = np.einsum("ij,ij->i", points, points)[:, None] + np.einsum("ij,ij->i", others, others)
    return np.asarray(np.sqrt(np.maximum(squares - 2 * np.matvec(others, points), 0)))


def reaches_of(distances: NDArray[Any], neighbors: int) -> NDArray[Any]:
    """For each row, halfway from its last neighbor to the next point, so that rounding cannot matter."""
    ordered = np.sort(distances, axis=1)
    return np.asarray(ordered[:, neighbors : neighbors + 2].mean(axis=1))


@kernel
def _shortest_paths(
    hops: NDArray[np.int16], neighbors: NDArray[np.bool_], geodesics: Bytes, paths: NDArray[np.int16]
) -> None:
    for point in range(len(hops)):
        shortest = paths[point]
        for via in range(len(geodesics)):
            if neighbors[point, via]:
                hop, onward = hops[point, via], geodesics[via]
                for landmark in range(len(onward)):
                    shortest[landmark] = min(shortest[landmark], np.int16(hop + FINER * onward[landmark]))
