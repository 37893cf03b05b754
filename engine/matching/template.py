"""What is kept of a capture for matching."""

import struct
import zlib
from dataclasses import dataclass

import cv2
import numpy as np

from engine.arrays import Bytes, Floats, Mask
from engine.disc.shape import Circle
from engine.errors import TemplateError
from engine.matching.samples import (
    DIRECTIONS,
    SIZE,
    VISIBLE_CELL,
    Samples,
    direction_of,
    pack,
    place_of,
    strength_of,
)
from engine.tracing.graph import Trace

MOST_SAMPLES, MOST_BRANCHES = 1620, 140
"""These keep a template, with its projection and fingerprint, within 8 KB."""
CELLS = SIZE // VISIBLE_CELL
NEARBY, LEAST_VESSEL = 1.5, 0.6
"""A cell is visible if the cells within about NEARBY of it average this many clear traced points."""

_MAGIC = b"RID1"
_HEADER = struct.Struct("<4sHH3f")
"""Magic, counts of samples and branches, and the disc's x, y and radius (zero for none)."""
_CHECKSUM = struct.Struct("<I")


@dataclass(frozen=True, eq=False)
class Template:
    """All in working pixels."""

    samples: Samples
    """Centerlines, a sample every four pixels. Any first part of the array is an even spread of the
    clearest."""
    branches: Floats
    """(m, 2) branch points (x, y), the highest rank first."""
    disc: Circle | None
    visible: Mask
    """CELLS × CELLS: where the photograph showed vessels."""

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
        disc = self.disc or Circle(0, 0, 0)
        body = (
            _HEADER.pack(_MAGIC, len(self.samples), len(self.branches), disc.x, disc.y, disc.radius)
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
        _, samples, branches, x, y, radius = _HEADER.unpack_from(body)
        branches_at = _HEADER.size + 4 * samples
        visible_at = branches_at + 4 * branches
        if (
            checksum != _CHECKSUM.pack(zlib.crc32(body))
            or len(body) != visible_at + CELLS * CELLS // 8
            or samples > MOST_SAMPLES
            or branches > MOST_BRANCHES
            or not (-SIZE < x < 2 * SIZE and -SIZE < y < 2 * SIZE and 0 <= radius < SIZE)
        ):
            raise TemplateError("A template is damaged. Restore the store from a backup.")
        return cls(
            np.frombuffer(body, "<u4", samples, _HEADER.size).astype(np.uint32),
            np.frombuffer(body, "<u2", 2 * branches, branches_at).reshape(-1, 2) / np.float32(4),
            Circle(x, y, radius) if radius else None,
            np.unpackbits(np.frombuffer(body, np.uint8, offset=visible_at)).view(bool).reshape(CELLS, CELLS),
        )


def make_template(trace: Trace, disc: Circle | None, mask: Bytes) -> Template:
    """Values are rounded as `to_bytes` rounds them, so a stored template scores exactly as a fresh one."""
    clarity = (trace.strengths * np.sqrt(np.minimum(trace.widths, 4)))[::2]
    kept = np.argsort(-clarity)[:MOST_SAMPLES]
    rounds = np.array([0, 2, 1, 2], np.uint8)[kept % 4]  # every 16 pixels first, then every 8, then the rest
    kept = 2 * kept[np.argsort(rounds, kind="stable")]
    return Template(
        pack(trace.points[kept], trace.directions[kept], trace.strengths[kept]),
        np.round(trace.branches[:MOST_BRANCHES] * 4).clip(0, 4 * SIZE - 1) / np.float32(4),
        Circle(*np.array([disc.x, disc.y, disc.radius], np.float32).tolist()) if disc else None,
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


BLANK = Template(np.empty(0, np.uint32), np.empty((0, 2), np.float32), None, np.zeros((CELLS, CELLS), bool))
"""The template of anything that is not a retina. It matches nothing, itself included."""
