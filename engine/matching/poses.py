"""The ways in which cameras and software turn a picture."""

import cmath
from enum import StrEnum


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
