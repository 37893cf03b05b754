"""Fits kernel Isomap (Han et al., Eqs. 10 to 14), and plain MDS to set beside it."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.csgraph import connected_components, shortest_path
from scipy.sparse.linalg import eigs

from engine.arrays import Doubles
from engine.search.isomap import FARTHEST, Isomap, distances_between, reaches_of

NEGLIGIBLE = 1e-9
"""An eigenvalue below this share of the largest is rounding noise."""
DENSE_LIMIT = 400
"""Beyond this many points, finding every eigenvalue of Eq. 12 takes too long."""


@dataclass(frozen=True, eq=False)
class Embedding:
    isomap: Isomap
    geodesics: Doubles
    kernel: Doubles
    """The positive semidefinite matrix of Eq. 11."""
    points: Doubles
    """Eq. 14."""


def fit_isomap(points: Doubles, neighbors: int, dimensions: int) -> Embedding:
    """Embed at least four distinct points. The neighborhood is widened until it connects them all."""
    distances = distances_between(points, points)
    np.fill_diagonal(distances, 0)
    neighbors, reaches, graph = _connected_graph(distances, neighbors)
    geodesics = shortest_path(graph, directed=False)
    constant = additive_constant(geodesics)
    squares = np.square(geodesics + constant * (1 - np.eye(len(points))))
    kernel = centered(squares)
    values, vectors = _leading(kernel, dimensions)
    step = float(geodesics.max()) / FARTHEST
    isomap = Isomap(
        points.astype(np.float32),
        np.rint(geodesics / step).astype(np.uint8),
        step,
        neighbors,
        reaches.astype(np.float32),
        constant,
        squares.mean(axis=0).astype(np.float32),
        (vectors / np.sqrt(values)).astype(np.float32),
    )
    return Embedding(isomap, geodesics, kernel, vectors * np.sqrt(values))


def plain_mds(points: Doubles, dimensions: int) -> Doubles:
    values, vectors = _leading(centered(np.square(distances_between(points, points))), dimensions)
    return vectors * np.sqrt(values)


def whitened(points: Doubles) -> Doubles:
    """Coordinates in which Euclidean distance is the points' Mahalanobis distance."""
    left, spreads, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    return np.asarray(left[:, spreads**2 > NEGLIGIBLE * spreads[0] ** 2] * np.sqrt(len(points) - 1))


def centered(matrix: Doubles) -> Doubles:
    """Eq. 10: −½ H M H, for a symmetric M."""
    means = matrix.mean(axis=0)
    return np.asarray((means + means[:, None] - matrix - means.mean()) / 2)


def additive_constant(geodesics: Doubles) -> float:
    """The largest real part among the eigenvalues of Eq. 12, which is not symmetric."""
    count = len(geodesics)
    matrix = np.block(
        [[np.zeros((count, count)), 2 * centered(geodesics**2)], [-np.eye(count), -4 * centered(geodesics)]]
    )
    if count <= DENSE_LIMIT:
        values = np.linalg.eigvals(matrix)
    else:
        start = np.random.default_rng(0).standard_normal(2 * count)
        values, _ = eigs(matrix, k=1, which="LR", v0=start, ncv=100, tol=1e-6)
    return max(float(values.real.max()), 0.0)


def _connected_graph(distances: Doubles, neighbors: int) -> tuple[int, Doubles, Doubles]:
    """Two points are joined when either counts the other among its neighbors."""
    while True:
        neighbors = min(neighbors, len(distances) - 1)
        reaches = reaches_of(distances, neighbors)
        joined = distances <= np.maximum(reaches, reaches[:, None])
        if connected_components(joined, directed=False)[0] == 1:
            # SciPy reads a length near zero as no edge, which would part points that coincide.
            return neighbors, reaches, np.where(joined, np.maximum(distances, 1e-7), 0)
        neighbors += 1 + neighbors // 4


def _leading(kernel: Doubles, dimensions: int) -> tuple[Doubles, Doubles]:
    count = len(kernel)
    values, vectors = eigh(kernel, subset_by_index=(max(count - dimensions, 0), count - 1))
    kept = np.flatnonzero(values > NEGLIGIBLE * values[-1])[::-1]
    return values[kept], vectors[:, kept]
