"""Trains the code of a patch: signs that two photographs of it share, and other patches do not."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray

from engine import Template, extract_file
from engine.batch import in_order
from engine.lab.aligning import matching_alignment
from engine.lab.crowd import as_places, as_points, moved, random_bend
from engine.lab.training.fitting import Batch, Layer, Trainee
from engine.lab.training.photographs import learnable_captures
from engine.matching.comparison import Alignment
from engine.matching.samples import SIZE
from engine.models import save_model
from engine.search.codes import KEY_BITS, SIGNS, Coder
from engine.search.patches import READINGS, SPACING, Patches

SEED = 6
LAYERS = (Layer(192, side=1), Layer(96, side=1), Layer(SIGNS, side=1))
BENDS, EVERY = 9000, 4
"""How many pairs of captures are drawn and bent. Neighboring patches overlap, so one in EVERY is kept."""
STEPS, BATCH, RATE = 12_000, 512, 6e-3
SAME_WAY = 0.93
"""The cosine of the largest angle between two patches on one vessel."""
ZOOM, ZOOM_ERROR = 0.12, 0.05
"""Standard deviations of log scale: of both patches, and of one against the other."""
SPOILED, LOST = 0.5, 0.25
"""The share of captures that lose vessels, as a poor or narrow view does, and about how many they lose."""
KEY_SHARPNESS, SHARPNESS = 0.8, 0.45
"""What one agreeing sign adds to the log odds of a pair: among the key's signs alone, and among all."""

Pair = tuple[Template, Template]


def train(data: Path) -> None:
    captures = learnable_captures(data)
    templates = list(in_order(lambda capture: extract_file(capture[0]).template, captures))
    save_model("patches", fit_coder(overlaid_pairs(templates, [eye for _, eye in captures])).to_model())


def overlaid_pairs(templates: Sequence[Template], eyes: Sequence[str]) -> list[Pair]:
    """Two captures of one eye, the first laid on the second."""

    def laid(template: Template, alignment: Alignment) -> Template:
        return moved(template, lambda places: as_places(alignment.apply(as_points(places))))

    return [
        (laid(templates[i], alignment), templates[j])
        for i, j in permutations(range(len(eyes)), 2)
        if eyes[i] == eyes[j] and (alignment := matching_alignment(templates[j], templates[i]))
    ]


def fit_coder(pairs: Sequence[Pair], bends: int = BENDS, steps: int = STEPS) -> Coder:
    random = np.random.default_rng(SEED)
    examples = np.concatenate(
        [_same_patches(random, pairs[i]) for i in random.integers(len(pairs), size=bends)]
    )

    def draw() -> Batch:
        batch = examples[random.integers(len(examples), size=BATCH)].swapaxes(0, 1)
        return (torch.from_numpy(batch).contiguous().float().numpy().swapaxes(1, 2)[..., None],)

    trainee = Trainee(LAYERS, READINGS, SEED)
    trainee.fit("Patch code", draw, _loss, steps, RATE)
    return Coder.of([(weights[..., 0, 0].T, bias) for weights, bias in trainee.weights()])


def _same_patches(random: Generator, pair: Pair) -> NDArray[np.float16]:
    """(patch, capture, reading), of an eye that a bend has made new."""
    bend, mirrored = random_bend(random), random.random() < 0.5
    first, second = (
        Patches.of(_spoiled(random, moved(each.mirrored() if mirrored else each, bend))) for each in pair
    )
    kept = random.random(len(first.places)) < 1 / EVERY
    places, ways = (
        first.places[kept],
        first.ways[kept] * random.choice(np.array([-1, 1], np.float32), kept.sum()),
    )
    if not len(second.places):
        return np.empty((0, 2, READINGS), np.float16)
    nearest = np.abs(places[:, None] - second.places).argmin(axis=1)
    cosines = (second.ways[nearest] / ways).real
    same = (np.abs(second.places[nearest] - places) < SPACING) & (np.abs(cosines) > SAME_WAY)
    zoom, error = np.exp(random.normal(0, (ZOOM, ZOOM_ERROR), (len(places), 2))).T.astype(np.float32)
    theirs = second.read(second.places[nearest], second.ways[nearest] * np.copysign(zoom * error, cosines))
    return np.asarray(np.stack([first.read(places, ways * zoom), theirs], axis=1)[same], np.float16)


def _spoiled(random: Generator, template: Template) -> Template:
    """Without the vessels in some blotches and beyond a line."""
    if random.random() > SPOILED:
        return template
    places = as_places(template.points)
    blotches = np.abs(random_bend(random)(places) - places)
    beyond = ((places - SIZE / 2 * (1 + 1j)) * np.exp(2j * np.pi * random.random())).real > random.uniform(
        0, SIZE / 2
    )
    lost = blotches > np.quantile(np.r_[blotches, 0], 1 - random.uniform(0, 2 * LOST))
    return replace(template, samples=template.samples[~(lost | beyond)])


def _loss(outputs: Any) -> Any:
    """Each patch must pick its partner out of the batch: by all signs, and by the key's alone."""
    first, second = torch.tanh(outputs[..., 0]).mT
    partners, cross_entropy = torch.arange(len(first)), torch.nn.functional.cross_entropy
    by_key = KEY_SHARPNESS * first[:, -KEY_BITS:] @ second[:, -KEY_BITS:].T
    return cross_entropy(by_key, partners) + cross_entropy(SHARPNESS * first @ second.T, partners)
