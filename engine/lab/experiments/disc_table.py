"""Table 1 of Merickel et al., cross-validated: every photograph is outlined by models that never saw it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats, Mask
from engine.batch import Progress
from engine.disc.classifier import NeighborVotes
from engine.disc.outline import Outliner, cheapest_border, place_border
from engine.disc.patch import PLANES, cut_patch
from engine.disc.polar import unwrap
from engine.disc.pool import POOL, POSITION, PUBLISHED, Jet
from engine.disc.shape import Circle
from engine.disc.vessel_removal import remove_vessels
from engine.lab.discs.borders import distances_to
from engine.lab.discs.examples import Example, border_of, jittered, read_mask
from engine.lab.discs.fitting import fit_disc_classifier
from engine.lab.experiments.results import Record, Table, percent
from engine.models import load_model

FOLDS = 3
EDGE_COSTS = {
    "Alt. 1: edges of smoothed intensity": ("intensity", 2.2),
    "Alt. 2: fine edges of blue-yellow": ("blue-yellow", 1.0),
    "Alt. 3: coarse edges of blue-yellow": ("blue-yellow", 2.0),
}
"""The paper's scales, brought to the patch, where a disc is 0.36 times as wide as in its 256-pixel images."""

Method = Callable[[Example, Circle], Floats]
"""Yields an outline in working pixels."""


@dataclass(frozen=True)
class Agreement:
    """Of an outline with the experts' mask. Distances are in true radii, and positive outside."""

    dice: float
    accuracy: float
    """Balanced, in a square two disc diameters wide."""
    signed: float
    absolute: float
    rms: float


def table_one(examples: Sequence[Example], progress: Progress) -> Table:
    """The guesses are jittered true circles, because the locator has learned from these very photographs."""
    random = np.random.default_rng(0)
    results: dict[tuple[str, str], list[Agreement]] = defaultdict(list)
    for fold in progress(range(FOLDS), "Training for Table 1", FOLDS):
        methods = _methods([example for i, example in enumerate(examples) if i % FOLDS != fold])
        for example in examples[fold::FOLDS]:
            guess = jittered(random, example.circle)
            truth = read_mask(example.path.with_suffix(".disc.png"))
            for name, method in methods.items():
                outline = example.field.to_photograph(method(example, guess)).astype(np.float32)
                results[example.path.parent.name, name].append(agreement(outline, truth))
    records = [{"set": folder, "method": name} | _summary(found) for (folder, name), found in results.items()]
    return Table(
        "disc-table-1", "Disc outlines, cross-validated; errors in % of the radius (Table 1)", records
    )


def agreement(outline: Floats, truth: Floats) -> Agreement:
    """Section 3.3, for an outline and a mask in the photograph's pixels."""
    disc = truth > 0
    found = _filled(outline, disc)
    radius = np.sqrt(disc.sum() / np.pi)
    y, x = np.argwhere(disc).mean(axis=0)
    square = tuple(slice(max(0, round(at - 2 * radius)), round(at + 2 * radius)) for at in (y, x))
    accuracy = (found[disc].mean() + (~found[square][~disc[square]]).mean()) / 2
    border = border_of(truth, zoom=1)
    sides = [-cv2.pointPolygonTest(border, point, False) for point in outline.tolist()]
    errors = distances_to(outline, border) * sides / radius
    return Agreement(
        dice(outline, disc), accuracy, errors.mean(), np.abs(errors).mean(), np.sqrt(np.square(errors).mean())
    )


def dice(outline: ArrayLike, disc: Mask) -> float:
    found = _filled(outline, disc)
    return float(2 * (found & disc).sum() / (found.sum() + disc.sum()))


def _filled(outline: ArrayLike, like: Mask) -> Mask:
    return cv2.fillPoly(np.zeros(like.shape, np.uint8), [np.rint(outline).astype(np.int32)], 1) > 0


def _summary(found: Sequence[Agreement]) -> Record:
    signed, absolute = np.array([(one.signed, one.absolute) for one in found]).T
    return {
        "images": len(found),
        "dice": round(float(np.mean([one.dice for one in found])), 4),
        "lowest_dice": round(float(min(one.dice for one in found)), 3),
        "accuracy_percent": percent(np.mean([one.accuracy for one in found])),
        "signed": percent(signed.mean()),
        "signed_sd": percent(signed.std()),
        "absolute": percent(absolute.mean()),
        "absolute_sd": percent(absolute.std()),
        "rms": percent(np.mean([one.rms for one in found])),
    }


def _methods(examples: Sequence[Example]) -> dict[str, Method]:
    # PyTorch is optional, and only this experiment needs it.
    from engine.lab.training.outline import fit_network

    vessels = NeighborVotes.from_model(load_model("outline"), "vessel")
    network = fit_network(examples, vessels)
    pools = {"RetinaID": POOL, "Without the network": (*PUBLISHED, POSITION)}
    methods: dict[str, Method] = {
        name: partial(
            _by_classification, Outliner(fit_disc_classifier(examples, vessels, network, pool), network)
        )
        for name, pool in pools.items()
    }
    return methods | {name: partial(_by_edges, vessels, *cost) for name, cost in EDGE_COSTS.items()}


def _by_classification(outliner: Outliner, example: Example, guess: Circle) -> Floats:
    return outliner(example.field, example.vessels, guess).outline


def _by_edges(vessels: NeighborVotes, plane: str, sigma: float, example: Example, guess: Circle) -> Floats:
    clean = remove_vessels(cut_patch(example.field, example.vessels, guess), vessels)
    edges = Jet(clean.planes[PLANES.index(plane)], sigma).edges()
    return place_border(cheapest_border(-unwrap(edges, clean.valid)), guess)
