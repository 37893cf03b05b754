from itertools import product

import numpy as np
import pytest

from engine.disc.closed_path import MAX_STEP, closed_path, region_cost


def total(cost, path):
    return cost[np.arange(len(cost)), path].sum(axis=-1)


def is_closed_and_smooth(paths):
    return (np.abs(paths - np.roll(paths, 1, axis=-1)) <= MAX_STEP).all(axis=-1)


@pytest.mark.parametrize(("rays", "samples"), [(6, 1), (6, 2), (7, 4), (6, 5), (5, 7), (5, 8)])
def test_the_path_is_the_cheapest_of_all_closed_paths(rays, samples):
    paths = np.array(list(product(range(samples), repeat=rays)))
    paths = paths[is_closed_and_smooth(paths)]
    for seed in range(40):
        cost = np.random.default_rng(seed).integers(-3, 4, (rays, samples)).astype(np.float32)
        found = closed_path(cost)
        assert is_closed_and_smooth(found)
        assert total(cost, found) == total(cost, paths).min()


def test_at_full_size_it_equals_trying_every_start():
    for seed in range(10):
        cost = np.random.default_rng(seed).normal(size=(72, 48)).astype(np.float32)
        steps = np.where(np.abs(np.subtract.outer(range(48), range(48))) <= MAX_STEP, 0, np.inf)
        from_each_start = np.where(np.eye(48), 0, np.inf)
        for row in np.roll(cost, -1, axis=0):
            from_each_start = (from_each_start[:, :, None] + steps).min(axis=1) + row
        assert total(cost, closed_path(cost)) == pytest.approx(from_each_start.diagonal().min(), abs=1e-3)


def test_the_border_encloses_the_likely_region_despite_a_hole_in_it():
    probability = np.full((20, 30), 0.1, np.float32)
    probability[:, :17] = 0.9
    probability[:, 8:11] = 0
    assert (closed_path(region_cost(probability)) == 17).all()
