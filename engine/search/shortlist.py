"""Orders a gallery by how alike its stored projections are to a probe's."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Ints
from engine.kernels import kernel

SAMPLED_FOR_EACH = 500
PROJECTION_SIZE = 256
Projections = NDArray[np.int8]
"""(n, PROJECTION_SIZE), of one length, so that inner products order them as distances do. Zeros: no disc."""


def likeness(gallery: Projections, probes: Projections) -> Ints:
    """For each row of the gallery, its largest inner product with any of the probe's projections."""
    best = np.empty(len(gallery), np.int32)
    _largest_products(_read_only(gallery), probes.astype(np.int16), best)
    return best


def shortlist(gallery: Projections, probes: Projections, count: int) -> list[int]:
    """The `count` most alike rows, the best first."""
    scores = likeness(gallery, probes)
    # The best of a sample bounds the best of all from below, which spares sorting most of a large gallery.
    sample = np.sort(scores[:: max(1, len(scores) // (count * SAMPLED_FOR_EACH))])
    rows = np.flatnonzero(scores >= sample[-count]) if len(sample) > count else np.arange(len(scores))
    return list(rows[np.argsort(-scores[rows], kind="stable")[:count]].tolist())


def blank_rows(gallery: Projections) -> list[int]:
    """The captures without a usable disc, which no order can place."""
    words = np.ascontiguousarray(gallery).view(np.uint64)
    suspects = np.flatnonzero(words[:, 0] == 0)
    return list(suspects[~words[suspects].any(axis=1)].tolist())


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    """One kind of array, so that the kernel is compiled once."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


@kernel
def _largest_products(gallery: Projections, probes: NDArray[np.int16], best: Ints) -> None:
    for row in range(len(gallery)):
        largest = np.int32(-(2**31))
        for probe in range(len(probes)):
            product = np.int32(0)
            for i in range(gallery.shape[1]):
                product = np.int32(product + np.int32(gallery[row, i]) * np.int32(probes[probe, i]))
            largest = max(largest, product)
        best[row] = largest
