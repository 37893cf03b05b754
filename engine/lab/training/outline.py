"""Trains the disc outline: the vessel classifier, the learned feature, then the disc classifier."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from numpy.random import Generator

from engine.arrays import Floats
from engine.disc.classifier import NeighborVotes
from engine.disc.learned import network_input
from engine.disc.patch import cut_patch, cut_square
from engine.disc.pool import POOL
from engine.disc.vessel_removal import remove_vessels, vessel_features
from engine.lab.discs.examples import (
    Example,
    circled_example,
    jittered,
    masked_example,
    read_circles,
    read_mask,
    varied_patch,
)
from engine.lab.discs.fitting import fit_disc_classifier
from engine.lab.discs.neighbors import tabulate_votes
from engine.lab.training.fitting import Batch, Layer, Trainee
from engine.lab.training.photographs import to_working
from engine.models import Network, save_model, save_network

SEED = 3
MASKED_SETS = ("drishti", "idrid")
VIEWS, STEPS, BATCH = 8000, 3000, 24
VESSEL_DEPTH = 8
LAYERS = (
    Layer(16, side=4, stride=2),
    Layer(32, stride=2),
    Layer(32),
    Layer(32, stride=2),
    Layer(32),
    Layer(32, joins=2),
    Layer(16, joins=0),
    Layer(16),
    Layer(1, side=1),
)


def train(data: Path) -> None:
    masks = [mask for name in MASKED_SETS for mask in sorted((data / "disc" / name).glob("*.disc.png"))]
    masked = [masked_example(mask) for mask in masks]
    circled = [circled_example(*each) for each in read_circles(data / "disc/hrf/circles.csv")]
    vessels = fit_vessel_classifier(circled)
    # Circles are rough borders, so they teach another camera's look at half the weight.
    network = fit_network(masked * 2 + circled, vessels)
    save_network("outline", network)
    save_model("outline", fit_disc_classifier(masked, vessels, network, POOL))


def fit_vessel_classifier(examples: Sequence[Example]) -> NeighborVotes:
    """From the examples that have NAME.vessels.png beside them."""
    random = np.random.default_rng(SEED)
    samples, labels = [], []
    for example in examples:
        mask = example.path.with_suffix(".vessels.png")
        if mask.exists():
            guess = jittered(random, example.circle)
            patch = cut_patch(example.field, example.vessels, guess)
            marked = (255 * to_working(read_mask(mask), example.field)).astype(np.uint8)
            samples.append(vessel_features(patch)[:, patch.visible].T)
            labels.append(cut_square(marked, guess)[patch.visible] > 127)
    return tabulate_votes(np.concatenate(samples), np.concatenate(labels), VESSEL_DEPTH)


def fit_network(examples: Sequence[Example], vessels: NeighborVotes) -> Network:
    random = np.random.default_rng(SEED)
    views = [_view(random, examples[i % len(examples)], vessels) for i in range(VIEWS)]

    def draw() -> Batch:
        chosen = [views[i] for i in random.integers(len(views), size=BATCH)]
        axes = tuple(axis for axis in (2, 3) if random.random() < 0.5)
        return tuple(
            np.ascontiguousarray(np.flip(np.stack(part), axes)) for part in zip(*chosen, strict=True)
        )

    trainee = Trainee(LAYERS, len(views[0][0]), SEED)
    trainee.fit("Disc outline", draw, _loss, STEPS, rate=0.01)
    return trainee.export()


def _view(random: Generator, example: Example, vessels: NeighborVotes) -> tuple[Floats, ...]:
    labeled = varied_patch(random, example, severity=1)
    halved = (cv2.resize(truth, None, fx=0.5, fy=0.5)[None] for truth in (labeled.disc, labeled.known))
    return network_input(remove_vessels(labeled.patch, vessels)), *(np.asarray(t, np.float32) for t in halved)


def _loss(outputs: Any, disc: Any, known: Any) -> Any:
    return torch.nn.functional.binary_cross_entropy_with_logits(outputs, disc, weight=known)
