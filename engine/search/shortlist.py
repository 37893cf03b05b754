"""Orders a gallery by how alike its stored projections are to a probe's."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from engine.arrays import Ints
from engine.kernels import kernel

SAMPLED_FOR_EACH = 500
"""Rows sampled for each row of a shortlist, to find the score that it takes to be on it."""
PROJECTION_SIZE = 256
"""Bytes: 100,000 projections are then read in a few milliseconds."""
Projections = NDArray[np.int8]
"""(n, PROJECTION_SIZE), of one length, so that inner products order them as distances do. Zeros: no disc."""


def likeness(gallery: Projections, probes: Projections) -> Ints:
    """For each row of the gallery, its largest inner product with any of the probe's projections."""
    best = np.empty(len(gallery), np.int32)
    if gallery.shape[1] != PROJECTION_SIZE:
        raise ValueError(f"A projection has {PROJECTION_SIZE} entries, not {gallery.shape[1]}.")
    _largest_products(_read_only(gallery), probes.astype(np.int16, order="C"), best)
    return best


def best_rows(merits: NDArray[Any], count: int) -> list[int]:
    """Up to `count` rows whose merit is above zero, the best first."""
    # The best of a sample bounds the best of all from below, which spares sorting most of a large gallery.
    sample = merits[:: max(1, len(merits) // (max(count, 1) * SAMPLED_FOR_EACH))]
    least = np.sort(sample)[-count] if 0 < count < len(sample) else 0
    rows = np.flatnonzero(merits >= least if least > 0 else merits > 0)
    return list(rows[np.argsort(-merits[rows], kind="stable")[:count]].tolist())


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    """One kind of array, so that the kernel is compiled once."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


@intrinsic  # type: ignore[untyped-decorator]
def _inner_product(typing: Any, gallery: Any, row: Any, probes: Any, probe: Any) -> Any:
    """gallery[row] @ probes[probe], as sums of pairs of 16-bit products.

    Processors have one instruction for that. From a plain loop, the compiler makes code half as fast.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide = ir.VectorType(ir.IntType(32), PROJECTION_SIZE)

        def load(place: int) -> Any:
            data = context.make_array(signature.args[place])(context, builder, arguments[place]).data
            entry = context.get_value_type(signature.args[place].dtype)
            rows = builder.bitcast(data, ir.VectorType(entry, PROJECTION_SIZE).as_pointer())
            return builder.sext(builder.load(builder.gep(rows, [arguments[place + 1]]), align=1), wide)

        def pick(values: Any, lanes: range) -> Any:
            return builder.shuffle_vector(
                values, values, ir.VectorType(ir.IntType(32), len(lanes))(list(lanes))
            )

        products = builder.mul(load(0), load(2))
        sums = builder.add(*(pick(products, range(odd, PROJECTION_SIZE, 2)) for odd in (0, 1)))
        while (count := sums.type.count) > 1:
            sums = builder.add(pick(sums, range(count // 2)), pick(sums, range(count // 2, count)))
        return builder.extract_element(sums, ir.IntType(32)(0))

    return types.int32(gallery, types.intp, probes, types.intp), emit


@kernel
def _largest_products(gallery: Projections, probes: NDArray[np.int16], best: Ints) -> None:
    for row in range(len(gallery)):
        largest = np.int32(-(2**31))
        for probe in range(len(probes)):
            largest = max(largest, _inner_product(gallery, row, probes, probe))
        best[row] = largest
