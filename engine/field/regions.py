"""Finds the parts of a photograph that may each show a retina: mostly one, within a round rim."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, product

import cv2
import numpy as np

from engine.arrays import Bytes, Doubles
from engine.field.rim import CLEAR, NO_RIM, Rim, fit_rim, refine_rim
from engine.field.surround import FLAT, SIDE, Thumbnail

LEAST_RIM, LEAST_FRAMED_RIM = 0.2, 0.45
"""The support that a rim needs against the corners' surround, and within a frame."""
BETTER = 1.2
"""A second fit of one rim replaces the first if it has this many times the support."""
SAME_SIZE = 0.93
"""A rim within another that spans this share of it is the same one."""
SMALLEST_FELLOW = 0.4
"""Of the largest field's radius. Anything smaller is a thumbnail, a button, or an optic disc."""
ALL_COLOR = 0.9
"""A picture that has a retina's color over this share has no room for a frame."""
LAYOUTS = ((2, 1), (1, 2), (3, 1), (2, 2))
"""Columns and rows of pictures that are set side by side."""
SEAM = 1.8
"""Two pictures differ this many times more across their seam than along any usual line of one."""
EITHER_SIDE = (0.94, 1.05)
"""Radii at which what lies within a rim is compared with what lies beyond."""
_RAYS = np.exp(2j * np.pi * np.arange(48) / 48).view(np.float64).reshape(-1, 2)


@dataclass(frozen=True, eq=False)
class Region:
    """In the photograph's pixels."""

    outline: Doubles
    rim: Rim = NO_RIM


def find_regions(pixels: Bytes, thumbnail: Thumbnail) -> list[Region]:
    """At least one. The largest comes first."""
    regions = _on_surround(pixels, thumbnail)
    if not (regions and _is_plain(thumbnail, regions[0].rim)):
        for inner in _within_frames(pixels, thumbnail):
            holders = [each for each in regions if each.rim.reach_of(inner.rim.center) < 1]
            if all(_replaces(inner.rim, each.rim) for each in holders):
                regions = [each for each in regions if each not in holders] + [inner]
    if not regions:
        return _without_rim(pixels, thumbnail)
    regions.sort(key=lambda region: -region.rim.radius)
    return [region for region in regions if region.rim.radius >= SMALLEST_FELLOW * regions[0].rim.radius]


def _on_surround(pixels: Bytes, thumbnail: Thumbnail) -> list[Region]:
    best: list[Region] = []
    for lit in thumbnail.unlike_corners():
        found = _rimmed(pixels, thumbnail, lit, LEAST_RIM)
        if not found or (len(found) == 1 and found[0].rim.support < LEAST_FRAMED_RIM):
            found = (
                _side_by_side(pixels, thumbnail, lit)
                or found
                or _fitted(pixels, [thumbnail.hull(lit)], thumbnail.step, LEAST_RIM)
            )
        if found and (not best or found[0].rim.support > BETTER * best[0].rim.support):
            best = found
        if best and best[0].rim.support >= CLEAR:
            break
    return best


def _rimmed(pixels: Bytes, thumbnail: Thumbnail, lit: Bytes, least: float) -> list[Region]:
    return _fitted(pixels, thumbnail.outlines(lit), thumbnail.step, least)


def _fitted(pixels: Bytes, outlines: list[Doubles], step: int, least: float) -> list[Region]:
    regions = (Region(outline, fit_rim(pixels, outline, step)) for outline in outlines)
    return [region for region in regions if _is_rim(pixels, region.rim, least)]


def _side_by_side(pixels: Bytes, thumbnail: Thumbnail, lit: Bytes) -> list[Region]:
    """Fields that touch each other, if every cell of some layout holds one."""
    for cells in _layouts(thumbnail.hull(lit)):
        parted = lit.copy()
        for left, top in thumbnail.to_thumbnail(np.array([low for low, _ in cells])):
            parted[top] = parted[:, left] = 0
        fields, width = _rimmed(pixels, thumbnail, parted, LEAST_FRAMED_RIM), cells[0][1][0] - cells[0][0][0]
        if len(fields) == len(cells) and all(field.rim.radius < 0.75 * width for field in fields):
            return fields
    return []


def _layouts(outline: Doubles) -> list[list[tuple[Doubles, Doubles]]]:
    """The ways to cut an outline's box into cells of a picture's shape, each cell as two corners."""
    low, size = outline.min(axis=0), np.ptp(outline, axis=0) + 1
    return [
        [(low + at * cell, low + at * cell + cell) for at in map(np.array, product(*map(range, layout)))]
        for layout in LAYOUTS
        if max(cell := size / layout) < 1.6 * min(cell)
    ]


def _is_plain(thumbnail: Thumbnail, rim: Rim) -> bool:
    """Whether a retina's color reaches all the way to a rim, which is then no holder's."""
    inside = rim.center + SAME_SIZE * (rim.edges - rim.center)
    x, y = thumbnail.to_thumbnail(inside).clip(0, np.subtract(thumbnail.brightness.shape[::-1], 1)).T
    return rim.support >= LEAST_FRAMED_RIM and bool(thumbnail.colorful[y, x].mean() > 1 / 2)


def _within_frames(pixels: Bytes, thumbnail: Thumbnail) -> Iterator[Region]:
    """Fields in a viewer's window or a lens holder, which are told by their color or by their round edge."""
    yield from _rimmed(pixels, thumbnail, thumbnail.colorful, LEAST_FRAMED_RIM)
    if thumbnail.colorful.mean() < ALL_COLOR:
        finer = Thumbnail.of(pixels, 2 * SIDE)
        for x, y, radius in finer.circles():
            rim = refine_rim(pixels, x, y, radius, 1.0, finer.step)
            if _is_rim(pixels, rim, LEAST_FRAMED_RIM):
                yield Region(_corners(rim.edges.min(axis=0), rim.edges.max(axis=0)), rim)


def _replaces(inner: Rim, outer: Rim) -> bool:
    if inner.radius > SAME_SIZE * outer.radius:
        return inner.radius < outer.radius / SAME_SIZE and inner.support > BETTER * outer.support
    return inner.radius > SMALLEST_FELLOW * outer.radius or outer.support < LEAST_FRAMED_RIM


def _is_rim(pixels: Bytes, rim: Rim, least: float) -> bool:
    """Whether enough of it shows, with something else beyond it. A drawn ring has more retina beyond it."""
    if rim.support < least:
        return False
    places = (rim.center + np.multiply.outer(EITHER_SIDE, _RAYS * rim.radii)).astype(int)
    x, y = places[:, ((places >= 0) & (places < pixels.shape[1::-1])).all(axis=(0, 2))].T
    colors = pixels[y, x].astype(np.float64) + FLAT
    brighter = np.divide(*colors.sum(axis=2).T)
    vivid = np.ptp(colors, axis=2) / colors.max(axis=2)
    flat = np.abs(colors[:, 1] - np.roll(colors[:, 1], len(colors) // 3, axis=0)).max(axis=1) <= FLAT / 2
    unlike = flat | (np.abs(np.log(brighter)) > np.log(2)) | (vivid[:, 1] < vivid[:, 0] / 2 - 0.05)
    return bool(3 * unlike.sum() >= len(unlike))


def _corners(low: Doubles, high: Doubles) -> Doubles:
    return np.array(list(product(*zip(low, high, strict=True))))


def _without_rim(pixels: Bytes, thumbnail: Thumbnail) -> list[Region]:
    outline = _rimless_outline(thumbnail)
    for cells in _layouts(outline):
        if len(cells) == 2 and _has_seam(pixels, cells, thumbnail.step):
            inset = 2 * thumbnail.step
            return [Region(_corners(low + inset, high - inset)) for low, high in cells]
    return [Region(outline)]


def _rimless_outline(thumbnail: Thumbnail) -> Doubles:
    """A box of color in a gray window, or what a true surround leaves, or else the whole picture."""
    for outline in thumbnail.outlines(thumbnail.colorful)[:1]:
        area, box = cv2.contourArea(outline.astype(np.float32)), np.ptp(outline, axis=0).prod()
        if 0.95 * box < area < 0.9 * np.ptp(thumbnail.whole, axis=0).prod():
            return outline
    masks = chain(thumbnail.unlike_corners(), thumbnail.unlike_black())
    return next(map(thumbnail.hull, masks), thumbnail.whole)


def _has_seam(pixels: Bytes, cells: list[tuple[Doubles, Doubles]], step: int) -> bool:
    """Whether two cells meet abruptly, unlike a shadow's sides, and differ, unlike a drawn line's."""
    (left, top), (right, bottom) = cells[0][0].astype(int), cells[1][1].astype(int)
    lines = pixels[top:bottom, left:right]
    lines = (lines.swapaxes(0, 1) if cells[1][0][0] > cells[0][0][0] else lines)[:, ::step]
    middle, reach = len(lines) // 2, 10 * step
    if middle < reach:
        return False
    near = lines[middle - reach : middle + reach].astype(np.int16)
    abrupt, lasting = (
        np.median(np.abs(near[leap:] - near[:-leap]).sum(axis=2), axis=1) + 1 for leap in (1, 3 * step)
    )
    seam = 8 * step + int(abrupt[8 * step : -8 * step].argmax())
    return bool(abrupt[seam] > SEAM * np.median(abrupt) and lasting[seam - step] > SEAM * np.median(lasting))
