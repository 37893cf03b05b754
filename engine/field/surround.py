"""Ways to tell the retina from what surrounds it, on a thumbnail. None of them suits every picture."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Bytes, Doubles, Indices, Mask

SIDE = 128
"""Of the thumbnail: enough for a rough rim, which is then refined on the photograph."""
FLAT = 4
"""Gray levels by which a surround varies, through JPEG noise."""
DARKEST_RETINA = 48
"""Uneven corners darker than this may be a surround: scanned slides have such."""
GLOWS = (0, 6, 20)
"""Gray levels of stray light around the field, tried in turn until the rim is clear."""
COLORFUL = 8
"""Gray levels between the channels of the palest retina."""
SHARP = 1.7
"""The least ratio of brightness across a rim."""
EDGE_SLOPE, ROUNDNESS, MOST_CIRCLES = 200, 0.5, 12
"""For Hough's transform, which only proposes, and so is lenient."""
SMALLEST = 0.02
"""The share of the picture that a field fills at least. A viewer's thumbnails are smaller."""

_SQUARE_ROOTS = np.sqrt(255 * np.arange(256)).astype(np.uint8)
_SPECK = np.ones((3, 3), np.uint8)


@dataclass(frozen=True, eq=False)
class Thumbnail:
    """Every `step`th pixel of a photograph, less any padding."""

    colors: Bytes
    brightness: Bytes
    """The brightest channel."""
    step: int
    corner: tuple[int, int]
    """The columns and rows of padding that were dropped at the left and the top."""

    @classmethod
    def of(cls, pixels: Bytes, side: int = SIDE) -> "Thumbnail":
        step = max(1, round(max(pixels.shape[:2]) / side))
        height, width = (-(-length // step) for length in pixels.shape[:2])
        sampling = np.diag([step, step, 0.0])[:2]
        colors = cv2.warpAffine(
            pixels, sampling, (width, height), flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        )
        brightness = np.maximum(np.maximum(colors[..., 0], colors[..., 1]), colors[..., 2])
        rows, columns = _without_padding(brightness)
        return cls(
            np.asarray(colors[rows, columns], np.uint8),
            brightness[rows, columns],
            step,
            (columns.start, rows.start),
        )

    @property
    def whole(self) -> Doubles:
        """Its corners, in the photograph's pixels."""
        height, width = self.brightness.shape
        return self._placed(np.array([[0, 0], [width - 1, 0], [width - 1, height - 1], [0, height - 1]]))

    def outlines(self, lit: Bytes) -> list[Doubles]:
        """Of a mask's large regions, the largest first, in the photograph's pixels."""
        outlines, nesting = cv2.findContours(lit, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
        outer = [outline for i, outline in enumerate(outlines) if nesting[0, i, 3] < 0]
        large = [outline for outline in outer if cv2.contourArea(outline) >= SMALLEST * lit.size]
        return [self._placed(outline[:, 0]) for outline in sorted(large, key=cv2.contourArea, reverse=True)]

    def hull(self, lit: Bytes) -> Doubles:
        """The outline that goes around all of a mask, however it is broken up."""
        filled = cv2.fillConvexPoly(np.zeros_like(lit), cv2.convexHull(cv2.findNonZero(lit)), 1)
        return next(iter(self.outlines(np.asarray(filled, np.uint8))), self.whole)

    def to_thumbnail(self, points: Doubles) -> Indices:
        return np.asarray(np.rint(points / self.step - self.corner), np.int64)

    def unlike_corners(self) -> Iterator[Bytes]:
        """Masks of what differs from the corners, if those are a surround. Each allows more glow."""
        if self._surround:
            level, spread = self._surround
            difference = np.abs(self.brightness.astype(np.int16) - level)
            masks = (_tidied(difference > spread + glow) for glow in GLOWS)
            yield from (lit for lit in masks if lit.any() and self._ends_sharply(lit))

    def unlike_black(self) -> Iterator[Bytes]:
        """A mask without the black that a crop near the rim takes in, if there is any."""
        lit = _tidied(self.brightness > np.median(self.brightness) / 4)
        if lit.any() and self._ends_sharply(lit):
            yield lit

    def circles(self) -> Doubles:
        """The x, y and radius of each large round edge, in the photograph's pixels."""
        smallest = max(1, round(np.sqrt(SMALLEST * self.brightness.size / np.pi)))
        levels = cv2.blur(
            cv2.LUT(self.brightness, _SQUARE_ROOTS), (3, 3)
        )  # the roots let a dark rim count too
        found = cv2.HoughCircles(
            levels,
            cv2.HOUGH_GRADIENT_ALT,
            1,
            smallest,
            param1=EDGE_SLOPE,
            param2=ROUNDNESS,
            minRadius=smallest,
        )
        return (
            np.empty((0, 3)) if found is None else (found[0, :MOST_CIRCLES] + [*self.corner, 0]) * self.step
        )

    @cached_property
    def colorful(self) -> Bytes:
        """A retina is redder or greener than it is blue. Frames are gray, or blue."""
        warmth = cv2.subtract(np.maximum(self.colors[..., 1], self.colors[..., 2]), self.colors[..., 0])
        return _tidied(warmth > COLORFUL)

    def _ends_sharply(self, lit: Bytes) -> bool:
        """Whether a mask's edge is that of a surround, and not a dim retina's fading toward the corners."""
        outside = cv2.dilate(lit, _SPECK) - lit
        inside = cv2.erode(lit, _SPECK) - cv2.erode(lit, _SPECK, iterations=2)
        beyond, within = (cv2.mean(self.brightness, each)[0] for each in (outside, inside))
        if beyond < FLAT + 2 or not beyond / SHARP < within < beyond * SHARP:
            return True
        # A filtered picture is as gray as its surround, which is then known by being flat.
        strays = cv2.meanStdDev(self.colors, mask=1 - cv2.dilate(lit, _SPECK))[1].max()
        return bool(beyond > DARKEST_RETINA and strays < FLAT)

    @cached_property
    def _surround(self) -> tuple[int, int] | None:
        """The corners' gray level and how far it strays. One of them may hold text."""
        side = max(1, min(self.brightness.shape) // 14)
        ends = (slice(side), slice(-side, None))
        corners = np.sort([self.brightness[rows, columns].ravel() for rows in ends for columns in ends])
        middles = np.sort(corners[:, corners.shape[1] // 2]).tolist()
        if middles[0] <= FLAT:
            return 0, FLAT + min(middles[2], 2 * FLAT)
        level = middles[1]
        spread = min(middles[2] - middles[0], middles[3] - middles[1])
        if level < DARKEST_RETINA:
            return level, FLAT + spread + level // 3
        return (level, FLAT) if spread <= 1 else None

    def _placed(self, points: ArrayLike) -> Doubles:
        return np.asarray(np.add(points, self.corner) * self.step, np.float64)


def _tidied(lit: Mask) -> Bytes:
    """Joined across drawn lines, and rid of specks and lettering."""
    joined = cv2.morphologyEx(lit.view(np.uint8), cv2.MORPH_CLOSE, _SPECK)
    return np.asarray(cv2.morphologyEx(joined, cv2.MORPH_OPEN, _SPECK), np.uint8)


def _without_padding(brightness: Bytes) -> tuple[slice, slice]:
    """Drop flat rows and columns at the edges, in rounds: padding and surround may differ in color."""
    kept = slice(0, brightness.shape[0]), slice(0, brightness.shape[1])
    for _ in range(3):
        rows, columns = (
            kept[axis].start + np.flatnonzero(np.ptp(lines, axis=0) > FLAT)
            for axis, lines in enumerate((cv2.transpose(brightness[kept]), brightness[kept]))
        )
        if min(len(rows), len(columns)) < 8:
            break
        kept, before = (
            (slice(int(rows[0]), int(rows[-1]) + 1), slice(int(columns[0]), int(columns[-1]) + 1)),
            kept,
        )
        if kept == before:
            break
    return kept
