"""A patch as one 64-bit word: 48 signs that say what it looks like, and 16 bits that say where it lies."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats
from engine.matching.samples import SIZE
from engine.matching.template import Template
from engine.models import Model, load_model
from engine.search.patches import Patches, Places, in_each_view, spread_out

Words = NDArray[np.uint64]

KEY_BITS, CHECK_BITS, PLACE_BITS = 16, 32, 16
"""From the top. The key picks a bucket of the index, and the check sifts the bucket."""
SIGNS = KEY_BITS + CHECK_BITS
KEY_SHIFT = np.uint64(CHECK_BITS + PLACE_BITS)
PLACES, WAYS = 32, 64
"""Steps across the working image, and around the circle."""
PLACE_STEP = SIZE / PLACES
STORED, STORED_SPACING = 88, 16.0
"""Patches kept of a capture, and the pixels between them if it has enough. With these, a template and its
search entry stay within 8 KB."""
STEADY, CLARITY = 3.0, 0.4
"""A value this far from zero has as steady a sign as any. The clearest patch gains the second on that."""


@dataclass(frozen=True, eq=False)
class Coder:
    """A small network from a patch's readings to SIGNS values, whose signs are its code."""

    views: Floats
    """The first layer's weights for each of a patch's four views."""
    later: Sequence[Floats]
    biases: Sequence[Floats]

    @classmethod
    def of(cls, layers: Sequence[tuple[Floats, Floats]]) -> "Coder":
        (first, *later), biases = zip(*layers, strict=True)
        return cls(np.array([each.T for each in in_each_view(first.T)]), later, biases)

    def __call__(self, readings: Floats, views: int = 1) -> Floats:
        """(view, patch, sign), for the first so many views."""
        values = readings @ self.views[:views] + self.biases[0]
        for weights, bias in zip(self.later, self.biases[1:], strict=True):
            values = np.maximum(values, 0, out=values) @ weights + bias
        return np.asarray(values)

    def to_model(self) -> Model:
        layers = zip([self.views[0], *self.later], self.biases, strict=True)
        return {f"layer{i}": np.vstack(layer).astype(np.float16) for i, layer in enumerate(layers)}


@functools.cache
def shipped_coder() -> Coder:
    """The model holds each layer's weights, with its bias as a last row."""
    layers = (layer.astype(np.float32) for _, layer in sorted(load_model("patches").items()))
    return Coder.of([(layer[:-1], layer[-1]) for layer in layers])


def signs_of(values: Floats) -> Words:
    """In their places in the word."""
    bits = np.concatenate([np.zeros((*values.shape[:-1], PLACE_BITS), bool), values > 0], axis=-1)
    return np.packbits(bits, axis=-1, bitorder="little").view("<u8")[..., 0]


@functools.lru_cache(maxsize=4)  # an enrollment asks twice: to search, and for what it stores
def steadiest_patches(template: Template) -> Patches:
    """First come those whose keys are likeliest to come out the same in another photograph."""
    patches = Patches.of(template)
    [values] = shipped_coder()(patches.read(patches.places, patches.ways))
    steadiness = np.minimum(np.abs(values[:, -KEY_BITS:]), STEADY).mean(axis=1)
    order = np.argsort(np.linspace(0, CLARITY, len(values)) - steadiness)
    return replace(patches, places=patches.places[order], ways=patches.ways[order])


def stored_words(template: Template) -> Words:
    """STORED of them. Zeros fill the place of those that a poor capture lacks."""
    patches = steadiest_patches(template)
    (x, y), order = np.array([patches.places.real, patches.places.imag]), np.arange(len(patches.places))
    chosen = spread_out(x, y, order, STORED_SPACING, STORED)
    chosen = spread_out(x, y, np.concatenate([chosen, order]), STORED_SPACING / 2, STORED)
    places, ways, words = patches.places[chosen], patches.ways[chosen], np.zeros(STORED, "<u8")
    words[: len(chosen)] = signs_of(shipped_coder()(patches.read(places, ways))[0]) | _place_bits(
        places, ways
    )
    return words


def _place_bits(places: Places, ways: Places) -> Words:
    column, row = (np.array([places.real, places.imag]) / PLACE_STEP).astype(int)
    way = np.rint(np.angle(ways) * (WAYS / (2 * np.pi))).astype(int) % WAYS
    return np.asarray((way * PLACES + row) * PLACES + column, np.uint64)
