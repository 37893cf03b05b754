"""Trains the vessel network and the disc locator: on experts' labels, then also on their own."""

from functools import partial
from pathlib import Path

import numpy as np

from engine.disc.locate import LAYERS as LOCATOR_LAYERS
from engine.field.vessels import LAYERS as VESSEL_LAYERS
from engine.lab.training import locator, vessels
from engine.lab.training.consensus import consensus_examples
from engine.lab.training.fitting import Trainee
from engine.models import save_model
from engine.network.inference import saved_network

RATE = 7e-3
VESSEL_STEPS, LOCATOR_STEPS = (4000, 14000), (1500, 7000)
DECOYS = (150, 1600)
"""All three for the first round and the second."""
EXPERT_WEIGHT = 4
"""How many times more often an expert's vessels are drawn than model-labelled ones."""


def train(data: Path) -> None:
    random = np.random.default_rng(0)
    vessel_network, locator_network = Trainee(VESSEL_LAYERS, 1, seed=0), Trainee(LOCATOR_LAYERS, 4, seed=0)
    experts = vessels.expert_examples(data)
    for second in (False, True):
        traced = experts * EXPERT_WEIGHT + (consensus_examples(data) if second else [])
        draw = partial(vessels.draw_batch, random, traced)
        vessel_network.fit("Vessel network", draw, vessels.vessel_loss, VESSEL_STEPS[second], RATE)
        _save("vessels", vessel_network)

        discs = locator.expert_examples(random, data) + locator.decoy_examples(random, DECOYS[second])
        discs += locator.self_labeled_examples(random, data) if second else []
        draw = partial(locator.draw_batch, random, discs)
        locator_network.fit("Disc locator", draw, locator.locator_loss, LOCATOR_STEPS[second], RATE)
        _save("locator", locator_network)


def _save(name: str, trainee: Trainee) -> None:
    save_model(name, trainee.export())
    saved_network.cache_clear()
