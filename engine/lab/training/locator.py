"""Examples and loss for the disc locator."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from numpy.random import Generator

from engine.arrays import Bytes, Doubles, Floats
from engine.capture.photograph import Photograph, Side
from engine.disc import locate
from engine.disc.locate import CELL, THUMBNAIL, USUAL_RADIUS, network_inputs, survey, thumbnail
from engine.disc.shape import Circle
from engine.field.finding import find_field
from engine.field.geometry import SIZE, Field
from engine.field.vessels import vessel_image
from engine.lab.discs.examples import read_circles, read_mask
from engine.lab.training.decoys import decoy
from engine.lab.training.fitting import Batch
from engine.lab.training.photographs import learnable_captures, photograph_of, read_field
from engine.lab.training.spoiling import random_view, spoil

BATCH = 24
MACULA = 5.5
"""Disc radii from the disc to the macula."""
SHRINK = SIZE // THUMBNAIL
_ROUND = cv2.circle(np.zeros((THUMBNAIL,) * 2, np.uint8), (127, 127), 126, 255, -1, shift=1)


@dataclass(frozen=True, eq=False)
class Example:
    small: Bytes
    """As `thumbnail` makes it."""
    disc: Circle | None
    """None in a decoy."""
    side: Side
    zoomed: bool = False


def expert_examples(random: Generator, data: Path) -> list[Example]:
    return [made for truth in _expert_discs(data) for made in _variants(random, *truth, count=10)]


def decoy_examples(random: Generator, count: int) -> list[Example]:
    return [_decoy_example(random) for _ in range(count)]


def self_labeled_examples(random: Generator, data: Path) -> list[Example]:
    """The identity sets, with the discs that the saved locator is sure of."""
    examples = []
    for path, eye in learnable_captures(data):
        field = read_field(path)
        if disc := _agreed_disc(_thumbnail(field)):
            examples += _variants(random, field, disc, _side_in_name(eye), count=5)
    return examples


def _side_in_name(eye: str) -> Side:
    return (
        Side.RIGHT if eye.endswith(("OD", "R")) else Side.LEFT if eye.endswith(("OS", "L")) else Side.UNKNOWN
    )


def _expert_discs(data: Path) -> list[tuple[Field, Circle, Side]]:
    marked = []
    for mask in sorted(data.glob("disc/*/*.disc.png")):
        rows, columns = np.nonzero(read_mask(mask))
        marked.append((photograph_of(mask), Circle(columns.mean(), rows.mean(), np.sqrt(len(rows) / np.pi))))
    discs = []
    for path, circle in marked + read_circles(data / "disc/hrf/circles.csv"):
        field = read_field(path)
        x, y = (np.array([circle.x, circle.y]) - field.origin) / field.scale
        # Far from the middle, the disc is on the nose's side of the macula.
        side = Side.UNKNOWN if abs(x - SIZE / 2) < SIZE / 5 else Side.RIGHT if x > SIZE / 2 else Side.LEFT
        discs.append((field, Circle(x, y, circle.radius / field.scale), side))
    return discs


def _variants(random: Generator, field: Field, disc: Circle, side: Side, count: int) -> list[Example]:
    """Narrower fields, anywhere and about the macula; the photograph itself; then spoiled copies."""
    macula = np.array([disc.x + MACULA * disc.radius * np.sign(SIZE / 2 - disc.x), disc.y])
    anywhere = SIZE / 2 + random.uniform(-40, 40, 2)
    spoiled = [
        replace(field, image=spoil(random, field.image, random.uniform(0.2, 1))) for _ in range(count - 3)
    ]
    return [
        *(_narrower(random, field, disc, side, center) for center in (anywhere, macula)),
        *(Example(_thumbnail(each), disc, side) for each in (field, *spoiled)),
    ]


def _narrower(random: Generator, field: Field, disc: Circle, side: Side, center: Doubles) -> Example:
    zoom = random.uniform(1.25, 1.9)
    slack = 0.5 * SIZE * (1 - 1 / zoom)
    center = center.clip(SIZE / 2 - slack, SIZE / 2 + slack)
    view = np.column_stack([np.eye(2) * zoom, (SIZE - 1) / 2 - zoom * center])
    image, mask = (
        np.asarray(cv2.warpAffine(each, view, (SIZE, SIZE)), np.uint8) for each in (field.image, field.mask)
    )
    narrow = replace(field, image=spoil(random, image, 0.3 * random.random() ** 2), mask=mask * (mask == 255))
    x, y = view @ [disc.x, disc.y, 1]
    return Example(_thumbnail(narrow), Circle(x, y, disc.radius * zoom), side, zoomed=True)


def _thumbnail(field: Field) -> Bytes:
    return thumbnail(field.image, vessel_image(field), field.mask)


def _decoy_example(random: Generator) -> Example:
    picture = spoil(random, decoy(random), random.random() ** 2)
    if random.random() < 0.6:
        picture *= cv2.resize(_ROUND, (SIZE, SIZE))[..., None] > 127
    field = find_field(Photograph.from_pixels(picture))
    return Example(_thumbnail(field), None, Side.UNKNOWN)


def _agreed_disc(small: Bytes) -> Circle | None:
    """The mean of the discs found in four mirror images, if at least three agree."""
    found = []
    for across, down in ((1, 1), (-1, 1), (1, -1), (-1, -1)):
        if disc := survey(np.ascontiguousarray(small[::down, ::across])).disc:
            x, y = (SIZE - 1) / 2 + (np.array([disc.x, disc.y]) - (SIZE - 1) / 2) * (across, down)
            found.append((x, y, disc.radius))
    if len(found) < 3 or np.ptp(found, axis=0).max() > USUAL_RADIUS / 2:
        return None
    return Circle(*np.mean(found, axis=0))


def draw_batch(random: Generator, examples: Sequence[Example]) -> Batch:
    views = [_view(random, examples[i]) for i in random.integers(len(examples), size=BATCH)]
    return tuple(np.stack(arrays) for arrays in zip(*views, strict=True))


def _view(random: Generator, example: Example) -> tuple[Floats, Floats]:
    """The example as another camera might frame it, and the truth about that view."""
    zoom = 1.0 if example.zoomed or random.random() < 0.25 else float(np.exp(random.uniform(-0.3, 0.55)))
    shift = random.uniform(-1, 1, 2) * THUMBNAIL * (0.02 + 0.35 * abs(1 - 1 / zoom))
    view = random_view(random, (THUMBNAIL - 1) / 2 + shift, THUMBNAIL, zoom, 25)
    small = np.asarray(cv2.warpAffine(example.small, view, (THUMBNAIL, THUMBNAIL)), np.uint8)
    small[..., 3] *= _ROUND > 0
    if random.random() < 0.15:
        cut = random.integers(4, 24)
        small[:cut] = small[-cut:] = 0
    truth = _truth(example, view, zoom, small[..., 3])
    if random.random() < 0.2:
        _add_atrophy(
            random, small, truth[2:4] * CELL / SHRINK if truth[1] else random.uniform(0, THUMBNAIL, 2)
        )
    inputs = network_inputs(small)
    if random.random() < 0.5:
        inputs[..., :2] = _with_glare(random, inputs[..., :2]) * inputs[..., 3:]
    inputs[..., 2] *= random.uniform(0.7, 1.2)
    return inputs, truth.reshape(1, 1, -1)


def _add_atrophy(random: Generator, small: Bytes, near: Floats | Doubles) -> None:
    """A pale patch, as myopia leaves around the disc. Only the vessels then tell where the disc is."""
    patch, axes = np.zeros((THUMBNAIL, THUMBNAIL), np.float32), random.integers(10, 30, 2)
    center = (near + random.uniform(-0.7, 0.7, 2) * axes.min()).astype(int)
    cv2.ellipse(
        patch, center.tolist(), axes.tolist(), random.uniform(0, 180), 0, 360, random.uniform(0.5, 1), -1
    )
    cover = cv2.blur(patch, (3, 3))[..., None]
    pale = np.percentile(small[::2, ::2, :2], 99.7, axis=(0, 1)) * random.uniform(0.85, 1)
    small[..., :2] = small[..., :2] * (1 - cover) + pale * cover


def _with_glare(random: Generator, colors: Floats) -> Floats:
    glare = np.zeros((THUMBNAIL, THUMBNAIL), np.float32)
    center, radius = random.integers(0, THUMBNAIL, 2).tolist(), int(np.exp(random.uniform(1, 3.7)))
    strength = random.uniform(-1, 5)
    cv2.circle(glare, center, radius, strength, -1)
    lit = colors + cv2.blur(glare, (1 + radius // 2,) * 2)[..., None]
    return np.asarray(lit / np.sqrt(1 + glare.var()), np.float32)


def _truth(example: Example, view: Doubles, zoom: float, mask: Bytes) -> Floats:
    """Whether it is a retina and the disc shows, the disc's x, y (in cells) and log radius, and the side."""
    if example.disc is None:
        return np.zeros(6, np.float32)
    x, y = view @ [(example.disc.x + 0.5) / SHRINK - 0.5, (example.disc.y + 0.5) / SHRINK - 0.5, 1] + 0.5
    shows = min(x, y) > -1 and max(x, y) < THUMBNAIL + 1 and _near_field(mask, int(x), int(y))
    side = {Side.RIGHT: 1, Side.LEFT: -1, Side.UNKNOWN: 0}[example.side] * np.sign(view[0, 0])
    log_radius = np.log(example.disc.radius * zoom / USUAL_RADIUS)
    return np.array([1, shows, x * SHRINK / CELL, y * SHRINK / CELL, log_radius, side], np.float32)


def _near_field(mask: Bytes, x: int, y: int) -> bool:
    return bool(mask[max(0, y - 2) : y + 3, max(0, x - 2) : x + 3].any())


def locator_loss(outputs: Any, truth: Any) -> Any:
    functional = torch.nn.functional
    retina, shows, x, y, log_radius, side = (truth[:, i] for i in range(6))
    middles = torch.arange(outputs.shape[2]) + 0.5
    right, down = x - middles[None, None, :], y - middles[None, :, None]
    near = torch.exp(-(right**2 + down**2) / 1.2) + 1e-12
    near = shows * near / near.sum((1, 2), keepdim=True)
    here = functional.pad(outputs[:, locate.HERE].flatten(1), (0, 1))
    place = functional.cross_entropy(here, torch.cat([near.flatten(1), 1 - shows[:, 0]], 1))
    errors = (
        (outputs[:, locate.OFFSET_X] - right).abs()
        + (outputs[:, locate.OFFSET_Y] - down).abs()
        + 4 * (outputs[:, locate.LOG_RADIUS] - log_radius).abs()
        + side.abs() * functional.softplus(-side * outputs[:, locate.RIGHT_EYE])
    )
    kind = functional.softplus((1 - 2 * retina) * outputs[:, locate.RETINA]).mean()
    return place + (near * errors).sum() / len(outputs) + 2 * kind
