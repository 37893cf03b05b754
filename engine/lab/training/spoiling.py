"""Turns a good photograph into the kind that a checkpoint takes: moved, blurred, hazy, shadowed and dirty."""

import functools

import cv2
import numpy as np
from numpy.random import Generator

from engine.arrays import Bytes, Doubles, Floats


def random_view(random: Generator, center: Doubles, side: int, zoom: float, degrees: float) -> Doubles:
    """The 2 × 3 map into a square view of `center`, turned by up to `degrees` and perhaps mirrored."""
    turn = cv2.getRotationMatrix2D((0, 0), random.uniform(-degrees, degrees), zoom)[:, :2]
    linear = turn * random.choice([-1, 1], 2)
    return np.column_stack([linear, (side - 1) / 2 - linear @ center])


def spoil(random: Generator, image: Bytes, severity: float) -> Bytes:
    """A square BGR image, the worse the nearer `severity` is to 1."""
    side = len(image)
    light = _recolored(random, image).astype(np.float32)
    if random.random() < 0.7:
        light = np.asarray(cv2.GaussianBlur(light, (0, 0), 0.3 + 2.0 * severity * random.random()))
    color = np.array(cv2.mean(light)[:3], np.float32)
    haze = severity * random.uniform(0, 0.9) * _cloud(random, side, 0.4)
    shade = 1 - severity * random.uniform(0, 0.9) * _cloud(random, side, 0.0)
    gain = np.float32(np.exp(random.uniform(-1.6 * severity, 0.3)))
    veil = np.float32(color * random.uniform(0.6, 1.3) + random.uniform(0, 30))
    light *= cv2.merge([(1 - haze) * shade * gain] * 3)
    light += cv2.merge([haze * (gain * level) for level in np.ravel(veil)])
    if random.random() < 0.5:
        light += cv2.merge([_dirt(random, side) * np.float32(gain * (0.3 + severity))] * 3)
    top, left = random.integers(0, 64, 2)
    light += _noise()[top : top + side, left : left + side] * np.float32(1.6 * severity * random.random())
    return as_saved(random, np.clip(light, 0, 255).astype(np.uint8))


def _recolored(random: Generator, image: Bytes) -> Bytes:
    """As another camera might render it: at times with the red channel burnt out, or faint."""
    gains, gammas = np.exp(random.normal(0, 0.15, (2, 3)))
    if random.random() < 0.05:
        gains[2] *= random.random()
    curves = 255 * gains * np.linspace(0, 1, 256)[:, None, None] ** gammas
    return np.asarray(cv2.LUT(image, curves.clip(0, 255).astype(np.uint8)), np.uint8)


def filtered(random: Generator, image: Bytes) -> Bytes:
    """As image software leaves it: with the local mean subtracted, sharpened, or equalized."""
    kind = random.integers(3)
    if kind == 0:
        gain, side = random.uniform(2, 5), int(random.integers(4, 30)) * 2 + 1
        return np.asarray(cv2.addWeighted(image, gain, cv2.stackBlur(image, (side, side)), -gain, 128))
    if kind == 1:
        gain, soft = random.uniform(0.5, 3), cv2.GaussianBlur(image, (0, 0), random.uniform(0.7, 3))
        return np.asarray(cv2.addWeighted(image, 1 + gain, soft, -gain, 0))
    equalizer = cv2.createCLAHE(random.uniform(1.5, 5), (max(1, len(image) // 64),) * 2)
    return np.asarray(cv2.merge([equalizer.apply(channel) for channel in cv2.split(image)]))


@functools.cache
def _noise() -> Floats:
    random = np.random.default_rng(0)
    return 0.7 * random.standard_normal((576, 576, 3), np.float32) + 0.7 * random.standard_normal(
        (576, 576, 1), np.float32
    )


def _cloud(random: Generator, side: int, least: float) -> Floats:
    """A smooth field from `least` to 1. One in four has an edge, as the iris casts."""
    cloud = cv2.resize(random.random((3, 3), np.float32), (side, side), interpolation=cv2.INTER_CUBIC)
    if random.random() < 0.25:
        cloud = 0.5 + 0.3 * np.tanh((cloud - 0.5) * np.float32(random.uniform(5, 60)))
    return np.asarray(least + (1 - least) * cloud.clip(0, 1), np.float32)


def _dirt(random: Generator, side: int) -> Floats:
    """Specks, rings and reflections, mostly bright."""
    dirt = np.zeros((side, side), np.float32)
    for _ in range(random.integers(1, 20)):
        x, y = random.integers(0, side, 2).tolist()
        ring = random.random() < 0.2
        radius = int(random.integers(6, 70) if ring else random.integers(1, 9))
        level = random.uniform(2, 25) * (1 if ring or random.random() < 0.75 else -0.6)
        cv2.circle(dirt, (x, y), radius, level / (1 + ring), int(random.integers(2, 7)) if ring else -1)
    return np.asarray(cv2.GaussianBlur(dirt, (0, 0), random.uniform(0.8, 2.5)), np.float32)


def as_saved(random: Generator, image: Bytes) -> Bytes:
    """In color, washed out, gray or red-free, and often as a JPEG."""
    kind = random.random()
    if kind < 0.2:
        image = np.asarray(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)) if kind < 0.1 else image[..., 1]
        image = np.asarray(cv2.cvtColor(image, cv2.COLOR_GRAY2BGR))
    elif kind < 0.35:  # color that is coarser than brightness, as video and strong compression leave it
        luma, *chroma = cv2.split(cv2.cvtColor(image, cv2.COLOR_BGR2YCrCb))
        chroma = [cv2.blur(each, (3 if kind < 0.28 else 7,) * 2) for each in chroma]
        image = np.asarray(cv2.cvtColor(cv2.merge([luma, *chroma]), cv2.COLOR_YCrCb2BGR))
    if random.random() < 0.6:
        _, saved = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(60, 99))])
        image = np.asarray(cv2.imdecode(saved, cv2.IMREAD_COLOR), np.uint8)
    return image
