"""The kernels of a network. Feature maps are (row, column, channel), with a margin of zeros on every side."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.kernels import kernel
from engine.kernels.lanes import LANES, add, add_product, load, store_above

MARGIN = 2
RUN = 6
"""Output pixels computed together: twelve AVX2 registers of sums leave four for the operands."""


@kernel
def convolve(
    source: Floats, weights: Floats, bias: Floats, stride: int, floor: float, spans: Ints, target: Floats
) -> None:
    """Write max(convolution + bias, floor) to each row y of `target`, from spans[y, 0] to spans[y, 1].

    `weights` is (output channel // LANES, kernel row, kernel column × input channel, LANES).
    """
    groups, side, taps, _ = weights.shape
    _, source_width, depth = source.shape
    _, target_width, channels = target.shape
    corner = MARGIN - (side - stride + 1) // 2
    step = stride * depth
    least = np.float32(floor)
    for y in range(len(spans)):
        for start in range(spans[y, 0], spans[y, 1], RUN):
            x = min(start, target_width - 2 * MARGIN - RUN)
            for group in range(groups):
                a = b = c = d = e = f = load(bias, group * LANES)
                tap = group * side * taps * LANES
                for row in range(side):
                    first = ((y * stride + corner + row) * source_width + x * stride + corner) * depth
                    for at in range(first, first + taps):
                        weight = load(weights, tap)
                        tap += LANES
                        a = add_product(source, at, weight, a)
                        b = add_product(source, at + step, weight, b)
                        c = add_product(source, at + 2 * step, weight, c)
                        d = add_product(source, at + 3 * step, weight, d)
                        e = add_product(source, at + 4 * step, weight, e)
                        f = add_product(source, at + 5 * step, weight, f)
                out = ((y + MARGIN) * target_width + x + MARGIN) * channels + group * LANES
                store_above(target, out, a, least)
                store_above(target, out + channels, b, least)
                store_above(target, out + 2 * channels, c, least)
                store_above(target, out + 3 * channels, d, least)
                store_above(target, out + 4 * channels, e, least)
                store_above(target, out + 5 * channels, f, least)


@kernel
def add_enlarged(coarse: Floats, fine: Floats, target: Floats) -> None:
    """target = fine + coarse, each pixel of `coarse` repeated to cover `fine`."""
    height, width, channels = fine.shape
    factor = (height - 2 * MARGIN) // (len(coarse) - 2 * MARGIN)
    for y in range(MARGIN, height - MARGIN):
        below = (y - MARGIN) // factor + MARGIN
        for column in range(MARGIN, coarse.shape[1] - MARGIN):
            for repeat in range(factor):
                x = (column - MARGIN) * factor + repeat + MARGIN
                for channel in range(0, channels, LANES):
                    at = (y * width + x) * channels + channel
                    lanes = load(coarse, (below * coarse.shape[1] + column) * channels + channel)
                    store_above(target, at, add(lanes, load(fine, at)), np.float32(-np.inf))
