import numpy as np
import pytest
from scipy.spatial.distance import cdist

from engine.disc.classifier import NeighborVotes
from engine.lab.discs.borders import distances_to, two_way_error
from engine.lab.discs.neighbors import NEIGHBORS, tabulate_votes
from engine.lab.discs.selection import floating_selection


def circle(radius, count=200):
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return radius * np.column_stack([np.cos(angles), np.sin(angles)]).astype(np.float32)


def test_tabulated_votes_agree_with_polling_the_neighbors_of_each_pixel():
    random = np.random.default_rng(0)
    samples = random.standard_normal((16384, 2), np.float32)
    labels = np.hypot(*samples.T) + random.normal(0, 0.2, len(samples)) < 1.1
    classifier = NeighborVotes.from_model(tabulate_votes(samples, labels, 11).to_model("x"), "x")
    pixels = random.standard_normal((300, 2), np.float32)
    exact = labels[cdist(pixels, samples).argpartition(NEIGHBORS)[:, :NEIGHBORS]].mean(axis=1)
    assert np.abs(classifier.probability(pixels.T) - exact).mean() < 0.06


def test_selection_drops_a_feature_that_later_ones_make_harmful():
    """Forward selection alone keeps a, which is the best single feature."""
    errors = {"a": 5, "b": 6, "c": 7, "ab": 4, "ac": 4.5, "bc": 2, "abc": 3}
    assert floating_selection("abcd", lambda names: errors.get("".join(names), 9), most=4) == ["b", "c"]


def test_selection_stops_when_a_feature_gains_too_little_or_the_set_is_full():
    assert floating_selection("abc", lambda names: 1 - 0.001 * len(names), most=3) == ["a"]
    assert floating_selection("abc", lambda names: 1 / len(names), most=2) == ["a", "b"]


def test_border_distances_reach_the_sides_not_just_the_corners():
    square = np.array([[0, 0], [10, 0], [10, 10], [0, 10]], np.float32)
    assert distances_to(np.array([[5, 1], [-3, -4], [-2, 5]], np.float32), square) == pytest.approx([1, 5, 2])


def test_a_border_that_hugs_only_part_of_the_truth_has_an_error():
    assert two_way_error(circle(12), circle(10)) == pytest.approx(2, abs=0.01)
    assert two_way_error(circle(10)[:20], circle(10)) > 3
