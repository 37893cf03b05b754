"""Trains the network behind the vessel image."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from numpy.random import Generator
from skimage.morphology import skeletonize

from engine.arrays import Floats
from engine.capture.files import read_photograph
from engine.field.flattening import flatten
from engine.field.geometry import SIZE, Field
from engine.field.vessels import BLOCK
from engine.lab.training.fitting import Batch
from engine.lab.training.photographs import photograph_of, read_field, to_working
from engine.lab.training.spoiling import random_view, spoil

CROP, BATCH = 160, 12
THINNEST = 1.7
"""Working pixels. Finer vessels are labeled this wide, so that the tracer can follow them."""
HELD_OUT_CHASE = 4
"""The last CHASE photographs (two children) are kept for measuring."""


@dataclass(frozen=True, eq=False)
class Example:
    field: Field
    vessels: Floats
    """The chance that each working pixel is a vessel."""
    severity: float = 1.0
    """How much worse the photograph may be made."""


def expert_examples(data: Path) -> list[Example]:
    chase = sorted((data / "vessels/chase").glob("*.vessels.png"))[:-HELD_OUT_CHASE]
    hrf = sorted((data / "vessels/hrf").glob("*.vessels.png"))
    return [_expert_example(mask) for mask in hrf] + [_expert_example(mask) for mask in chase] * 2


def _expert_example(mask: Path) -> Example:
    field = read_field(photograph_of(mask))
    marked = read_photograph(mask, full_size=True).pixels[..., 1] > 127
    from_centerline = cv2.distanceTransform((~skeletonize(marked)).view(np.uint8), cv2.DIST_L2, 0)
    widened = np.clip(THINNEST / 2 * field.scale + 0.5 - from_centerline, 0, 1)
    return Example(field, np.clip(1.15 * to_working(np.maximum(widened, marked), field), 0, 1))


def draw_batch(random: Generator, examples: Sequence[Example]) -> Batch:
    crops = [_crop(random, examples[i]) for i in random.integers(len(examples), size=BATCH)]
    return tuple(np.stack(arrays)[..., None] for arrays in zip(*crops, strict=True))


def _crop(random: Generator, example: Example) -> tuple[Floats, Floats, Floats]:
    angle, distance = random.uniform(0, 2 * np.pi), 0.42 * SIZE * np.sqrt(random.random())
    center = SIZE / 2 + distance * np.array([np.cos(angle), np.sin(angle)])
    view = random_view(random, center, CROP, np.exp(random.uniform(-0.3, 0.45)), 180)
    image, mask, vessels = (
        cv2.warpAffine(values, view, (CROP, CROP))
        for values in (example.field.image, example.field.mask, example.vessels)
    )
    spoiled = spoil(random, np.asarray(image, np.uint8), example.severity * random.random() ** 1.3)
    inside = mask > 250
    detail = flatten(spoiled, inside.view(np.uint8) * np.uint8(255)).detail
    return detail, np.asarray(vessels, np.float32), inside.astype(np.float32)


def vessel_loss(blocks: Any, vessels: Any, inside: Any) -> Any:
    """Cross-entropy, leaning toward vessels: the tracer drops a speck, but cannot cross a long gap."""
    vessels, inside = (torch.nn.functional.pixel_unshuffle(values, BLOCK) for values in (vessels, inside))
    return torch.nn.functional.binary_cross_entropy_with_logits(
        blocks, vessels, weight=inside, pos_weight=torch.tensor(1.5)
    )
