import numpy as np
import pytest

from engine.search.shortlist import PROJECTION_SIZE, best_rows, likeness


def projections(count, seed):
    return np.random.default_rng(seed).integers(-127, 128, (count, PROJECTION_SIZE), np.int8)


@pytest.mark.parametrize(("size", "count"), [(1, 5), (50, 50), (30_001, 10)])
@pytest.mark.parametrize("anchors", [1, 3, 4, 9])
def test_the_shortlist_equals_sorting_every_inner_product(size, count, anchors):
    gallery, probes = projections(size, 0), projections(anchors, 1)
    best = (gallery.astype(float) @ probes.T).max(axis=1)
    order = np.argsort(-best, kind="stable")
    assert best_rows(likeness(gallery, probes), count) == order[best[order] > 0][:count].tolist()
