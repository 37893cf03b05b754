import numpy as np
import pytest

from engine.search.shortlist import PROJECTION_SIZE, blank_rows, shortlist


def projections(count, seed):
    return np.random.default_rng(seed).integers(-127, 128, (count, PROJECTION_SIZE), np.int8)


@pytest.mark.parametrize(("size", "count"), [(1, 5), (50, 50), (30_001, 10)])
@pytest.mark.parametrize("anchors", [1, 3, 4, 9])
def test_the_shortlist_equals_sorting_every_inner_product(size, count, anchors):
    gallery, probes = projections(size, 0), projections(anchors, 1)
    best = (gallery.astype(float) @ probes.T).max(axis=1)
    assert shortlist(gallery, probes, count) == np.argsort(-best, kind="stable")[:count].tolist()


def test_only_rows_of_nothing_but_zeros_are_blank():
    gallery = projections(10, 0)
    gallery[[2, 7]] = 0
    gallery[4, :-1] = 0
    assert blank_rows(gallery) == [2, 7]
