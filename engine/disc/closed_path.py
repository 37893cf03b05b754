"""The cheapest closed path through the unwrapped patch (sections 2.3.2 to 2.3.4)."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.kernels import kernel, subkernel

MAX_STEP = 1
"""The paper's ⌊M/2⌋: how many samples the border may move from one ray to the next."""
MARGIN = 2 * MAX_STEP
UNREACHED = np.float32(1e30)


def region_cost(probability: Floats) -> Floats:
    """Eq. 3, negated so that the likeliest region costs least."""
    gain = 2 * probability - 1
    return np.asarray(gain - np.cumsum(gain, axis=1), np.float32)


def closed_path(cost: Floats) -> Ints:
    """For each ray (row), the sample (column) on the cheapest path that ends where it began."""
    rays, samples = cost.shape
    paths = np.zeros((samples + 2, rays), np.int32)
    paths[-1] = samples - 1
    totals, table = np.empty(samples, np.float32), np.empty((rays + 1, samples + 2 * MARGIN), np.float32)
    _divide_and_conquer(np.ascontiguousarray(cost, np.float32), paths, totals, table)
    return np.asarray(paths[1 + totals.argmin()])


@kernel
def _divide_and_conquer(cost: Floats, paths: Ints, totals: Floats, table: Floats) -> None:
    """Chen, Wang and Wu: optimal paths need not cross, so each is sought between two already found.

    Row s + 1 of `paths` is the path from sample s; the first and last rows are the graph's edges.
    The recursion is unrolled: each round halves the gap between the known paths.
    """
    samples = len(totals)
    gap = 1
    while 2 * gap <= samples:
        gap *= 2
    while gap:
        for row in range(gap, samples + 1, 2 * gap):
            lower, upper = paths[row - gap], paths[min(row + gap, samples + 1)]
            _fill_table(cost, row - 1, lower, upper, table)
            totals[row - 1] = table[-1, row - 1 + MARGIN]
            _trace_back(table, row - 1, paths[row])
        gap //= 2


@subkernel
def _fill_table(cost: Floats, start: int, lower: Ints, upper: Ints, table: Floats) -> None:
    """The least cost of reaching each vertex from `start`. The table's last row is ray 0 again.

    Sample s is column s + MARGIN, and the columns just beyond the bounds are marked unreached.
    """
    rays = len(cost)
    for column in range(table.shape[1]):
        table[0, column] = 0 if column == start + MARGIN else UNREACHED
    for step in range(1, rays + 1):
        ray = step if step < rays else 0
        first, last = np.intp(lower[ray]) + MARGIN, np.intp(upper[ray]) + MARGIN
        for column in range(first, last + 1):
            least = UNREACHED
            for move in range(-MAX_STEP, MAX_STEP + 1):
                least = min(least, table[step - 1, np.uintp(column + move)])
            table[step, np.uintp(column)] = least + cost[ray, np.uintp(column - MARGIN)]
        for beyond in range(1, MARGIN + 1):
            table[step, np.uintp(first - beyond)] = table[step, np.uintp(last + beyond)] = UNREACHED


@subkernel
def _trace_back(table: Floats, start: int, path: Ints) -> None:
    column = start + MARGIN
    for ray in range(len(path) - 1, -1, -1):
        after, least = column, UNREACHED
        for move in range(-MAX_STEP, MAX_STEP + 1):
            total = table[ray, np.uintp(after + move)]
            column, least = (after + move, total) if total < least else (column, least)
        path[ray] = column - MARGIN
