"""Examples and loss for the network behind the vessel image."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from numpy.random import Generator
from skimage.morphology import skeletonize

from engine.arrays import Bytes, Floats, Mask
from engine.capture.photograph import Photograph
from engine.field.finding import find_fields
from engine.field.flattening import flatten
from engine.field.geometry import SIZE, Field
from engine.field.vessels import BLOCK
from engine.lab.discs.examples import read_mask
from engine.lab.synthetic import SyntheticEye
from engine.lab.training.decoys import decoy
from engine.lab.training.fitting import Batch, Layer
from engine.lab.training.marks import add_mark, stencil
from engine.lab.training.photographs import SYNTHETIC_SEEDS, photograph_of, read_field, to_working
from engine.lab.training.spoiling import as_saved, filtered, random_view, spoil

LAYERS = (
    Layer(32, side=BLOCK + 2, stride=BLOCK),
    Layer(16, side=1),
    Layer(16),
    Layer(32, stride=2),
    Layer(32, stride=2),
    Layer(32),
    Layer(32),
    Layer(32, side=1, joins=3),
    Layer(16, joins=2),
    Layer(16),
    Layer(BLOCK * BLOCK),
)
CROP, BATCH, ECHO_DELAY = 128, 16, 20
STENCILS, DECOYS = 800, 150
MARKED_SHARE, FILTERED_SHARE, EMPTY_SHARE = 0.33, 0.06, 0.07
MARK_WEIGHT = 1.5
"""A traced mark can make strangers alike, so it costs more than other mistakes."""
THINNEST = 1.7
"""Working pixels. Finer vessels are labeled this wide, so that the tracer can follow them."""
SHOWS = 50
"""The darkness from which a synthetic vessel can be seen."""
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
    return [_expert_example(mask) for mask in hrf] + [_expert_example(mask) for mask in chase] * 3


def synthetic_examples() -> list[Example]:
    return [
        _example(
            find_fields(Photograph.from_pixels(eye.photograph(1)))[0], eye.vessel_darkness(1) > SHOWS, 0.5
        )
        for eye in map(SyntheticEye, SYNTHETIC_SEEDS)
    ]


def whole_fields(examples: Sequence[Example]) -> list[Floats]:
    """The network's input for each."""
    return [flatten(each.field.image, each.field.mask).planes for each in examples]


def _expert_example(mask: Path) -> Example:
    return _example(read_field(photograph_of(mask)), read_mask(mask) > 0, 1.0)


def _example(field: Field, marked: Mask, severity: float) -> Example:
    from_centerline = cv2.distanceTransform((~skeletonize(marked)).view(np.uint8), cv2.DIST_L2, 0)
    widened = np.clip(THINNEST / 2 * field.scale + 0.5 - from_centerline, 0, 1)
    vessels = np.clip(1.15 * to_working(np.maximum(widened, marked), field), 0, 1)
    return Example(field, vessels, np.ones_like(vessels), severity)


class Crops:
    """Draws batches of views of the examples, spoiled and marked, with a few that hold no dark vessel."""

    def __init__(self, random: Generator, examples: Sequence[Example]) -> None:
        self._random, self._examples = random, examples
        self._stencils = [stencil(random) for _ in range(STENCILS)]
        self._decoys = [decoy(random) for _ in range(DECOYS)]
        self._waiting = deque(self._fresh(ECHO_DELAY * BATCH))

    def __call__(self) -> Batch:
        """A crop takes as long to make as to learn from, so each serves again later, transposed."""
        fresh = self._fresh(BATCH // 2)
        self._waiting.extend(fresh)
        echoes = [tuple(planes.mT for planes in self._waiting.popleft()) for _ in fresh]
        return tuple(np.stack(arrays) for arrays in zip(*fresh, *echoes, strict=True))

    def _fresh(self, count: int) -> list[tuple[Floats, ...]]:
        return [self._crop(self._examples[i]) for i in self._random.integers(len(self._examples), size=count)]

    def _crop(self, example: Example) -> tuple[Floats, Floats, Floats]:
        random = self._random
        angle, distance = random.uniform(0, 2 * np.pi), 0.42 * SIZE * np.sqrt(random.random())
        center = SIZE / 2 + distance * np.array([np.cos(angle), np.sin(angle)])
        view = random_view(random, center, CROP, np.exp(random.triangular(-0.45, -0.05, 0.75)), 180)
        image, mask, vessels, trust = (
            cv2.warpAffine(values, view, (CROP, CROP))
            for values in (example.field.image, example.field.mask, example.vessels, example.trust)
        )
        inside = (mask > 250).view(np.uint8) * np.uint8(255)
        if random.random() < 0.1:  # a straight edge, as a crop has
            inside[: random.integers(CROP // 2)] = 0
        elif random.random() < 0.4 and not inside.all():  # a rim that fades out slowly
            from_rim = cv2.distanceTransform(inside, cv2.DIST_L2, 3)
            image = image * (1 - random.uniform(0, 0.6) * np.exp(-from_rim / random.uniform(1, 6)))[..., None]
        image, severity = np.asarray(image, np.uint8), example.severity * random.random() ** 1.3
        if random.random() < EMPTY_SHARE:
            image, vessels = self._without_vessels(image, 0.2 * severity), 0 * vessels
        else:
            image = spoil(random, image, severity)
        if random.random() < FILTERED_SHARE:
            image = filtered(random, image)
        if random.random() < MARKED_SHARE:
            cover = self._part_of(self._stencils)
            image, trust = (
                add_mark(random, image, cover),
                np.maximum(trust, cover * np.float32(MARK_WEIGHT / 255)),
            )
        return (
            flatten(image, inside).planes,
            vessels[None].astype(np.float32),
            np.asarray(trust * (inside > 0), np.float32)[None],
        )

    def _without_vessels(self, image: Bytes, severity: float) -> Bytes:
        random = self._random
        kind = random.integers(4)
        if kind < 2:  # far out of focus and free of noise, where only bands of rounding remain to be mistaken
            return as_saved(
                random, np.asarray(cv2.GaussianBlur(image, (0, 0), random.uniform(7, 18)), np.uint8)
            )
        if kind == 2:  # bright vessels are traced in the negative, so their dark edges must not be
            return spoil(
                random, np.asarray(cv2.cvtColor(~image[..., 1], cv2.COLOR_GRAY2BGR), np.uint8), severity
            )
        return spoil(random, self._part_of(self._decoys), severity)

    def _part_of(self, pictures: Sequence[Bytes]) -> Bytes:
        picture, (top, left) = (
            pictures[int(self._random.integers(len(pictures)))],
            self._random.integers(SIZE - CROP, size=2),
        )
        part = np.rot90(picture[top : top + CROP, left : left + CROP], int(self._random.integers(4)))
        return np.ascontiguousarray(part)


def vessel_loss(blocks: Any, vessels: Any, trust: Any) -> Any:
    vessels, trust = (torch.nn.functional.pixel_unshuffle(values, BLOCK) for values in (vessels, trust))
    return torch.nn.functional.binary_cross_entropy_with_logits(blocks, vessels, weight=trust)
