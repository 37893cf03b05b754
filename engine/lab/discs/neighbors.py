"""Works out a kNN classifier's answers ahead of time."""

import numpy as np
from scipy.spatial import KDTree

from engine.arrays import Floats, Mask
from engine.disc.classifier import NeighborVotes

NEIGHBORS = 31
"""The k of P = n_c / k."""


def tabulate_votes(samples: Floats, labels: Mask, depth: int) -> NeighborVotes:
    """Halve (sample, feature) rows `depth` times, then poll the neighbors of each cell's center.

    Each cut is a median of the feature that best tells the classes apart there, so that cells are
    narrow where the vote changes. Distances are in standard deviations of each feature.
    """
    count = len(samples) >> depth << depth
    samples, labels = samples[:count], labels[:count]
    members = np.arange(count)[None]
    axes, cuts = [], []
    for _ in range(depth):
        values, classes = samples[members], labels[members].astype(np.float32)
        centered = values - values.mean(axis=1, keepdims=True)
        spread = np.sqrt(np.einsum("nmf,nmf->nf", centered, centered)) + 1e-9
        axis = np.abs(np.einsum("nmf,nm->nf", centered, classes) / spread).argmax(axis=1)
        along = np.take_along_axis(values, axis[:, None, None], axis=2)[..., 0]
        half = along.shape[1] // 2
        order = along.argpartition(half, axis=1)
        axes.append(axis)
        cuts.append(np.take_along_axis(along, order[:, half, None], axis=1)[:, 0])
        members = np.take_along_axis(members, order, axis=1).reshape(-1, half)
    unit = samples.std(axis=0) + 1e-9
    tree = KDTree(samples / unit, balanced_tree=False, compact_nodes=False)
    _, nearest = tree.query(samples[members].mean(axis=1) / unit, NEIGHBORS)
    votes = labels[nearest].mean(axis=1, dtype=np.float32)
    return NeighborVotes(np.concatenate(axes).astype(np.int32), np.concatenate(cuts), votes)
