"""The ways in which a probe is seen: its disc and its camera need not agree with the enrolled ones."""

from itertools import product

from engine.search.signature import Anchor

NEAR = tuple(Anchor(degrees=degrees) for degrees in (-6, 0, 6))
WIDE = tuple(
    Anchor(x, y, degrees, scale)
    for x, y, degrees, scale in product((-0.2, 0, 0.2), (-0.2, 0, 0.2), range(-20, 21, 5), (0.85, 1, 1.18))
)
