"""Each published feature set as one vector in rank order: how it embeds, and how well it tells eyes apart."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import pdist

from engine import extract_file
from engine.arrays import Doubles, Mask
from engine.features import published_features
from engine.lab.embedding import fit_isomap, plain_mds, whitened
from engine.lab.evaluation.labels import Label
from engine.lab.evaluation.rates import ErrorRates
from engine.lab.evaluation.scoring import Sample, numbered

ROWS = 6
"""Triangles, or branches, in a vector. Mahalanobis distance needs several photographs for each entry."""
NEIGHBORS, DIMENSIONS = 10, 18
MOST_LANDMARKS = 1000
"""Further photographs are projected as new points."""
FEWEST_DISTINCT = 4


@dataclass(frozen=True, eq=False)
class Described:
    sample: Sample
    vectors: dict[str, Doubles]
    """Padded with zeros where a photograph has too few branches."""


@dataclass(frozen=True, eq=False)
class FeatureSet:
    name: str
    points: Doubles
    """The vectors, in coordinates where distance is Mahalanobis distance."""
    geodesics: Doubles
    """Between each pair of landmarks."""
    isomap: Doubles
    mds: Doubles


def describe(label: Label) -> Described:
    analysis = extract_file(label.path)
    vectors = {
        name: np.pad(rows, ((0, ROWS), (0, 0)))[:ROWS].ravel()
        for name, rows in published_features(analysis).items()
    }
    return Described(Sample(label, analysis.template, analysis.quality), vectors)


def feature_sets(described: Sequence[Described]) -> list[FeatureSet]:
    """Those in which enough photographs differ to be embedded."""
    sets = []
    for name in described[0].vectors if described else ():
        vectors = np.array([each.vectors[name] for each in described])
        if len(np.unique(vectors[:MOST_LANDMARKS], axis=0)) >= FEWEST_DISTINCT:
            sets.append(_embedded(name, whitened(vectors)))
    return sets


def genuine_mask(described: Sequence[Described]) -> Mask:
    """For each pair, in the order (0, 1), (0, 2), ..., (1, 2), ..."""
    return np.asarray(pdist(numbered(each.sample.label.eye for each in described)[:, None]) == 0)


def equal_error_rate(scores: np.typing.NDArray[np.floating], genuine: Mask) -> float | None:
    """None without both genuine and impostor pairs."""
    return ErrorRates(scores[genuine], scores[~genuine]).eer() if 0 < genuine.sum() < len(genuine) else None


def ranked_vector_rates(described: Sequence[Described]) -> dict[str, float]:
    genuine = genuine_mask(described)
    if not 0 < genuine.sum() < len(genuine):
        return {}
    return {
        each.name: equal_error_rate(-pdist(each.points), genuine) or 0 for each in feature_sets(described)
    }


def _embedded(name: str, points: Doubles) -> FeatureSet:
    landmarks = points[:MOST_LANDMARKS]
    embedding = fit_isomap(landmarks, NEIGHBORS, DIMENSIONS)
    geodesics = embedding.geodesics[np.triu_indices(len(landmarks), 1)]
    isomap = embedding.isomap.project(points.astype(np.float32)).astype(np.float64)
    return FeatureSet(name, points, geodesics, isomap, plain_mds(landmarks, 2))
