import numpy as np
import pytest
from scipy.spatial.distance import pdist

from engine.lab import embedding
from engine.lab.embedding import additive_constant, centered, fit_isomap, plain_mds, whitened


def rolled_sheet(count, seed):
    """Points on a spiral band, and how far along it each lies."""
    random = np.random.default_rng(seed)
    turn = np.sqrt(random.uniform(20, 120, count))
    return np.column_stack([turn * np.cos(turn), turn * np.sin(turn), random.uniform(0, 6, count)]), turn**2


@pytest.fixture(scope="module")
def fitted():
    return fit_isomap(rolled_sheet(250, 0)[0], neighbors=8, dimensions=3)


def test_the_additive_constant_is_the_least_that_makes_the_kernel_positive_semidefinite(fitted):
    spectrum = np.linalg.eigvalsh(fitted.kernel)
    assert spectrum[0] > -1e-9 * spectrum[-1]
    less = fitted.geodesics + 0.9 * fitted.isomap.constant * (1 - np.eye(250))
    assert np.linalg.eigvalsh(centered(less**2))[0] < -1e-6 * spectrum[-1]


def test_large_sets_get_the_same_constant_by_iteration(fitted, monkeypatch):
    monkeypatch.setattr(embedding, "DENSE_LIMIT", 0)
    assert additive_constant(fitted.geodesics) == pytest.approx(fitted.isomap.constant, rel=1e-4)


def test_training_points_project_onto_themselves(fitted):
    projected = fitted.isomap.project(fitted.isomap.landmarks)
    assert np.abs(projected - fitted.points).max() < 0.01 * np.abs(fitted.points).max()


def test_new_points_are_unrolled_where_plain_mds_fails(fitted):
    points, along = rolled_sheet(100, 1)
    assert abs(np.corrcoef(fitted.isomap.project(points.astype(np.float32))[:, 0], along)[0, 1]) > 0.99
    assert abs(np.corrcoef(plain_mds(points, 1)[:, 0], along)[0, 1]) < 0.9


def test_distances_between_whitened_points_are_mahalanobis_distances():
    points = np.random.default_rng(0).normal(size=(40, 3)) @ [[5, 1, 0], [0, 0.1, 2], [0, 0, 30]]
    assert np.allclose(pdist(whitened(points)), pdist(points, "mahalanobis"))


def test_far_apart_clusters_and_repeated_points_are_still_embedded():
    points = np.random.default_rng(0).normal(size=(20, 2))
    assert np.isfinite(fit_isomap(np.vstack([points, points, points + 100]), 3, 2).points).all()
