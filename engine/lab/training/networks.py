"""Trains the vessel network and the disc locator: on experts' labels, then also on their own."""

from functools import partial
from pathlib import Path

import numpy as np

from engine.lab.training import locator, thumbnails, vessels
from engine.lab.training.consensus import label_by_consensus
from engine.lab.training.fitting import Trainee
from engine.lab.training.quantizing import quantized
from engine.models import save_network

RATE = 7e-3
VESSEL_STEPS, LOCATOR_STEPS = (3000, 32000), (2500, 12000)
EXPERT_VIEWS, DECOYS = (10, 18), (200, 1600)
"""All four for the first round and the second."""
OWN_VIEWS = 7
"""Of each model-labelled or synthetic disc."""
EXPERT_WEIGHT = 4
"""How many times more often an expert's vessels are drawn than model-labelled ones."""


def train(data: Path) -> None:
    random = np.random.default_rng(0)
    vessel_network, locator_network = Trainee(vessels.LAYERS, 2, seed=0), Trainee(locator.LAYERS, 4, seed=0)
    expert_vessels, expert_discs = vessels.expert_examples(data), thumbnails.expert_discs(data)
    known_vessels = expert_vessels * EXPERT_WEIGHT + vessels.synthetic_examples()
    synthetic_discs = thumbnails.synthetic_discs()
    for second in (False, True):
        own = label_by_consensus(data) if second else []
        crops = vessels.Crops(random, known_vessels + [each.vessels for each in own])
        vessel_network.fit("Vessel network", crops, vessels.vessel_loss, VESSEL_STEPS[second], RATE)
        save_network("vessels", quantized(vessel_network.export(), vessels.whole_fields(expert_vessels)))

        own_discs = [(each.vessels.field, each.disc, each.side) for each in own if each.disc]
        examples = [
            *thumbnails.varied(random, expert_discs, EXPERT_VIEWS[second]),
            *thumbnails.varied(random, own_discs + synthetic_discs, OWN_VIEWS),
            *thumbnails.decoys(random, DECOYS[second]),
        ]
        draw = partial(locator.draw_batch, random, examples)
        locator_network.fit("Disc locator", draw, locator.locator_loss, LOCATOR_STEPS[second], RATE)
        save_network("locator", locator_network.export())
