"""The ways in which cameras and software turn a picture."""

import cmath
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from engine.disc.shape import Landmarks

QUARTERS = np.array([1, 1j, -1, -1j])
UPRIGHT = QUARTERS[:1]
SURE_OF_WAY = 4.0
"""The least concentration at which the way to the nose is believed."""
SQUARE = cmath.pi / 12
"""A turn this near to a quarter turn is taken for one, with a tilt of the head."""


class Pose(StrEnum):
    """How the probe lies against the reference, to the nearest quarter turn."""

    UPRIGHT = "upright"
    TURNED_RIGHT = "turned_right"
    UPSIDE_DOWN = "upside_down"
    TURNED_LEFT = "turned_left"
    MIRRORED = "mirrored"
    """Left for right. Those below are mirrored like this, and then turned."""
    MIRRORED_TURNED_RIGHT = "mirrored_turned_right"
    MIRRORED_UPSIDE_DOWN = "mirrored_upside_down"
    MIRRORED_TURNED_LEFT = "mirrored_turned_left"

    @classmethod
    def of(cls, turn: complex, mirrored: bool) -> "Pose":
        """`turn` multiplies points x + iy, with y downward, after any mirroring."""
        return list(cls)[4 * mirrored + round(cmath.phase(turn) / (cmath.pi / 2)) % 4]

    @property
    def message(self) -> str:
        """A sentence for an operator. Empty if there is nothing to say."""
        words = self.replace("mirrored_", "mirrored and ").replace("_", " ")
        return "" if self is Pose.UPRIGHT else f"The picture is {words}."


def ways_are_known(first: Landmarks, second: Landmarks) -> bool:
    """Whether both pictures show which way the nose lies."""
    return min(abs(first.nasal), abs(second.nasal)) >= SURE_OF_WAY


def other_turns(fixed: Landmarks, moving: Landmarks, mirrored: bool) -> NDArray[np.complex128]:
    """The turns that may lay one eye on the other, the upright picture aside.

    Where both show which way the nose lies, only the turn that makes those ways agree. Every further one
    would cost time, and give a stranger another chance.
    """
    if not ways_are_known(fixed, moving):
        return QUARTERS if mirrored else QUARTERS[1:]
    turn = cmath.phase(fixed.nasal / moving.nasal)
    nearest = round(turn / (cmath.pi / 2))
    if abs(turn - nearest * cmath.pi / 2) > SQUARE:
        return np.array([cmath.rect(1, turn)])
    return QUARTERS[nearest % 4 :][: int(mirrored or nearest != 0)]
