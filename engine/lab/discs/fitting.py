"""Selects the disc's features by the border error that they lead to, and fits the classifier on them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from engine.arrays import Floats, Mask
from engine.disc.classifier import NeighborVotes
from engine.disc.closed_path import region_cost
from engine.disc.outline import cheapest_border
from engine.disc.polar import DISTANCE, RADII, unwrap
from engine.disc.pool import feature_maps
from engine.disc.vessel_removal import remove_vessels
from engine.lab.discs.borders import two_way_error
from engine.lab.discs.examples import Example, varied_patch
from engine.lab.discs.neighbors import tabulate_votes
from engine.lab.discs.selection import floating_selection
from engine.models import Model, Network

SEED = 4
SEVERITY = 0.6
MOST_FEATURES = 6
"""As many as the paper selects."""
SAMPLED_PATCHES, PIXELS_EACH, TRIAL_PATCHES = 640, 256, 100
TRIAL_SAMPLES, TRIAL_DEPTH, FINAL_DEPTH = 1 << 13, 9, 12
"""Selection tries hundreds of classifiers, so it tries small ones."""
BORDER_POINTS = 48
RING = (RADII[0] < DISTANCE) & (RADII[-1] > DISTANCE)


@dataclass(frozen=True, eq=False)
class Trial:
    """A patch on which a feature set is tried."""

    maps: Floats
    valid: Mask
    border: Floats


class _PatchMaker:
    def __init__(
        self, examples: Sequence[Example], vessels: NeighborVotes, network: Network, pool: Sequence[str]
    ) -> None:
        self._examples, self._vessels, self._network, self._pool = examples, vessels, network, pool

    def samples(self, random: Generator) -> tuple[Floats, Mask]:
        """The features and classes of shuffled pixels from the ring in which borders are sought."""
        samples, labels = [], []
        for i in range(SAMPLED_PATCHES):
            labeled = varied_patch(random, self._examples[i % len(self._examples)], SEVERITY)
            maps = feature_maps(self._pool, remove_vessels(labeled.patch, self._vessels), self._network)
            pixels = random.choice(np.flatnonzero(RING * labeled.known), PIXELS_EACH)
            samples.append(maps.reshape(len(maps), -1)[:, pixels].T)
            labels.append(labeled.disc.ravel()[pixels] > 0.5)
        order = random.permutation(SAMPLED_PATCHES * PIXELS_EACH)
        return np.concatenate(samples)[order], np.concatenate(labels)[order]

    def trial(self, random: Generator, i: int) -> Trial:
        labeled = varied_patch(random, self._examples[i % len(self._examples)], SEVERITY)
        clean, border = remove_vessels(labeled.patch, self._vessels), labeled.border
        sparse = border[np.arange(BORDER_POINTS) * len(border) // BORDER_POINTS]
        return Trial(feature_maps(self._pool, clean, self._network), clean.valid, sparse)


def fit_disc_classifier(
    examples: Sequence[Example], vessels: NeighborVotes, network: Network, pool: Sequence[str]
) -> Model:
    """An outline model: the vessel classifier, the selected features, and the disc classifier."""
    random = np.random.default_rng(SEED)
    maker = _PatchMaker(examples, vessels, network, pool)
    samples, labels = maker.samples(random)
    trials = [maker.trial(random, i) for i in range(TRIAL_PATCHES)]

    def border_error(names: list[str]) -> float:
        chosen = [pool.index(name) for name in names]
        classifier = tabulate_votes(samples[:TRIAL_SAMPLES, chosen], labels[:TRIAL_SAMPLES], TRIAL_DEPTH)
        return float(np.mean([_border_error(classifier, trial, chosen) for trial in trials]))

    names = floating_selection(pool, border_error, MOST_FEATURES)
    classifier = tabulate_votes(samples[:, [pool.index(name) for name in names]], labels, FINAL_DEPTH)
    return vessels.to_model("vessel") | {"features": np.array(names)} | classifier.to_model("disc")


def _border_error(classifier: NeighborVotes, trial: Trial, chosen: list[int]) -> float:
    border = cheapest_border(region_cost(unwrap(classifier.probability(trial.maps[chosen]), trial.valid)))
    return two_way_error(border[::2].astype(np.float32), trial.border)
