"""The disc's outline, after Merickel et al.: pixel classification, then graph search."""

import functools
import math

import cv2
import numpy as np

from engine.arrays import Bytes, Doubles, Floats
from engine.disc.classifier import NeighborVotes
from engine.disc.closed_path import closed_path, region_cost
from engine.disc.patch import cut_patch
from engine.disc.polar import unwrap, wrap_path
from engine.disc.pool import feature_maps
from engine.disc.shape import Circle, Disc
from engine.disc.spline import closed_spline
from engine.disc.vessel_removal import remove_vessels
from engine.field.geometry import Field
from engine.models import Model, Network, load_model, load_network

POOR_GUESS = 0.25
"""If the border lies this many radii from the guess's, it may have been cut short: it is sought once more."""


class Outliner:
    """Outlines discs with one trained model."""

    def __init__(self, model: Model, network: Network) -> None:
        self.features: list[str] = model["features"].tolist()
        self.vessels = NeighborVotes.from_model(model, "vessel")
        self._disc = NeighborVotes.from_model(model, "disc")
        self._network = network

    def __call__(self, field: Field, vessel_image: Bytes, guess: Circle) -> Disc:
        disc = self._outline_near(field, vessel_image, guess)
        found = disc.circle
        moved = math.hypot(found.x - guess.x, found.y - guess.y) + abs(found.radius - guess.radius)
        return self._outline_near(field, vessel_image, found) if moved > POOR_GUESS * guess.radius else disc

    def _outline_near(self, field: Field, vessel_image: Bytes, guess: Circle) -> Disc:
        clean = remove_vessels(cut_patch(field, vessel_image, guess), self.vessels)
        probability = self._disc.probability(feature_maps(self.features, clean, self._network))
        outline = place_border(cheapest_border(region_cost(unwrap(probability, clean.valid))), guess)
        return Disc(circle_of(outline), outline, probability, clean.patch.bounds)


def outline_disc(field: Field, vessel_image: Bytes, guess: Circle) -> Disc:
    """The disc near a guess. Where the rim cuts it, the outline goes on as the rest suggests."""
    return _shipped()(field, vessel_image, guess)


@functools.cache
def _shipped() -> Outliner:
    return Outliner(load_model("outline"), load_network("outline"))


def cheapest_border(cost: Floats) -> Doubles:
    """The spline along the cheapest closed path, in radii of the guess, from its center."""
    return closed_spline(wrap_path(closed_path(cost)))


def place_border(border: Doubles, guess: Circle) -> Floats:
    return np.asarray(border * guess.radius + (guess.x, guess.y), np.float32)


def circle_of(outline: Floats) -> Circle:
    """The circle with an outline's centroid and area."""
    moments = cv2.moments(outline)
    area = moments["m00"]
    return Circle(moments["m10"] / area, moments["m01"] / area, math.sqrt(area / math.pi))
