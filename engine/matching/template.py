"""What is kept of a capture for matching."""

import functools
import struct
import zlib
from dataclasses import astuple, dataclass, replace

import cv2
import numpy as np

from engine.arrays import Bytes, Floats, Mask
from engine.disc.shape import Circle, Landmarks
from engine.errors import TemplateError
from engine.matching.samples import (
    DIRECTIONS,
    MIRROR,
    MOST_SAMPLES,
    SIZE,
    VISIBLE_CELL,
    Samples,
    direction_of,
    halfway,
    mirrored,
    pack,
    place_of,
    strength_of,
)
from engine.tracing.graph import Trace

MOST_BRANCHES = 140
"""Few photographs have more, and the lowest ranks are mostly noise."""
CELLS = SIZE // VISIBLE_CELL
NEARBY, LEAST_VESSEL = 1.5, 0.6
"""A cell is visible if the cells within about NEARBY of it average this many clear traced points."""

_MAGIC = b"RID2"
_HEADER = struct.Struct("<4sHH5f?")
"""Magic, counts of samples and branches, the disc's x, y and radius (zero for none), the way to the nose, and
whether the disc is sure."""
_CHECKSUM = struct.Struct("<I")


@dataclass(frozen=True, eq=False)
class Template:
    """All in working pixels."""

    samples: Samples
    """Centerlines, a sample every four pixels. Any first part of the array is an even spread of the
    clearest."""
    branches: Floats
    """(m, 2) branch points (x, y), the highest rank first."""
    landmarks: Landmarks
    visible: Mask
    """CELLS × CELLS: where the photograph showed vessels."""

    @property
    def disc(self) -> Circle | None:
        return self.landmarks.disc

    @functools.cached_property
    def richness(self) -> tuple[float, int]:
        """The sum of the samples' strengths, and then a checksum, so that any two templates have an order."""
        return float(strength_of(self.samples).sum()), zlib.crc32(self.samples.tobytes())

    def mirrored(self) -> "Template":
        """Left for right."""
        disc, nasal = (
            self.disc and Circle(MIRROR - self.disc.x, self.disc.y, self.disc.radius),
            self.landmarks.nasal,
        )
        return Template(
            mirrored(self.samples),
            (MIRROR - self.branches.view(np.complex64).conj()).view(np.float32),
            Landmarks(disc, self.landmarks.sure, -nasal.conjugate()),
            self.visible[:, ::-1].copy(),
        )

    def halved(self) -> "Template":
        """At half the size, about the middle of the working image."""
        kept, disc = slice(len(self.samples) // 2), self.disc
        if disc:
            disc = Circle(halfway(disc.x), halfway(disc.y), disc.radius / 2)
        return Template(
            pack(halfway(self.points[kept]), self.directions[kept], self.strengths[kept]),
            halfway(self.branches),
            replace(self.landmarks, disc=disc),
            np.pad(self.visible.reshape(CELLS // 2, 2, -1, 2).any(axis=(1, 3)), CELLS // 4),
        )

    @property
    def points(self) -> Floats:
        return np.column_stack(place_of(self.samples)).astype(np.float32)

    @property
    def directions(self) -> Floats:
        return np.asarray(direction_of(self.samples) * (np.pi / DIRECTIONS), np.float32)

    @property
    def strengths(self) -> Floats:
        return np.asarray(strength_of(self.samples), np.float32)

    def to_bytes(self) -> bytes:
        disc, nasal = self.disc or Circle(0, 0, 0), self.landmarks.nasal
        landmarks = disc.x, disc.y, disc.radius, nasal.real, nasal.imag, self.landmarks.sure
        body = (
            _HEADER.pack(_MAGIC, len(self.samples), len(self.branches), *landmarks)
            + self.samples.astype("<u4").tobytes()
            + np.round(self.branches * 4).astype("<u2").tobytes()
            + np.packbits(self.visible).tobytes()
        )
        return body + _CHECKSUM.pack(zlib.crc32(body))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Template":
        body, checksum = data[: -_CHECKSUM.size], data[-_CHECKSUM.size :]
        if len(body) < _HEADER.size or not body.startswith(_MAGIC):
            raise TemplateError("This is not a template of this version of RetinaID.")
        _, samples, branches, x, y, radius, across, down, sure = _HEADER.unpack_from(body)
        branches_at = _HEADER.size + 4 * samples
        visible_at = branches_at + 4 * branches
        if (
            checksum != _CHECKSUM.pack(zlib.crc32(body))
            or len(body) != visible_at + CELLS * CELLS // 8
            or samples > MOST_SAMPLES
            or branches > MOST_BRANCHES
            or not (
                -SIZE < x < 2 * SIZE
                and -SIZE < y < 2 * SIZE
                and 0 <= radius < SIZE
                and abs(across + down) < np.inf
            )
        ):
            raise TemplateError("A template is damaged. Restore the store from a backup.")
        return cls(
            np.frombuffer(body, "<u4", samples, _HEADER.size).astype(np.uint32),
            np.frombuffer(body, "<u2", 2 * branches, branches_at).reshape(-1, 2) / np.float32(4),
            Landmarks(Circle(x, y, radius) if radius else None, sure, complex(across, down)),
            np.unpackbits(np.frombuffer(body, np.uint8, offset=visible_at)).view(bool).reshape(CELLS, CELLS),
        )


def make_template(trace: Trace, landmarks: Landmarks, mask: Bytes) -> Template:
    """Values are rounded as `to_bytes` rounds them, so a stored template scores exactly as a fresh one."""
    clarity = (trace.strengths * np.sqrt(np.minimum(trace.widths, 4)))[::2]
    kept = np.argsort(-clarity)[:MOST_SAMPLES]
    rounds = np.array([0, 2, 1, 2], np.uint8)[kept % 4]  # every 16 pixels first, then every 8, then the rest
    kept = 2 * kept[np.argsort(rounds, kind="stable")]
    disc = landmarks.disc
    return Template(
        pack(trace.points[kept], trace.directions[kept], trace.strengths[kept]),
        np.round(trace.branches[:MOST_BRANCHES] * 4).clip(0, 4 * SIZE - 1) / np.float32(4),
        Landmarks(
            disc and Circle(*np.array(astuple(disc), np.float32).tolist()),
            landmarks.sure,
            complex(np.complex64(landmarks.nasal)),
        ),
        _visible(trace, mask),
    )


def _visible(trace: Trace, mask: Bytes) -> Mask:
    """The field, less the parts where shadow or haze left no vessel nearby: a miss there says nothing."""
    column, row = (trace.points / VISIBLE_CELL).astype(np.intp).clip(0, CELLS - 1).T
    found = np.bincount(row * CELLS + column, trace.strengths**2, CELLS * CELLS).astype(np.float32)
    nearby = cv2.GaussianBlur(found.reshape(CELLS, CELLS), (0, 0), NEARBY)
    return (nearby > LEAST_VESSEL) & (
        mask[VISIBLE_CELL // 2 :: VISIBLE_CELL, VISIBLE_CELL // 2 :: VISIBLE_CELL] > 0
    )


BLANK = Template(
    np.empty(0, np.uint32), np.empty((0, 2), np.float32), Landmarks(), np.zeros((CELLS, CELLS), bool)
)
"""The template of anything that is not a retina. It matches nothing, itself included."""
