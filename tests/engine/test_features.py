from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from engine.features import published_features


def features_of(branches, vessel_image=None):
    trace = SimpleNamespace(branches=np.array(branches, np.float32).reshape(-1, 2))
    blank = np.full((512, 512), 255, np.uint8)
    return published_features(
        SimpleNamespace(trace=trace, vessel_image=blank if vessel_image is None else vessel_image)
    )


def test_triangles_follow_the_ranks():
    features = features_of([(0, 0), (4, 0), (4, 3), (8, 6)])
    assert features["angles"][0] == pytest.approx([36.87, 90, 53.13], abs=0.01)
    assert features["distances"] ** 2 == pytest.approx(np.array([[4, 3, 5], [3, 5, 52**0.5]]))
    assert features["inner_products"][0] ** 4 == pytest.approx([16, 0, 9])


def test_an_obtuse_corner_keeps_its_sign():
    assert features_of([(0, 0), (4, 0), (8, 1)])["inner_products"][0, 1] == pytest.approx(-2)


def test_rings_count_the_fibers_that_cross_them():
    image = np.full((512, 512), 255, np.uint8)
    for end in ((300, 200), (100, 260), (200, 178)):
        cv2.line(image, (200, 200), end, 0, 3)
    assert features_of([(200, 200), (400, 400)], image)["ring_counts"].tolist() == [[3, 2, 2], [0, 0, 0]]


@pytest.mark.parametrize("count", [0, 1, 2])
def test_too_few_branches_give_no_triangles(count):
    features = features_of([(9, 9)] * count)
    assert features["angles"].shape == features["distances"].shape == (0, 3)
    assert features["ring_counts"].shape == (count, 3)
