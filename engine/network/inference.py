"""A network as a list of layers, and its forward pass."""

import functools
import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.kernels.lanes import LANES
from engine.models import Model, load_model
from engine.network.convolution import MARGIN, add_enlarged, convolve

CACHE_LINE = 64


@dataclass(frozen=True)
class Layer:
    """A convolution of the previous layer's output. All but the last are rectified."""

    channels: int
    """A multiple of LANES."""
    side: int = 3
    stride: int = 1
    joins: int | None = None
    """An earlier layer to whose output this one's is added, enlarged to fit."""


def _aligned_zeros(*shape: int) -> Floats:
    """Vector loads that straddle cache lines take twice as long."""
    count = int(np.prod(shape))
    spare = np.zeros(count + CACHE_LINE, np.float32)
    skip = -spare.ctypes.data % CACHE_LINE // spare.itemsize
    return spare[skip : skip + count].reshape(shape)


def _blank_map(side: int, channels: int) -> Floats:
    return _aligned_zeros(side + 2 * MARGIN, side + 2 * MARGIN, channels)


def _interior(feature_map: Floats) -> Floats:
    return feature_map[MARGIN:-MARGIN, MARGIN:-MARGIN]


def _packed(weights: Floats) -> Floats:
    """(output, input, row, column) weights in the order in which `convolve` reads them."""
    outputs, inputs, side, _ = weights.shape
    packed = _aligned_zeros(outputs // LANES, side, side * inputs, LANES)
    packed[:] = weights.reshape(-1, LANES, inputs, side, side).transpose(0, 3, 4, 2, 1).reshape(packed.shape)
    return packed


def _spans(side: int, round_field: bool) -> Ints:
    """The columns to compute in each row: all, or those within the inscribed circle."""
    from_middle = np.abs(np.arange(side) + 0.5 - side / 2)
    reach = np.sqrt((side / 2 + 0.5) ** 2 - from_middle**2) if round_field else np.full(side, side)
    return np.column_stack([side / 2 - reach, side / 2 + reach + 1]).clip(0, side).astype(np.int32)


class Network(threading.local):
    """Runs on square inputs of one size. Each thread gets feature maps of its own, and reuses them."""

    def __init__(self, layers: Sequence[Layer], model: Model, side: int, round_field: bool = False) -> None:
        self._layers = layers
        self._weights = [_packed(model[f"weights{i}"]) for i in range(len(layers))]
        self._biases = [model[f"bias{i}"].astype(np.float32) for i in range(len(layers))]
        self._input = _blank_map(side, model["weights0"].shape[1])
        self._convolved: list[Floats] = []
        self._outputs: list[Floats] = []
        self._spans: list[Ints] = []
        for layer in layers:
            side //= layer.stride
            self._spans.append(_spans(side, round_field))
            self._convolved.append(_blank_map(side, layer.channels))
            if layer.joins is None:
                self._outputs.append(self._convolved[-1])
            else:
                side = len(_interior(self._outputs[layer.joins]))
                self._outputs.append(_blank_map(side, layer.channels))

    def __call__(self, image: Floats) -> Floats:
        """The last layer's (row, column, channel) output, valid until this thread's next call."""
        _interior(self._input)[:] = np.atleast_3d(image)
        source = self._input
        for i, layer in enumerate(self._layers):
            floor = -np.inf if i == len(self._layers) - 1 else 0.0
            target = self._convolved[i]
            convolve(source, self._weights[i], self._biases[i], layer.stride, floor, self._spans[i], target)
            source = self._outputs[i]
            if layer.joins is not None:
                add_enlarged(target, self._outputs[layer.joins], source)
        return _interior(source)


@functools.cache
def saved_network(name: str, layers: tuple[Layer, ...], side: int, round_field: bool = False) -> Network:
    return Network(layers, load_model(name), side, round_field)
