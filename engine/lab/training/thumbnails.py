"""What the disc locator learns from: thumbnails of eyes as many cameras would show them, and of decoys."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from engine.arrays import Bytes, Doubles, Floats
from engine.capture.photograph import Photograph, Side
from engine.disc.locate import thumbnail
from engine.disc.shape import Circle
from engine.field.finding import find_fields
from engine.field.geometry import SIZE, Field
from engine.field.vessels import vessel_image
from engine.lab.discs.examples import read_circles, read_mask
from engine.lab.synthetic import SyntheticEye
from engine.lab.training.decoys import decoy
from engine.lab.training.disguises import disguise_disc
from engine.lab.training.marks import add_mark, stencil
from engine.lab.training.photographs import SYNTHETIC_SEEDS, photograph_of, read_field
from engine.lab.training.spoiling import filtered, spoil

MACULA = 5.5
"""Disc radii from the disc to the macula."""
FILTERED_SHARE, MARKED_SHARE, BLURRED_SHARE = 0.08, 0.25, 0.03

KnownDisc = tuple[Field, Circle, Side]


@dataclass(frozen=True, eq=False)
class Example:
    small: Bytes
    """As `thumbnail` makes it."""
    disc: Circle | None
    """None in a decoy."""
    side: Side


def expert_discs(data: Path) -> list[KnownDisc]:
    marked = []
    for mask in sorted(data.glob("disc/*/*.disc.png")):
        rows, columns = np.nonzero(read_mask(mask))
        marked.append((photograph_of(mask), Circle(columns.mean(), rows.mean(), np.sqrt(len(rows) / np.pi))))
    discs = []
    for path, circle in marked + read_circles(data / "disc/hrf/circles.csv"):
        field = read_field(path)
        x, y = field.from_photograph([circle.x, circle.y])
        # Far from the middle, the disc is on the nose's side of the macula.
        side = Side.UNKNOWN if abs(x - SIZE / 2) < SIZE / 5 else Side.RIGHT if x > SIZE / 2 else Side.LEFT
        discs.append((field, Circle(x, y, circle.radius / field.scale), side))
    return discs


def synthetic_discs() -> list[KnownDisc]:
    discs = []
    for eye in map(SyntheticEye, SYNTHETIC_SEEDS):
        field, (*center, radius) = find_fields(Photograph.from_pixels(eye.photograph(1)))[0], eye.disc(1)
        x, y = field.from_photograph(center)
        discs.append((field, Circle(x, y, radius / field.scale), eye.side))
    return discs


def varied(random: Generator, discs: Iterable[KnownDisc], count: int) -> Iterator[Example]:
    """Each photograph itself, and then others' framing and faults."""
    for field, disc, side in discs:
        yield Example(_thumbnail(field), disc, side)
        inside = cv2.circle(
            np.zeros_like(field.mask), (round(disc.x), round(disc.y)), round(disc.radius), 255, -1
        )
        for _ in range(count - 1):
            disguised = replace(
                field, image=disguise_disc(random, field.image, np.asarray(inside, np.uint8), disc)
            )
            framed, moved = _FRAMINGS[random.integers(len(_FRAMINGS))](random, disguised, disc)
            yield Example(_thumbnail(replace(framed, image=_faulty(random, framed.image))), moved, side)


def decoys(random: Generator, count: int) -> Iterator[Example]:
    round_field = cv2.circle(
        np.zeros((SIZE, SIZE, 3), np.uint8), (SIZE // 2,) * 2, SIZE // 2 - 4, (1, 1, 1), -1
    )
    for _ in range(count):
        picture = spoil(random, decoy(random), random.random() ** 2)
        picture = np.asarray(picture * round_field, np.uint8) if random.random() < 0.6 else picture
        yield Example(_thumbnail(find_fields(Photograph.from_pixels(picture))[0]), None, Side.UNKNOWN)


def _thumbnail(field: Field) -> Bytes:
    return thumbnail(field.image, vessel_image(field), field.mask)


def _faulty(random: Generator, image: Bytes) -> Bytes:
    if random.random() < BLURRED_SHARE:
        image = np.asarray(cv2.GaussianBlur(image, (0, 0), random.uniform(3, 9)), np.uint8)
    image = spoil(random, image, random.random() ** 1.5)
    image = filtered(random, image) if random.random() < FILTERED_SHARE else image
    return add_mark(random, image, stencil(random)) if random.random() < MARKED_SHARE else image


def _whole(random: Generator, field: Field, disc: Circle) -> tuple[Field, Circle]:
    return field, disc


def _narrower(random: Generator, field: Field, disc: Circle) -> tuple[Field, Circle]:
    """A smaller field, about the middle or the macula."""
    macula = np.array([disc.x + MACULA * disc.radius * np.sign(SIZE / 2 - disc.x), disc.y])
    center = macula if random.random() < 0.4 else SIZE / 2 + random.uniform(-60, 60, 2)
    zoom = random.uniform(1.2, 1.9)
    slack = 0.5 * SIZE * (1 - 1 / zoom)
    return _zoomed(field, disc, center.clip(SIZE / 2 - slack, SIZE / 2 + slack), zoom)


def _disc_alone(random: Generator, field: Field, disc: Circle) -> tuple[Field, Circle]:
    center = random.normal((disc.x, disc.y), 0.25 * disc.radius)
    return _zoomed(field, disc, center, np.exp(random.uniform(4, 5.05)) / disc.radius)


def _zoomed(field: Field, disc: Circle, center: Doubles, zoom: float) -> tuple[Field, Circle]:
    view = np.column_stack([np.eye(2) * zoom, (SIZE - 1) / 2 - zoom * center])
    image, mask = (
        np.asarray(cv2.warpAffine(each, view, (SIZE, SIZE)), np.uint8) for each in (field.image, field.mask)
    )
    x, y = view @ [disc.x, disc.y, 1]
    return replace(field, image=image, mask=mask * (mask == 255)), Circle(x, y, disc.radius * zoom)


def _wider(random: Generator, field: Field, disc: Circle) -> tuple[Field, Circle]:
    """As a wide-angle camera shows it: the picture is pinched about the disc, and its rim stays."""
    shrink = random.uniform(1.4, 2.3)
    places = np.mgrid[:SIZE, :SIZE][::-1].astype(np.float32)
    from_disc = places - np.array([disc.x, disc.y], np.float32)[:, None, None]
    pull = np.float32(shrink - 1) / np.sqrt(1 + (np.hypot(*from_disc) / np.float32(1.5 * disc.radius)) ** 2)
    x, y = (places + from_disc * pull * _room(places)).astype(np.float32)
    image, mask = (
        np.asarray(cv2.remap(each, x, y, cv2.INTER_LINEAR), np.uint8) for each in (field.image, field.mask)
    )
    room = float(_room(np.array([disc.x, disc.y])))
    pinched = Circle(disc.x, disc.y, disc.radius / (1 + 0.93 * (shrink - 1) * room))
    return replace(field, image=image, mask=mask * (mask == 255)), pinched


def _room(places: Floats | Doubles) -> Doubles:
    """1 in the middle of the field, falling to 0 at its rim."""
    return np.asarray((1 - (np.hypot(*(places - SIZE / 2)) / (SIZE / 2)) ** 4).clip(0))


_FRAMINGS = (_whole, _whole, _whole, _whole, _narrower, _narrower, _disc_alone, _wider)
