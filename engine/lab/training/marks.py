"""What lies on a picture and is not of the eye: grids, rings, text, outlines, and hairs on the lens."""

import string
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from engine.arrays import Bytes, Doubles
from engine.field.geometry import SIZE

FINE = 2 * SIZE
"""Marks are drawn at this size and then reduced, as a photograph's are."""
_LETTERS = list(string.ascii_letters + string.digits + " " * 10 + "-./:©")


def stencil(random: Generator) -> Bytes:
    """SIZE × SIZE: 255 where one kind of mark covers the picture."""
    ink = np.zeros((FINE, FINE), np.uint8)
    _KINDS[random.integers(len(_KINDS))](random, ink, int(np.exp(random.uniform(0.2, 2.2))))
    return np.asarray(cv2.resize(ink, (SIZE, SIZE), interpolation=cv2.INTER_AREA), np.uint8)


def paint(image: Bytes, cover: Bytes, color: Sequence[float], opacity: float = 1) -> Bytes:
    share = cover * np.float32(opacity / 255)
    ink = cv2.add(np.zeros_like(image), (*color, 0))
    return np.asarray(cv2.blendLinear(ink, image, share, 1 - share), np.uint8)


def add_mark(random: Generator, image: Bytes, cover: Bytes) -> Bytes:
    """Paint a stencil in black, white, gray or a color, from faint to opaque."""
    kind = random.random()
    if kind < 0.6:
        color = np.full(3, 0 if kind < 0.42 else 255 if kind < 0.52 else random.uniform(0, 160))
    elif kind < 0.68:  # the color of blood, so that only the shape tells
        color = np.multiply(
            cv2.mean(image, (image[..., 2] > 8).view(np.uint8))[:3], (0.3, 0, random.uniform(0.5, 0.9))
        )
    else:
        color = (
            random.integers(0, 2, 3) * random.uniform(120, 255) if kind < 0.9 else random.uniform(0, 255, 3)
        )
    if random.random() < 0.3:  # out of focus
        cover = np.asarray(cv2.GaussianBlur(cover, (0, 0), random.uniform(0.5, 1.5)), np.uint8)
    return paint(
        image, cover, color.astype(float).tolist(), min(1.0, np.exp(random.triangular(-2.8, -1.5, 0.7)))
    )


def _draw(ink: Bytes, path: Doubles, weight: int) -> None:
    cv2.polylines(ink, [np.round(path * 8).astype(np.int32)], False, 255, weight, cv2.LINE_AA, 3)


def _rays(angles: Doubles) -> Doubles:
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _grid(random: Generator, ink: Bytes, weight: int) -> None:
    gap, turn = weight * 2 + np.exp(random.uniform(3, 5.5)), random.choice([0, random.uniform(0, np.pi)])
    for across, along in _rays(turn + np.array([0, 1, 1, 2]) * np.pi / 2).reshape(2, 2, 2)[
        : random.choice([1, 2, 2])
    ]:
        for at in np.arange(-FINE, FINE, gap):
            _draw(ink, FINE / 2 + at * across + np.outer([-FINE, FINE], along), weight)


def _rings(random: Generator, ink: Bytes, weight: int) -> None:
    """Like the macular grids that graders lay on."""
    center, gap = random.uniform(0.25, 0.75, 2) * FINE, random.uniform(25, 130)
    radii = gap * np.cumsum(random.uniform(0.7, 1.5, random.integers(2, 10)))
    for radius in radii:
        _draw(ink, center + radius * _rays(np.linspace(0, 2 * np.pi, 120)), weight)
    spokes = random.choice([0, 4, 4, 8, 12])
    for ray in _rays(random.choice([0, np.pi / 4]) + np.linspace(0, 2 * np.pi, spokes, endpoint=False)):
        _draw(ink, center + np.outer(radii[[0, -1]], ray), weight)


def _text(random: Generator, ink: Bytes, weight: int) -> None:
    size, font = np.exp(random.uniform(-0.5, 1.9)), int(random.integers(8))
    for y in range(0, FINE, int(size * random.uniform(30, 110))):
        words = "".join(random.choice(_LETTERS, 90))
        words = words.upper() if font % 2 else words
        cv2.putText(ink, words, (0, y), font, size, 255, min(weight, int(4 * size)), cv2.LINE_AA)


def _outlines(random: Generator, ink: Bytes, weight: int) -> None:
    """The boxes, ovals, arrows and rules of annotation."""
    for _ in range(random.integers(5, 30)):
        corners = _rays(np.pi / 4 + np.linspace(0, 2 * np.pi, random.choice([5, 60])))
        if random.random() < 0.4:
            corners = random.normal(0, 1.5, (random.integers(2, 4), 2))
        _draw(ink, random.uniform(0, FINE, 2) + corners * np.exp(random.uniform(2.7, 5.3, 2)), weight)


def _hairs(random: Generator, ink: Bytes, weight: int) -> None:
    """Also scratches and scribbles."""
    curl = random.uniform(0.01, 0.25)
    for _ in range(int(np.exp(random.uniform(2, 3.7)))):
        turns = random.uniform(0, 7) + np.cumsum(
            random.normal(random.normal(0, 0.02), curl, random.integers(12, 90))
        )
        _draw(ink, random.uniform(0, FINE, 2) + 9 * np.cumsum(_rays(turns), axis=0), weight)


def _waves(random: Generator, ink: Bytes, weight: int) -> None:
    """As on a banknote."""
    gap, height, length = np.exp(random.uniform((3.7, 1.5, 2.8), (5.3, 3.7, 4.7)))
    along, slip = np.arange(0.0, FINE, 4), random.uniform(0, 0.05)
    for y in np.arange(0, FINE, gap):
        _draw(ink, np.column_stack([along, y + height * np.sin(along / length + slip * y)]), weight)


_KINDS = (_grid, _grid, _rings, _rings, _text, _text, _outlines, _hairs, _hairs, _waves)
