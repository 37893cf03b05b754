"""What is kept of a used photograph, and the rule that finds its copies."""

import functools
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Doubles, Floats
from engine.extraction import Analysis
from engine.field.geometry import Field
from engine.matching.comparison import Alignment
from engine.replay import grain, places
from engine.replay.lighting import CELLS, Lighting, unexplained
from engine.replay.photo_hash import is_replay

VERSION = 1
"""Raise this with any change to what a record means. Records of other versions are passed over."""
RECORD = np.dtype(
    [
        ("version", "u1"),
        ("place", "<f4", (6, 2)),
        ("frame", "<f4", (2, 3)),
        ("lighting", "<f2", (CELLS**2, 2)),
        ("strengths", "<f4", 3),
        ("signs", "u1", grain.SPOTS**2 // 8),
        ("in_view", "u1", grain.SPOTS**2 // 8),
    ]
)

SAME_LIGHTING = 0.05
"""The share of the lighting that stays unexplained. Copies' median is 0.01, and real captures' 0.45."""
SAME_CLOSE_UP, CLOSE_UP = 0.022, 400
"""The same for a close-up, whose lighting is mostly the disc's own: real visits come down to 0.02. A field is
less than this many working pixels across only if it was shrunk for being one."""
SAME_FIELD = 1.0
"""Working pixels by which a copy's rim may be off. An eye seldom returns so exactly."""
SAME_GRAIN = 0.18
"""The share of signs that differ. The retina's own texture brings real captures down to about 0.25."""
STILL = 12
"""Working pixels by which an eye can move before its lighting alone shows a new frame."""
STEADY_GRAIN = (0.05, 0.05, 0.08)
"""How far each of the grain's strengths strays between the frames of one camera."""
DRIFT, DRIFTING_GRAIN = 0.15, (0.09, 0.06, 0.12)
"""A retina that has moved this many working pixels under a fixed rim is seldom a copy's: allow more."""
BY_LIGHTING, BY_FIELD = 2, 1
"""How many of the nearest used photographs, by each measure, get the close look."""


class AlignedHash:
    """A photograph that has been aligned to an enrolled capture."""

    def __init__(self, field: Field, place: Doubles) -> None:
        self._field, self._place = field, place
        self._lighting = Lighting(field)

    def to_bytes(self) -> bytes:
        """1.5 KB, which show no vessel: neither the photograph nor a template can be made from them."""
        field = self._field
        coarse = (places.to_photograph(field), self._lighting.cells())
        fine = (self._strengths, grain.signs(field), grain.spots_in_view(field))
        return np.array((VERSION, self._place, *coarse, *fine), RECORD).tobytes()

    def is_among(self, stored: Iterable[bytes], *, frame: bool = False) -> bool:
        """Whether this is a copy of any of the photographs whose hashes are kept under the same capture.

        A `frame` of a camera or a video may look just like the one before, if the eye is still. A shot
        may not.
        """
        used = np.frombuffer(b"".join(each for each in stored if _is_current(each)), RECORD)
        if not len(used):
            return False
        maps = places.maps_to(self._place, used["place"])
        offsets = places.field_offsets(maps)
        nearest = set(np.argsort(offsets)[:BY_FIELD])
        if len(used) > BY_FIELD:
            likenesses = self._lighting.likenesses(used["lighting"][..., 0].astype(np.float32), maps)
            nearest.update(np.argsort(-likenesses)[:BY_LIGHTING])
        return any(self._is_copy(used[i], maps[i], offsets[i], frame) for i in nearest)

    def _is_copy(self, used: NDArray[Any], to_ours: Doubles, offset: float, frame: bool) -> bool:
        if grain.differing(self._field, to_ours, used["signs"], used["in_view"]) < SAME_GRAIN:
            return True
        cells = used["lighting"].astype(np.float32), self._lighting.cells(to_ours)
        # A gradient is most of what a change of gaze does to the lighting, so it needs the rim as a witness.
        most = SAME_CLOSE_UP if np.ptp(self._field.outline, axis=0).max() < CLOSE_UP else SAME_LIGHTING
        alike = unexplained(*cells) < most or (
            offset < SAME_FIELD and unexplained(*cells, sloped=True) < most
        )
        return alike and not (frame and self._is_later_frame(used, to_ours, offset))

    def _is_later_frame(self, used: NDArray[Any], to_ours: Doubles, offset: float) -> bool:
        """A camera on a still eye gives the same picture, in the same place, with new grain as strong."""
        frames = used["frame"], places.to_photograph(self._field)
        moved = places.movement(to_ours, *frames)
        # A copy that is turned about its middle moves far, and its rim does not.
        if offset > DRIFT * max(1, moved) and places.movement(np.eye(2, 3), *frames) < SAME_FIELD:
            allowed = DRIFTING_GRAIN
        elif moved < STILL:
            allowed = STEADY_GRAIN
        else:
            return False
        return bool((abs(self._strengths - used["strengths"]) < allowed).all())

    @functools.cached_property
    def _strengths(self) -> Floats:
        return grain.strengths(self._field)


def read_aligned_hash(
    analysis: Analysis, alignment: Alignment | None = None, placement: bytes = b""
) -> AlignedHash:
    """`alignment` leads from an enrolled capture to the analysis, and is None for that capture itself.

    `placement` is the capture's `image_placement`, once its template has been rebuilt.
    """
    return AlignedHash(analysis.field, places.place_of(alignment, placement))


def image_placement(rebuilt: Analysis) -> bytes:
    """Where the analysis of a stored working image lies in it. Hashes refer to that image's pixels."""
    return places.placement_of(rebuilt.field)


def move_aligned_hash(
    aligned_hash: bytes, alignment: Alignment, placement: bytes = b"", new_placement: bytes = b""
) -> bytes:
    """The hash for keeping under another capture, from which `alignment` leads to its present one."""
    if not _is_current(aligned_hash):
        return aligned_hash
    record = np.frombuffer(aligned_hash, RECORD).copy()
    record["place"] = places.moved_place(record["place"][0], alignment, placement, new_placement)
    return record.tobytes()


def is_copy(probe: Analysis, reference: Analysis, alignment: Alignment | None) -> bool:
    """Whether two files hold one photograph, given the alignment that their comparison found, if any."""
    if alignment is None:
        return is_replay(probe.photo_hash, reference.photo_hash)
    return read_aligned_hash(probe, alignment).is_among([read_aligned_hash(reference).to_bytes()])


def _is_current(aligned_hash: bytes) -> bool:
    return len(aligned_hash) == RECORD.itemsize and aligned_hash[0] == VERSION
