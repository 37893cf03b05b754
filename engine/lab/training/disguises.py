"""The labeled sets have few discs whose brightness misleads, so training makes them."""

import cv2
import numpy as np
from numpy.random import Generator

from engine.arrays import Bytes, Floats
from engine.disc.shape import Circle

ATROPHY_SHARE, SHADOW_SHARE, FADED_SHARE = 0.25, 0.15, 0.1


def disguise_disc(random: Generator, image: Bytes, disc: Bytes, circle: Circle) -> Bytes:
    """At times with pale atrophy beside the disc, a shadow on it, or a disc no brighter than the rest.

    `disc` is 255 within the disc. Light is only scaled, so the vessels stay.
    """
    inside = disc[..., None] / np.float32(255)
    retina = ((image[..., 2] > 8) & (disc == 0)).view(np.uint8)
    paler = (np.array(cv2.mean(image, disc)[:3]) + 4) / (np.array(cv2.mean(image, retina)[:3]) + 4) - 1
    light = image.astype(np.float32)
    if random.random() < ATROPHY_SHARE:
        pallor = (paler.clip(0.2) * random.uniform(0.4, 1.4) * random.normal(1, 0.2, 3)).astype(np.float32)
        light *= 1 + _atrophy(random, len(image), circle)[..., None] * (1 - inside) * pallor
    if random.random() < SHADOW_SHARE:
        rows, columns = np.ogrid[: len(image), : len(image)]
        x, y = random.normal((circle.x, circle.y), 0.6 * circle.radius)
        reach = random.uniform(1.2, 2.5) * circle.radius
        shadow = np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / reach**2, dtype=np.float32)
        light *= 1 - shadow[..., None] * np.float32(random.uniform(0.3, 0.7) * random.normal(1, 0.1, 3))
    if random.random() < FADED_SHARE:  # as in an infant's eye
        side = int(0.3 * circle.radius) * 2 + 1
        near = cv2.blur(cv2.dilate(inside, np.ones((side, side))), (side, side))[..., None]
        usual = np.array(cv2.mean(image, retina)[:3], np.float32) * random.uniform(0.8, 1.25)
        light *= 1 + near * (usual / (cv2.blur(light, (side, side)) + 1) - 1)
    return np.asarray(light.clip(0, 255), np.uint8)


def _atrophy(random: Generator, side: int, circle: Circle) -> Floats:
    """A crescent or a halo, as myopia leaves: mottled, and often with a border of pigment."""
    center = random.normal((circle.x, circle.y), 0.6 * circle.radius)
    oval = (tuple(center), tuple(random.uniform(2, 5, 2) * circle.radius), random.uniform(0, 180))
    patch = cv2.ellipse(np.zeros((side, side), np.float32), oval, 1, -1)
    cells = int(side / circle.radius * random.uniform(2, 8)) + 2
    mottle = cv2.resize(random.standard_normal((cells, cells), np.float32), (side, side))
    patch *= 1 + mottle * random.uniform(0, 0.4)
    if random.random() < 0.4:
        cv2.ellipse(patch, oval, -random.uniform(0, 0.3), int(0.08 * circle.radius) + 1)
    return np.asarray(cv2.GaussianBlur(patch, (0, 0), random.uniform(0.02, 0.08) * circle.radius), np.float32)
