"""Where a photograph lies on an enrolled capture, and so on any other photograph that lies on it too.

A *place* is a quadratic map, as 6 × 2 coefficients, from the pixels of the capture's stored working image to
the photograph's working pixels. An *affine* map is a 2 × 3 matrix.
"""

import cv2
import numpy as np

from engine.arrays import Doubles, Mask
from engine.field.geometry import SIZE, Field
from engine.matching.comparison import Alignment

MIDDLE = (SIZE - 1) / 2
TRUSTED_RADIUS = 0.94 * MIDDLE
"""An alignment rests on the vessels that both pictures show. Toward and past either rim it is a guess."""
WEIGHT_OF_A_GUESS = 1e-4
"""Next to nothing, but it keeps a fit solvable however little two pictures share."""

_AXIS = np.linspace(-0.8, 0.8, 9) * MIDDLE
_LANDMARKS = MIDDLE + np.array([(x, y) for x in _AXIS for y in _AXIS if np.hypot(x, y) < 0.9 * MIDDLE])


def _terms(points: Doubles) -> Doubles:
    x, y = (points / MIDDLE - 1).T
    return np.column_stack([np.ones_like(x), x, y, x * x, x * y, y * y])


_TERMS = _terms(_LANDMARKS)
_FIT = np.linalg.pinv(_TERMS)


def mapped(affine: Doubles, points: Doubles) -> Doubles:
    """(n, 2) points through one affine map, or through each of a stack."""
    return np.asarray(np.column_stack([points, np.ones(len(points))]) @ affine.mT, np.float64)


def to_photograph(field: Field) -> Doubles:
    """The affine map from working pixels to the photograph's."""
    origin, right, down = field.to_photograph([(0, 0), (1, 0), (0, 1)])
    return np.column_stack([right - origin, down - origin, origin])


def placement_of(rebuilt: Field) -> bytes:
    return to_photograph(rebuilt).astype("<f8").tobytes()


def place_of(alignment: Alignment | None, placement: bytes) -> Doubles:
    return _FIT @ _aligned_landmarks(alignment, placement)


def moved_place(place: Doubles, alignment: Alignment, placement: bytes, new_placement: bytes) -> Doubles:
    """The place on another capture, from which `alignment` leads to the present one."""
    return _FIT @ _terms(mapped(_to_stored(placement), _aligned_landmarks(alignment, new_placement))) @ place


def maps_to(place: Doubles, others: Doubles) -> Doubles:
    """For each of the other places, the affine map from that photograph's working pixels to this one's.

    Affine is enough: turning, resizing, shifting, cropping and mirroring are.
    """
    ours, theirs = _TERMS @ place, _TERMS @ others
    weights = np.where(_is_trusted(ours) & _is_trusted(theirs), 1, WEIGHT_OF_A_GUESS)[..., None]
    terms = np.concatenate([theirs, np.ones_like(weights)], axis=-1)
    weighted = (terms * weights).mT
    return np.asarray(np.linalg.solve(weighted @ terms, weighted @ ours).mT, np.float64)


def field_offsets(maps: Doubles) -> Doubles:
    """For each map, by how many working pixels it moves the middle of the field or changes its radius."""
    shift = np.linalg.norm(mapped(maps, np.array([[MIDDLE, MIDDLE]]))[:, 0] - MIDDLE, axis=-1)
    zoom = np.sqrt(abs(maps[:, 0, 0] * maps[:, 1, 1] - maps[:, 0, 1] * maps[:, 1, 0]))
    return np.asarray(np.maximum(shift, abs(zoom - 1) * MIDDLE), np.float64)


def movement(to_probe: Doubles, used_frame: Doubles, probe_frame: Doubles) -> float:
    """How far the retina has moved on the sensor, in working pixels. The frames are by `to_photograph`."""
    moves = mapped(probe_frame, mapped(to_probe, _LANDMARKS)) - mapped(used_frame, _LANDMARKS)
    return float(np.linalg.norm(moves, axis=-1).max() / np.linalg.norm(used_frame[:, 0]))


def _is_trusted(points: Doubles) -> Mask:
    x, y = points[..., 0] - MIDDLE, points[..., 1] - MIDDLE
    return np.asarray(x * x + y * y < TRUSTED_RADIUS**2)


def _to_stored(placement: bytes) -> Doubles:
    return np.frombuffer(placement, "<f8").reshape(2, 3) if placement else np.eye(2, 3)


def _aligned_landmarks(alignment: Alignment | None, placement: bytes) -> Doubles:
    in_template = mapped(np.asarray(cv2.invertAffineTransform(_to_stored(placement)), np.float64), _LANDMARKS)
    return alignment.apply(in_template) if alignment else in_template
