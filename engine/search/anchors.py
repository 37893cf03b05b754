"""The ways in which a probe is projected. A projection keeps nine tenths of its likeness within 3°."""

from itertools import product

from engine.search.signature import Anchor

HEAD_TILTS = (-6, 0, 6)
"""Degrees. These reach the 9° by which a head may lean. A vote finds any other turn."""
LEVEL_POSES = ((180, False), (0, True), (180, True))
"""A picture that lies on its side is turned level before it is projected."""

NEAR = [Anchor(degrees=tilt) for tilt in HEAD_TILTS]
POSED = [
    Anchor(degrees=turn + tilt, flipped=flipped) for (turn, flipped), tilt in product(LEVEL_POSES, HEAD_TILTS)
]
