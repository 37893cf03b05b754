"""Photographs with a known disc, and varied patches cut from them."""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from engine.arrays import Bytes, Floats
from engine.capture.files import read_photograph
from engine.disc.outline import circle_of
from engine.disc.patch import GUESS_RADIUS, MIDDLE, Patch, cut_patch, cut_square
from engine.disc.shape import Circle
from engine.documents.tables import TableError, read_table
from engine.errors import ImageError
from engine.field.geometry import SIZE, Field
from engine.field.vessels import vessel_image
from engine.lab.training.disguises import disguise_disc
from engine.lab.training.photographs import photograph_of, read_field, to_working
from engine.lab.training.spoiling import random_view, spoil

CENTER_ERROR = 0.1
"""The standard deviation of a guess's x and of its y, in disc radii. The locator does better."""
RADIUS_ERROR = 0.09
VIEW = 128
VIEW_RADII = (24, 32)
"""The disc's radius in a varied view: as small as in a wide field."""
TURNED_SHARE = 0.15
"""The share of views that are turned any way. Most pictures are upright, and upright discs are taller than
wide."""
CUT_SHARE = 0.15
"""The share of views in which a rim is drawn near or through the disc."""


@dataclass(frozen=True, eq=False)
class Example:
    path: Path
    field: Field
    vessels: Bytes
    disc: Bytes
    """255 × the share of each working pixel that lies in the disc."""
    circle: Circle


@dataclass(frozen=True, eq=False)
class LabeledPatch:
    patch: Patch
    disc: Floats
    """The share of each patch pixel that lies in the disc."""
    known: Floats
    """1 where the labels hold: everywhere but beyond the photograph's own rim."""

    @property
    def border(self) -> Floats:
        """The true border in radii of the guess, from its center."""
        return (border_of(self.disc) - np.float32(MIDDLE)) / np.float32(GUESS_RADIUS)


def read_mask(path: Path) -> Floats:
    marked = read_photograph(path, full_size=True).pixels.max(axis=2)
    if not marked.any():
        raise ImageError(f"{path} marks nothing. Paint what it should mark white, on black.")
    return np.asarray(marked > marked.max() / 2, np.float32)


def marked_photograph(mask: Path) -> Path:
    """The photograph beside a mask, once it is known to have the mask's size."""
    try:
        path = photograph_of(mask)
    except StopIteration:
        raise ImageError(f"{mask} has no photograph of the same name beside it.") from None
    if read_photograph(path).size != read_photograph(mask).size:
        raise ImageError(f"{mask} is not the size of {path.name}.")
    return path


def border_of(shares: Floats, zoom: int = 4) -> Floats:
    """Points along the largest region whose share is over one half, to a fraction of a pixel."""
    inside = cv2.resize(shares, None, fx=zoom, fy=zoom) > 0.5
    borders, _ = cv2.findContours(inside.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    points = max(borders, key=cv2.contourArea)[:, 0].astype(np.float32)
    outward = points - points.mean(axis=0)
    points += 0.5 * outward / np.linalg.norm(outward, axis=1, keepdims=True)
    return np.asarray((points + 0.5) / zoom - 0.5, np.float32)


def masked_example(mask: Path) -> Example:
    """From NAME.disc.png and the photograph beside it."""
    path = marked_photograph(mask)
    field = read_field(path)
    return _example(path, field, to_working(read_mask(mask), field))


def read_circles(table: Path) -> list[tuple[Path, Circle]]:
    """From the columns file, x, y and diameter, in each photograph's own pixels."""
    circles = []
    for row in read_table(table, ("file", "x", "y", "diameter")):
        try:
            circle = Circle(float(row["x"]), float(row["y"]), float(row["diameter"]) / 2)
        except ValueError:
            raise TableError(f"{table} line {row.line} needs numbers such as 120.5.") from None
        circles.append((row.path("file"), circle))
    return circles


def circled_example(path: Path, circle: Circle) -> Example:
    field = read_field(path)
    x, y = field.from_photograph([circle.x, circle.y])
    rows, columns = np.ogrid[:SIZE, :SIZE]
    depth = circle.radius / field.scale - np.hypot(columns - x, rows - y)
    return _example(path, field, (depth + 0.5).clip(0, 1).astype(np.float32))


def _example(path: Path, field: Field, disc: Floats) -> Example:
    shares = np.rint(255 * disc).astype(np.uint8)
    return Example(path, field, vessel_image(field), shares, circle_of(border_of(disc, zoom=2)))


def jittered(random: Generator, circle: Circle) -> Circle:
    """A guess such as a locator might make."""
    dx, dy, grow = random.standard_normal(3).clip(-2.5, 2.5)
    reach = CENTER_ERROR * circle.radius
    return Circle(circle.x + reach * dx, circle.y + reach * dy, circle.radius * np.exp(RADIUS_ERROR * grow))


def varied_patch(random: Generator, example: Example, severity: float) -> LabeledPatch:
    """The disc turned, stretched, spoiled by up to `severity`, and seen from a jittered guess."""
    radius, center = random.uniform(*VIEW_RADII), np.array([example.circle.x, example.circle.y])
    view = random_view(
        random, center, VIEW, radius / example.circle.radius, 180 if random.random() < TURNED_SHARE else 30
    )
    middle = (VIEW - 1) / 2
    stretch = np.eye(2) + random.normal(0, 0.04, (2, 2))
    view = np.column_stack([stretch @ view[:, :2], middle - stretch @ view[:, :2] @ center])
    image, known, vessels, disc = (
        np.asarray(cv2.warpAffine(layer, view, (VIEW, VIEW)), np.uint8)
        for layer in (example.field.image, example.field.mask, example.vessels, example.disc)
    )
    severity *= random.random() ** 1.5
    image = spoil(random, disguise_disc(random, image, disc, Circle(middle, middle, radius)), severity)
    faded = np.asarray(255 - (255 - vessels) * (1 - 0.6 * severity * random.random()), np.uint8)
    mask = known & _rim(random, radius) if random.random() < CUT_SHARE else known
    guess = jittered(random, Circle(middle, middle, radius))
    return LabeledPatch(
        cut_patch(replace(example.field, image=image, mask=mask), faded, guess),
        (cut_square(disc, guess) / 255).astype(np.float32),
        (cut_square(known, guess) == 255).astype(np.float32),
    )


def _rim(random: Generator, radius: float) -> Bytes:
    angle, clearance = random.uniform(0, 2 * np.pi), random.uniform(0, 1.4) * radius
    x, y = np.rint(VIEW / 2 + (SIZE / 2 - clearance) * np.array([np.cos(angle), np.sin(angle)]))
    return np.asarray(cv2.circle(np.zeros((VIEW, VIEW), np.uint8), (int(x), int(y)), SIZE // 2, 255, -1))
