"""What a probe asks of the index: for each of its patches, the keys to try and the signs to expect."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.search.codes import CHECK_BITS, KEY_SHIFT, SIGNS, Words, shipped_coder, signs_of
from engine.search.patches import MIRRORS, TURNS, Patches, Places

DOUBTFUL = 8
"""The signs of a key, nearest to zero, that may be tried the other way."""
SUREST = 5.0
"""A value farther from zero than this makes its sign no surer."""

_ALL_SUBSETS = np.arange(1 << DOUBTFUL) >> np.arange(DOUBTFUL)[:, None] & 1
_SUBSETS = _ALL_SUBSETS[:, np.argsort(np.arange(1, DOUBTFUL + 1) @ _ALL_SUBSETS, kind="stable")].astype(
    np.float32
)
"""(sign, subset): the ways to change them, the likeliest first. The second is about twice as far from zero as
the first, and so on."""


@dataclass(frozen=True)
class Look:
    """How much of the index a vote reads."""

    patches: int
    """The probe's steadiest."""
    buckets: int
    """For each of them, in each view."""
    scale: float = 1.0
    """The probe's size over the enrolled capture's."""


class Queries(NamedTuple):
    """A row for each view of each patch."""

    places: Places
    frames: Places
    mirrored: Mask
    words: Words
    costs: Floats
    """(query, sign): what a vote loses if that sign differs. They average 1."""
    keys: Ints
    key_costs: Floats
    """Both are (query, bucket)."""


def queries_of(patches: Patches, look: Look) -> Queries:
    """`patches` come with the steadiest first."""
    places, frames = patches.places[: look.patches], patches.ways[: look.patches] * np.float32(look.scale)
    values = shipped_coder()(patches.read(places, frames), len(TURNS)).reshape(-1, SIGNS)
    costs, words = np.minimum(np.abs(values), SUREST), signs_of(values)
    costs /= costs.mean(axis=1, keepdims=True)
    doubtful, subsets = np.argsort(costs[:, CHECK_BITS:], axis=1)[:, :DOUBTFUL], _SUBSETS[:, : look.buckets]
    return Queries(
        np.tile(places, len(TURNS)),
        np.outer(TURNS, frames).astype(np.complex64).ravel(),
        MIRRORS.repeat(len(places)),
        words,
        costs,
        (words >> KEY_SHIFT).astype(np.int32)[:, None]
        ^ ((1 << doubtful).astype(np.float32) @ subsets).astype(np.int32),
        np.take_along_axis(costs[:, CHECK_BITS:], doubtful, axis=1) @ subsets,
    )
