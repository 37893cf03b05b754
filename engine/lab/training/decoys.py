"""Pictures of things that are not retinas, from which the locator learns to refuse them."""

import cv2
import numpy as np
from numpy.random import Generator

from engine.arrays import Bytes
from engine.field.geometry import SIZE
from engine.lab.training.marks import paint, stencil


def decoy(random: Generator) -> Bytes:
    """A working-size BGR picture of one to three kinds of clutter, often in a retina's colors."""
    picture = _clouds(random)
    backdrop = picture.copy()
    for kind in random.choice(len(_KINDS), random.integers(1, 4)):
        _KINDS[kind](random, picture)
    if random.random() < 0.5:  # faint, and lit unevenly
        light = cv2.resize(random.uniform(0.4, 1, (2, 2)), (SIZE, SIZE))[..., None]
        share = random.uniform(0.1, 1)
        picture = (light * (share * picture + (1 - share) * backdrop)).astype(np.uint8)
    if random.random() < 0.4:
        glow = np.zeros((SIZE, SIZE, 3), np.uint8)
        cv2.circle(
            glow, _place(random), int(random.integers(20, 60)), [int(random.integers(40, 140))] * 3, -1
        )
        picture = np.asarray(cv2.add(picture, cv2.blur(glow, (9, 9))), np.uint8)
    if random.random() < 0.5:
        gray = picture.mean(axis=2, keepdims=True) / 255
        tint = random.uniform([10, 50, 130], [70, 130, 255])
        picture = (tint * (1 - random.uniform(0.2, 1) * (1 - gray))).astype(np.uint8)
    return picture


def _place(random: Generator) -> tuple[int, int]:
    return int(random.integers(SIZE)), int(random.integers(SIZE))


def _color(random: Generator) -> list[int]:
    return [int(level) for level in random.integers(0, 256, 3) * random.random()]


def _clouds(random: Generator) -> Bytes:
    total = np.zeros((SIZE, SIZE, 3), np.float32)
    slope = random.uniform(-1.2, 0.3)
    for side in (3, 8, 24, 64, 170, SIZE):
        octave = random.standard_normal((side, side, 1), np.float32) * side**slope * random.random()
        total += cv2.resize(octave, (SIZE, SIZE), interpolation=cv2.INTER_CUBIC)[..., None]
    spread = np.exp(random.uniform(0, 4.2)) / (total.std() + 1e-6)
    return np.asarray(np.clip(total * spread + random.uniform(60, 250, 3), 0, 255), np.uint8)


def _marks(random: Generator, picture: Bytes) -> None:
    picture[:] = paint(picture, stencil(random), _color(random))


def _shapes(random: Generator, picture: Bytes) -> None:
    largest = random.uniform(3, 5.3)
    for _ in range(int(np.exp(random.uniform(1.5, 6)))):
        axes = np.exp(random.uniform(1, largest, 2)).astype(int).tolist()
        weight = int(random.choice([-1, -1, 2, 4]))
        if random.random() < 0.7:
            cv2.ellipse(picture, _place(random), axes, random.uniform(0, 180), 0, 360, _color(random), weight)
        else:
            cv2.rectangle(picture, (*_place(random), *axes), _color(random), weight)


def _marbling(random: Generator, picture: Bytes) -> None:
    side = int(random.integers(4, 40))
    heights = cv2.resize(random.random((side, side), np.float32), (SIZE, SIZE), interpolation=cv2.INTER_CUBIC)
    veins = np.abs(np.sin(heights * random.uniform(3, 14))) ** random.uniform(0.1, 1)
    picture[:] = picture * veins[..., None]


def _girders(random: Generator, picture: Bytes) -> None:
    """Straight edges in a few directions, as in anything built."""
    angles, color = random.uniform(0, 0.2) + np.array([0, np.pi / 2, np.pi / 2, 0.8, 2.3]), _color(random)
    for _ in range(random.integers(1, 6)):
        middle, spread = np.array(_place(random)), random.uniform(5, 120, 2)
        for angle in random.choice(angles, random.integers(2, 40)):
            start = middle + random.normal(0, spread)
            ends = np.array(
                [start, start + random.exponential(70) * np.array([np.cos(angle), np.sin(angle)])]
            )
            cv2.polylines(
                picture, [ends.astype(np.int32)], False, color, int(random.integers(1, 9)), cv2.LINE_AA
            )


def _specks(random: Generator, picture: Bytes) -> None:
    for _ in range(int(np.exp(random.uniform(3, 6.5)))):
        cv2.circle(picture, _place(random), int(random.exponential(1.5)) + 1, _color(random), -1, cv2.LINE_AA)


def _nothing(random: Generator, picture: Bytes) -> None:
    """Leaves the clouds as they are."""


_KINDS = (*[_marks] * 5, *[_girders, _shapes, _nothing] * 2, _specks, _marbling)
