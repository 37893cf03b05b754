"""Orders a gallery by its patches: those that look like the probe's vote, if they agree on one alignment."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Ints
from engine.kernels import kernel, subkernel
from engine.search.codes import PLACE_STEP, PLACES, STORED, WAYS
from engine.search.hits import Hits, hits_in
from engine.search.index import Index
from engine.search.patches import Patches
from engine.search.queries import Look, Queries, queries_of

SAME_FACTOR, SAME_PLACE, DRIFT = 0.3, 12.0, 0.13
"""Two hits agree if their turns are this close, and their places within these pixels plus this share of their
distance. A patch's direction is good to a few degrees, and its stored place to 8 pixels."""
APART = 70.0
"""Pixels. Nearer patches overlap, so the second is only in part new evidence."""

PAIR = np.dtype(
    [
        ("stored", "c8"),
        ("seen", "c8"),
        ("factor", "c8"),
        ("weight", "f4"),
        ("place", "u2"),
        ("mirrored", "?"),
    ],
    align=True,
)
"""Where a patch lies in the enrolled capture (mirrored, if the probe is) and in the probe, and the turn and
scale from the one to the other."""
Pairs = NDArray[Any]

_WAYS = np.exp(2j * np.pi * np.arange(WAYS) / WAYS)


def votes(index: Index, patches: Patches, look: Look) -> Floats:
    """For each row, the weight of its patches that agree on one alignment."""
    queries = queries_of(patches, look)
    return np.concatenate([_agreements(*hits_in(segment, queries), queries) for segment in index.segments])


@kernel
def _agreements(hits: Hits, last_hits: Ints, queries: Queries) -> Floats:
    totals, pairs = np.zeros(len(last_hits), np.float32), np.empty(STORED, PAIR)
    for row in range(len(last_hits)):
        if last_hits[row] >= 0 and hits[last_hits[row]].next >= 0:  # one hit alone says nothing
            totals[row] = _best_agreement(pairs[: _pair_up(hits, last_hits[row], queries, pairs)])
    return totals


@subkernel
def _pair_up(hits: Hits, at: int, queries: Queries, pairs: Pairs) -> int:
    """Fill `pairs` with the best hit on each of a row's patches, and return their count."""
    count = 0
    while at >= 0:
        hit, slot = hits[at], 0
        at = hit.next
        while slot < count and pairs[slot].place != hit.place:
            slot += 1
        if slot == count or hit.weight > pairs[slot].weight:
            pair, count = pairs[slot], max(count, slot + 1)
            pair.place, pair.weight, pair.mirrored = hit.place, hit.weight, queries.mirrored[hit.query]
            stored = complex(hit.place % PLACES + 0.5, hit.place // PLACES % PLACES + 0.5) * PLACE_STEP
            way = _WAYS[hit.place // PLACES**2]
            pair.stored, pair.seen = (
                stored.conjugate() if pair.mirrored else stored,
                queries.places[hit.query],
            )
            pair.factor = queries.frames[hit.query] * (way if pair.mirrored else way.conjugate())
    return count


@subkernel
def _size(z: complex) -> float:
    return math.sqrt(z.real * z.real + z.imag * z.imag)


@subkernel
def _best_agreement(pairs: Pairs) -> float:
    best = 0.0
    for i in range(len(pairs)):
        first, total, slack = pairs[i], pairs[i].weight, SAME_FACTOR * _size(pairs[i].factor)
        for j in range(len(pairs)):
            other = pairs[j]
            if (other.mirrored == first.mirrored) & (_size(other.factor - first.factor) < slack):
                step = other.stored - first.stored
                off = other.seen - first.seen - (first.factor + other.factor) * step * 0.5
                if _size(off) < SAME_PLACE + DRIFT * _size(step):
                    total += other.weight * min(1.0, _size(step) / APART)
        best = max(best, total)
    return best
