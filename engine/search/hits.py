"""Finds the stored patches that look like a probe's, and weighs each by how alike and how rare it is."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Ints
from engine.kernels import kernel, subkernel
from engine.kernels.lanes import LANES, count_bits, prefetch
from engine.search.codes import CHECK_BITS, KEY_SHIFT, PLACE_BITS, Words
from engine.search.index import Segment
from engine.search.queries import Queries

MOST_DIFFERING = 8
"""Signs of the check. A posting that differs in more is not weighed."""
BEST_VOTE = 8.0
"""The weight of a usual patch that agrees in every sign. One that is e times rarer gains 1."""
USUAL, PRIOR_ROWS = 0.003, 1000
"""The share of rows that a usual patch comes near. A segment is taken to have this many more rows with that
share, so that a small one's luck counts for little."""
FEWEST_KEPT, KEPT = 12, 0.001
"""A query keeps its best hits: this many, for the captures of one eye, and this share of the rows."""
MOST_NEAR, GRADES = 2048, 64
"""Postings weighed for one query, and the steps of cost by which the best are picked."""

HIT = np.dtype([("next", "i4"), ("place", "u2"), ("query", "u2"), ("weight", "f4")])
"""A row's hits form a list, which ends at -1."""
Hits = NDArray[Any]

_CHECK = np.uint64((1 << CHECK_BITS) - 1 << PLACE_BITS)


@subkernel
def _sift(postings: Words, start: int, end: int, word: np.uint64, near: Words, count: int) -> int:
    """Add to `near` those postings that are near `word`. Returns its new count."""
    last = np.uint64(count)
    for at in range(start, min(end, start + len(near) - count)):
        near[last] = posting = postings[np.uint32(at)]
        last += np.uint64(count_bits((posting ^ word) & _CHECK) <= MOST_DIFFERING)
    return int(np.int64(last))


@subkernel
def _tabulate(costs: Floats, table: Floats) -> None:
    """For each byte of the check, the cost of each set of signs that may differ."""
    for byte in range(CHECK_BITS // 8):
        table[byte, 0] = 0
        for bit in range(8):
            cost, known, added = costs[8 * byte + bit], table[byte, : 1 << bit], table[byte, 1 << bit :]
            for i in range(len(known)):
                added[i] = known[i] + cost


@subkernel
def _cost(differing: np.uint64, table: Floats) -> np.float32:
    total = np.float32(0)
    for byte in range(CHECK_BITS // 8):
        total += table[byte, np.uint8(differing >> np.uint64(PLACE_BITS + 8 * byte))]
    return total


@subkernel
def _gather(segment: Segment, queries: Queries, query: int, near: Words, costs: Floats, table: Floats) -> int:
    """Fill `near` and `costs` with the postings near a query, and return their count."""
    _tabulate(queries.costs[query], table)
    count, word, starts = 0, queries.words[query], segment.starts
    for key in queries.keys[min(query + 1, len(queries.keys) - 1)]:
        for at in range(starts[key], min(starts[key + 1], starts[key] + 8 * LANES), LANES):
            prefetch(segment.postings, at)
    for bucket in range(queries.keys.shape[1]):
        key, before = queries.keys[query, bucket], count
        count = _sift(segment.postings, starts[key], starts[key + 1], word, near, count)
        for i in range(before, count):
            costs[i] = queries.key_costs[query, bucket] + _cost(near[i] ^ word, table)
    return count


@subkernel
def _cutoff(costs: Floats, limit: float, most: int, tally: Ints) -> float:
    """The cost, at most `limit`, below which there are no more than `most`."""
    if len(costs) <= most:
        return limit
    for grade in range(GRADES):
        tally[grade] = 0
    for cost in costs:
        tally[min(GRADES - 1, int(cost * (GRADES / (2 * BEST_VOTE))))] += 1
    total = 0
    for grade in range(GRADES):
        total += tally[grade]
        if total > most:
            return min(limit, max(grade, 1) * (2 * BEST_VOTE / GRADES))
    return limit


@kernel
def hits_in(segment: Segment, queries: Queries) -> tuple[Hits, Ints]:
    """The hits, and for each row its last one."""
    rows = len(segment.projections)
    most = FEWEST_KEPT + int(KEPT * rows)
    hits, count = np.empty(most * len(queries.words), HIT), 0
    last_hits = np.full(rows, -1, np.int32)
    near, costs, tally = (
        np.empty(MOST_NEAR, np.uint64),
        np.empty(MOST_NEAR, np.float32),
        np.empty(GRADES, np.int32),
    )
    table = np.empty((CHECK_BITS // 8, 256), np.float32)
    for query in range(len(queries.words)):
        found = _gather(segment, queries, query, near, costs, table)
        best = BEST_VOTE - math.log((found / USUAL + PRIOR_ROWS) / (rows + PRIOR_ROWS))
        cutoff, end = _cutoff(costs[:found], best, most, tally), count + most
        for i in range(found):
            if costs[i] < cutoff and count < end:
                hit, row = hits[count], near[i] >> KEY_SHIFT
                hit.next, hit.place, hit.query, hit.weight = (
                    last_hits[row],
                    np.uint16(near[i]),
                    query,
                    best - costs[i],
                )
                last_hits[row], count = count, count + 1
    return hits, last_hits
