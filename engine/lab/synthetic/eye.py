"""One synthetic eye, and photographs of it."""

import functools

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import ArrayLike

from engine.arrays import Bytes, Doubles
from engine.capture.photograph import Side
from engine.lab.synthetic import fundus
from engine.lab.synthetic.anatomy import REACH, Anatomy
from engine.lab.synthetic.conditions import FIELD_SHARE, Conditions
from engine.lab.synthetic.growth import grow_vessels
from engine.lab.synthetic.optics import expose

CANVAS = 2048
"""Vessels are drawn up to this large and then reduced, so that their widths can be fractions of a pixel."""
SUBPIXEL_BITS = 4
VEIN_ABSORPTION, ARTERY_ABSORPTION = (0.36, 0.50, 0.26), (0.32, 0.42, 0.12)
"""The shares of blue, green and red that a wide vessel takes away."""
OPAQUE_WIDTH = 0.011
"""Thinner vessels hold too little blood to be fully dark."""
REFLEX_WIDTH = 0.012
"""Wider vessels have a bright streak along their middle."""
FUNDUS_TO_RETINA = np.array(
    [[1 / fundus.PIXELS_PER_UNIT, 0, -REACH], [0, 1 / fundus.PIXELS_PER_UNIT, -REACH], [0, 0, 1]]
)


class SyntheticEye:
    """The seed and the side fix the eye. The two sides of one seed are different eyes, as a person's are.

    A capture is a number, 0 being the straight view and any other a fresh one, or explicit Conditions.
    """

    def __init__(self, seed: int, side: Side | None = None) -> None:
        self.side = Side(side or (Side.RIGHT if seed % 2 else Side.LEFT))
        self._seeds = (seed, int(self.side is Side.LEFT))
        random = np.random.default_rng([*self._seeds, 0])
        self._anatomy = Anatomy.random(random)
        self._vessels = grow_vessels(self._anatomy, random)

    def conditions(self, capture: int | Conditions) -> Conditions:
        if isinstance(capture, Conditions):
            return capture
        return (
            Conditions.random(np.random.default_rng([*self._seeds, 2, capture])) if capture else Conditions()
        )

    def photograph(self, capture: int | Conditions = 0, size: int = 1024) -> Bytes:
        """A square BGR photograph."""
        conditions = self.conditions(capture)
        view = self._view(conditions, size) @ FUNDUS_TO_RETINA
        scene = cv2.warpPerspective(self._fundus, view, (size, size), borderMode=cv2.BORDER_REFLECT)
        scene = cv2.multiply(scene, self._transmission(conditions, size), scale=1 / 255)
        noise_seed = int(np.float64(sum(vars(conditions).values())).view(np.uint64))
        return expose(scene, conditions, np.random.default_rng([*self._seeds, 3, noise_seed]))

    def centerlines(self, capture: int | Conditions = 0, size: int = 1024) -> list[Doubles]:
        """Each stretch of vessel within the field, as (n, 2) points (x, y) in the photograph's pixels."""
        view = self._view(self.conditions(capture), size)
        stretches = []
        for vessel in self._vessels:
            points = _project(vessel.points, view)
            shown = np.hypot(*(points - (size - 1) / 2).T) < FIELD_SHARE * size / 2
            edges = np.flatnonzero(np.diff(shown, prepend=False, append=False)).reshape(-1, 2)
            stretches += [points[start:end] for start, end in edges if end - start > 1]
        return stretches

    def vessel_darkness(self, capture: int | Conditions = 0, size: int = 1024) -> Bytes:
        """From 0 where the photograph has no vessel, to 255 where one is opaque."""
        veins, arteries = (self._draw(is_vein, self.conditions(capture), size) for is_vein in (True, False))
        return np.asarray(cv2.max(veins, arteries), np.uint8)

    def disc(self, capture: int | Conditions = 0, size: int = 1024) -> tuple[float, float, float]:
        """The disc's x, y and radius in the photograph's pixels."""
        conditions = self.conditions(capture)
        x, y = _project([self._anatomy.disc], self._view(conditions, size))[0]
        return x, y, self._anatomy.disc_radius * conditions.scale * FIELD_SHARE * size / 2

    @functools.cached_property
    def _fundus(self) -> Bytes:
        return fundus.paint_fundus(self._anatomy, np.random.default_rng([*self._seeds, 1]))

    def _view(self, conditions: Conditions, size: int) -> Doubles:
        return conditions.view(size, mirrored=self.side is Side.LEFT)

    def _transmission(self, conditions: Conditions, size: int) -> MatLike:
        """The share of each color that the vessels let through, out of 255."""
        veins, arteries = (self._draw(is_vein, conditions, size) for is_vein in (True, False))
        layers = cv2.merge([veins, cv2.subtract(arteries, veins)])
        layers = cv2.GaussianBlur(layers, (0, 0), conditions.blur * FIELD_SHARE * size / 2)
        mixing = np.column_stack([np.negative(VEIN_ABSORPTION), np.negative(ARTERY_ABSORPTION), [255] * 3])
        return cv2.transform(layers, mixing)

    def _draw(self, is_vein: bool, conditions: Conditions, size: int) -> MatLike:
        side = max(size, min(2 * size, CANVAS))
        view, zoom = self._view(conditions, side), conditions.scale * FIELD_SHARE * side / 2
        vessels = [vessel for vessel in self._vessels if vessel.is_vein == is_vein]
        ends = np.concatenate([np.column_stack([v.points[:-1], v.points[1:]]) for v in vessels])
        segments = np.round(_project(ends, view) * 2**SUBPIXEL_BITS).astype(np.int32).reshape(-1, 2, 2)
        widths = np.concatenate([vessel.widths[1:] for vessel in vessels]).round(3)
        canvas = np.zeros((side, side), np.uint8)
        for width in np.unique(widths):
            darkness = 255 * min(1, 0.25 + 0.75 * width / OPAQUE_WIDTH)
            thickness = max(1, round(width * zoom) - 1)
            cv2.polylines(
                canvas, list(segments[widths == width]), False, darkness, thickness, shift=SUBPIXEL_BITS
            )
        reflex = max(1, round(0.002 * zoom))
        cv2.polylines(canvas, list(segments[widths > REFLEX_WIDTH]), False, 175, reflex, shift=SUBPIXEL_BITS)
        return cv2.resize(canvas, (size, size), interpolation=cv2.INTER_AREA)


def _project(points: ArrayLike, view: Doubles) -> Doubles:
    pairs = np.ascontiguousarray(points, np.complex128).view(np.float64).reshape(1, -1, 2)
    return np.asarray(cv2.perspectiveTransform(pairs, view)[0], np.float64)
