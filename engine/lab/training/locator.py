"""Batches and loss for the disc locator."""

import math
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
import torch
from numpy.random import Generator

from engine.arrays import Bytes, Doubles, Floats
from engine.capture.photograph import Side
from engine.disc import locate
from engine.disc.locate import CELL, THUMBNAIL, USUAL_RADIUS, network_inputs
from engine.disc.shape import Circle
from engine.field.geometry import SIZE
from engine.lab.training.fitting import Batch, Layer
from engine.lab.training.spoiling import random_view
from engine.lab.training.thumbnails import Example

LAYERS = (
    Layer(16, side=4, stride=2),
    Layer(16, stride=2),
    Layer(32, stride=2),
    Layer(32),
    Layer(48, stride=2),
    Layer(48),
    Layer(64, stride=2),
    Layer(64),
    Layer(48, side=1, joins=5),
    Layer(32, joins=3),
    Layer(16, joins=1),
    Layer(16),
    Layer(locate.RETINA + 1, side=1),
)
BATCH = 24
SHRINK = SIZE // THUMBNAIL
MIDDLE = (THUMBNAIL - 1) / 2
TURNED_SHARE, AT_RIM_SHARE, CROPPED_SHARE = 0.4, 0.2, 0.25
HIDDEN = 0.6
"""Radii. A disc whose center lies farther outside the field does not show."""
_ROUND = cv2.circle(np.zeros((THUMBNAIL,) * 2, np.uint8), (127, 127), 126, 255, -1, shift=1)


def draw_batch(random: Generator, examples: Sequence[Example]) -> Batch:
    views = [_view(random, examples[i]) for i in random.integers(len(examples), size=BATCH)]
    inputs, truth = (np.stack(arrays) for arrays in zip(*views, strict=True))
    return inputs, truth, inputs[:, 3:, 1::SHRINK, 1::SHRINK]


def _view(random: Generator, example: Example) -> tuple[Floats, Floats]:
    """The example as another camera might frame it, and the truth about that view."""
    disc = example.disc or Circle(SIZE / 2, SIZE / 2, USUAL_RADIUS)
    center, radius = (np.array([disc.x, disc.y]) + 0.5) / SHRINK - 0.5, disc.radius / SHRINK
    zoom = 1.0 if random.random() < 0.3 else float(np.exp(random.uniform(-0.2, 0.3)))
    shift = random.uniform(-1, 1, 2) * THUMBNAIL * (0.03 + 0.35 * abs(1 - 1 / zoom))
    view = random_view(random, MIDDLE + shift, THUMBNAIL, zoom, 180 if random.random() < TURNED_SHARE else 20)
    if random.random() < AT_RIM_SHARE and disc.radius < 2 * USUAL_RADIUS:
        outward = view @ [*center, 1] - MIDDLE + random.normal(0, 3, 2)
        reach = MIDDLE + radius * zoom * random.uniform(-1.3, 0.9)
        view[:, 2] += MIDDLE + outward * reach / np.hypot(*outward) - view @ [*center, 1]
    small = np.asarray(cv2.warpAffine(example.small, view, (THUMBNAIL, THUMBNAIL)), np.uint8)
    center, radius = view @ [*center, 1], radius * zoom
    small[..., 3] &= _frame(random, center, radius)
    truth = _truth(example, view, center, radius, small[..., 3])
    inputs = network_inputs(small)
    if random.random() < 0.5:
        inputs[:2] = _with_glare(random, inputs[:2]) * inputs[3]
    if random.random() < 0.04:  # as an angiogram's negative, whose disc may be dark
        inputs[:2] *= random.uniform(-1, 0.3)
    inputs[2] *= random.uniform(0.7, 1.2)
    return inputs, truth.reshape(-1, 1, 1)


def _frame(random: Generator, center: Doubles, radius: float) -> Bytes:
    """What shows: a round field, perhaps cut above and below, or a crop with no rim."""
    frame, kind = _ROUND.copy(), random.random()
    if kind < CROPPED_SHARE or (radius * SHRINK > 2 * USUAL_RADIUS and kind < 0.8):
        half = random.uniform(44, 60, 2)
        about_disc = kind < CROPPED_SHARE / 3 and np.abs(center - MIDDLE).max() < 45
        middle, half = (
            (center, np.minimum(half, random.uniform(1.6, 3) * radius)) if about_disc else (MIDDLE, half)
        )
        (left, top), (right, bottom) = (np.maximum(middle + sign * half, 0).astype(int) for sign in (-1, 1))
        frame[:top] = frame[bottom:] = frame[:, :left] = frame[:, right:] = 0
    elif kind > 0.96:  # half hidden, as by an eyelid
        np.rot90(frame, int(random.integers(4)))[: random.integers(30, 75)] = 0
    elif kind > 0.84:
        cut = random.integers(4, 24)
        frame[:cut] = frame[-cut:] = 0
    return np.asarray(frame, np.uint8)


def _with_glare(random: Generator, colors: Floats) -> Floats:
    """A bright or dark spot, or the crescent that a camera off the pupil's center casts along the rim."""
    glare, strength = np.zeros((THUMBNAIL, THUMBNAIL), np.float32), random.uniform(-1, 5)
    if random.random() < 0.3:
        glare, soft = glare + strength, int(random.integers(3, 16))
        cv2.circle(glare, random.normal(MIDDLE, 9, 2).astype(int).tolist(), THUMBNAIL // 2, 0, -1)
    else:
        center, radius = random.integers(0, THUMBNAIL, 2).tolist(), int(np.exp(random.uniform(1, 3.7)))
        soft = 1 + int(radius * random.uniform(0.1, 0.8))
        cv2.circle(glare, center, radius, strength, -1)
    lit = colors + cv2.blur(glare, (soft, soft))
    return np.asarray(lit / np.sqrt(1 + cv2.meanStdDev(glare)[1].item() ** 2), np.float32)


def _truth(example: Example, view: Doubles, center: Doubles, radius: float, mask: Bytes) -> Floats:
    """Whether it is a retina and the disc shows; the disc's x, y and radius in cells; the way to the nose;
    and whether that is known, or might as well be the opposite way."""
    if example.disc is None:
        return np.array([0, 0, 0, 0, 1, 0, 0, 0], np.float32)
    near = cv2.circle(
        np.zeros_like(mask), np.round(center).astype(int).tolist(), math.ceil(HIDDEN * radius), 255, -1
    )
    nasal = view[:, 0] / np.hypot(*view[:, 0]) * (-1 if example.side is Side.LEFT else 1)
    cells = np.array([*center + 0.5, radius]) * SHRINK / CELL
    return np.array([1, mask[near > 0].any(), *cells, *nasal, example.side is not Side.UNKNOWN], np.float32)


def locator_loss(outputs: Any, truth: Any, inside: Any) -> Any:
    retina, shows, x, y, radius, *nasal = truth.unbind(1)
    weights = inside / inside.sum((2, 3), keepdim=True).clamp(min=1)
    kind = torch.nn.functional.softplus((1 - 2 * retina) * outputs[:, locate.RETINA]) * weights[:, 0]
    way = retina * _direction_loss(
        (outputs[:, locate.NASAL_X : locate.RETINA] * weights).sum((2, 3), True), *nasal
    )
    return _disc_loss(outputs, shows, x, y, radius) + (2 * kind.sum() + way.sum()) / len(outputs)


def _disc_loss(outputs: Any, shows: Any, x: Any, y: Any, radius: Any) -> Any:
    functional = torch.nn.functional
    middles = torch.arange(outputs.shape[2]) + 0.5
    right, down = x - middles[None, None, :], y - middles[None, :, None]
    spread = 1.2 * (radius * CELL / (2 * USUAL_RADIUS)).clamp(min=1) ** 2
    near = shows * (-(right**2 + down**2) / spread).flatten(1).softmax(1).view(-1, *outputs.shape[2:])
    here = functional.pad(outputs[:, locate.HERE].flatten(1), (0, 1))
    place = functional.cross_entropy(here, torch.cat([near.flatten(1), 1 - shows[:, 0]], 1))
    misses = torch.stack([outputs[:, locate.OFFSET_X] - right, outputs[:, locate.OFFSET_Y] - down])
    # The error that the network is to expect is that of all cells' vote together, as `survey` takes it.
    with torch.no_grad():
        votes = outputs[:, locate.HERE].flatten(1).softmax(1).view_as(near)
        error = (misses * votes).sum((2, 3), keepdim=True).norm(dim=0) / radius + 0.01
    expected = outputs[:, locate.LOG_ERROR]
    errors = (
        2 * misses.abs().sum(0) / radius
        + 4 * (outputs[:, locate.LOG_RADIUS] - torch.log(radius * CELL / USUAL_RADIUS)).abs()
        + 0.2 * functional.smooth_l1_loss(expected, error.log().expand_as(expected), reduction="none")
    )
    return place + (near * errors).sum() / len(outputs)


def _direction_loss(guess: Any, x: Any, y: Any, known: Any) -> Any:
    """Less the log of a von Mises density, or of two opposite ones."""
    along, size = guess[:, 0] * x + guess[:, 1] * y, (guess.square().sum(1) + 1e-6).sqrt()
    either = torch.logaddexp(along, -along) - math.log(2)
    return 0.5 * (torch.special.i0e(size).log() + size - torch.where(known > 0, along, either))
