"""The pool of pixel features from which SFFS selects (sections 2.1 and 4)."""

from collections.abc import Callable, Sequence
from functools import cached_property

import cv2
import numpy as np

from engine.arrays import Floats
from engine.disc.learned import disc_log_odds
from engine.disc.patch import PLANES
from engine.disc.polar import DISTANCE, OFFSETS
from engine.disc.vessel_removal import CleanPatch
from engine.models import Network

SCALES = (1, 2, 4)
"""Gaussian σ in patch pixels: from a twentieth to a fifth of the disc's radius."""
OUTWARD = OFFSETS / np.hypot(*OFFSETS)
LEVEL = np.float32(1e-6)
"""Added to a squared gradient, where it divides."""
CANNY_STEPS = 1000
CANNY_THRESHOLDS = (0.1, 0.25)
"""Shares of the strongest gradient."""


class Jet:
    """A plane's Gaussian derivatives at one scale, each worked out when first needed."""

    def __init__(self, plane: Floats, sigma: float) -> None:
        self.plane, self.sigma = plane, sigma

    @cached_property
    def smooth(self) -> Floats:
        return np.asarray(cv2.GaussianBlur(self.plane, (0, 0), self.sigma), np.float32)

    @cached_property
    def gradient(self) -> Floats:
        return np.array([self._derivative(1, 0), self._derivative(0, 1)])

    @cached_property
    def hessian(self) -> Floats:
        """Lxx, Lxy and Lyy."""
        return np.array([self._derivative(2, 0), self._derivative(1, 1), self._derivative(0, 2)])

    @cached_property
    def slope(self) -> Floats:
        return np.asarray(np.sqrt(np.square(self.gradient).sum(axis=0) + LEVEL), np.float32)

    def bend(self, direction: Floats) -> Floats:
        """The second derivative along a field of unit vectors."""
        (x, y), (xx, xy, yy) = direction, self.hessian
        return np.asarray(x * x * xx + 2 * x * y * xy + y * y * yy, np.float32)

    def gabor(self, angle: float) -> Floats:
        side = 4 * round(self.sigma) + 1
        wave = cv2.getGaborKernel((side, side), self.sigma, angle, 4 * self.sigma, 1, 0, cv2.CV_32F)
        return np.asarray(cv2.filter2D(self.plane, -1, wave / np.abs(wave).sum()), np.float32)

    def edges(self) -> Floats:
        """Canny's edges at their strength, a little widened."""
        x, y = (self.gradient * (CANNY_STEPS / self.slope.max())).astype(np.int16)
        low, high = (share * CANNY_STEPS for share in CANNY_THRESHOLDS)
        found = cv2.Canny(x, y, low, high, L2gradient=True) > 0
        return np.asarray(cv2.GaussianBlur(self.slope * found, (0, 0), 1), np.float32)

    def _derivative(self, x: int, y: int) -> Floats:
        return np.asarray(cv2.Sobel(self.smooth, -1, x, y, scale=2.0 ** (x + y - 4)), np.float32)


OPERATORS: dict[str, Callable[[Jet], Floats]] = {
    "L": lambda jet: jet.smooth,
    "Lx": lambda jet: jet.gradient[0],
    "Ly": lambda jet: jet.gradient[1],
    "Lw": lambda jet: jet.slope,
    "Lww": lambda jet: jet.bend(jet.gradient / jet.slope),
    "Laplacian": lambda jet: jet.hessian[0] + jet.hessian[2],
    "Lr": lambda jet: (jet.gradient * OUTWARD).sum(axis=0),
    "Lrr": lambda jet: jet.bend(OUTWARD),
    "Gabor0": lambda jet: jet.gabor(0),
    "Gabor90": lambda jet: jet.gabor(np.pi / 2),
    "Canny": Jet.edges,
}
"""w runs along the gradient, and r away from the patch's center."""

PUBLISHED = tuple(f"{plane} {name} {sigma}" for plane in PLANES for name in OPERATORS for sigma in SCALES)
POSITION, LEARNED = "distance from center", "network"
POOL = (*PUBLISHED, POSITION, LEARNED)


def feature_maps(names: Sequence[str], clean: CleanPatch, network: Network) -> Floats:
    """The named features of POOL at each pixel of the patch."""
    jets = {
        (name, str(sigma)): Jet(plane, sigma)
        for name, plane in zip(PLANES, clean.planes, strict=True)
        for sigma in SCALES
    }

    def feature(name: str) -> Floats:
        if name == POSITION:
            return DISTANCE
        if name == LEARNED:
            return disc_log_odds(network, clean)
        plane, operator, sigma = name.split()
        return OPERATORS[operator](jets[plane, sigma])

    return np.array([feature(name) for name in names], np.float32)
