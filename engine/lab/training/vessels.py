"""Examples and loss for the network behind the vessel image."""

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
from engine.field.flattening import flatten
from engine.field.geometry import SIZE, Field
from engine.field.vessels import BLOCK
from engine.lab.discs.examples import read_mask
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
    trust: Floats
    """How far `vessels` may be believed at each pixel, from 0 to 1."""
    severity: float = 1.0
    """How much worse the photograph may be made."""


def expert_examples(data: Path) -> list[Example]:
    chase = sorted((data / "vessels/chase").glob("*.vessels.png"))[:-HELD_OUT_CHASE]
    hrf = sorted((data / "vessels/hrf").glob("*.vessels.png"))
    return [_expert_example(mask) for mask in hrf] + [_expert_example(mask) for mask in chase] * 2


def _expert_example(mask: Path) -> Example:
    field = read_field(photograph_of(mask))
    marked = read_mask(mask) > 0
    from_centerline = cv2.distanceTransform((~skeletonize(marked)).view(np.uint8), cv2.DIST_L2, 0)
    widened = np.clip(THINNEST / 2 * field.scale + 0.5 - from_centerline, 0, 1)
    vessels = np.clip(1.15 * to_working(np.maximum(widened, marked), field), 0, 1)
    return Example(field, vessels, np.ones_like(vessels))


def draw_batch(random: Generator, examples: Sequence[Example]) -> Batch:
    crops = [_crop(random, examples[i]) for i in random.integers(len(examples), size=BATCH)]
    return tuple(np.stack(arrays)[..., None] for arrays in zip(*crops, strict=True))


def _crop(random: Generator, example: Example) -> tuple[Floats, Floats, Floats]:
    angle, distance = random.uniform(0, 2 * np.pi), 0.42 * SIZE * np.sqrt(random.random())
    center = SIZE / 2 + distance * np.array([np.cos(angle), np.sin(angle)])
    view = random_view(random, center, CROP, np.exp(random.uniform(-0.25, 0.5)), 180)
    image, mask, vessels, trust = (
        cv2.warpAffine(values, view, (CROP, CROP))
        for values in (example.field.image, example.field.mask, example.vessels, example.trust)
    )
    inside = (mask > 250).view(np.uint8) * np.uint8(255)
    if random.random() < 0.4 and not inside.all():  # a rim that fades out slowly
        from_rim = cv2.distanceTransform(inside, cv2.DIST_L2, 3)
        image = image * (1 - random.uniform(0, 0.6) * np.exp(-from_rim / random.uniform(1, 6)))[..., None]
    severity = example.severity * random.random() ** 1.3
    if random.random() < 0.03:  # far out of focus, where only bands of rounding remain to be mistaken
        image, vessels, severity = cv2.GaussianBlur(image, (0, 0), random.uniform(7, 16)), 0 * vessels, 0.0
    spoiled = spoil(random, np.asarray(image, np.uint8), severity)
    return (
        flatten(spoiled, inside).detail,
        np.asarray(vessels, np.float32),
        np.asarray(trust * (inside > 0), np.float32),
    )


def vessel_loss(blocks: Any, vessels: Any, trust: Any) -> Any:
    vessels, trust = (torch.nn.functional.pixel_unshuffle(values, BLOCK) for values in (vessels, trust))
    return torch.nn.functional.binary_cross_entropy_with_logits(blocks, vessels, weight=trust)
