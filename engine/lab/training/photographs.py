"""The photographs that shipped models may learn from, at working size."""

import zlib
from pathlib import Path

import cv2
import numpy as np

from engine.arrays import Floats
from engine.capture.files import is_photograph_name, read_photograph
from engine.documents.tables import read_table
from engine.field.finding import find_fields
from engine.field.geometry import SIZE, Field

LEARNABLE_IDENTITY_SETS = ("grape", "hygd")
SYNTHETIC_SEEDS = range(1000, 1024)
"""Synthetic eyes are crisper than any in the real sets. Without them, a sharp, dark vessel on a clean ground
would be taken for a drawn line."""


def is_held_out(subject: str) -> bool:
    """A fixed third of each identity set's subjects is kept out of training and of the matcher's tuning."""
    return zlib.crc32(subject.encode()) % 3 == 0


def read_field(path: Path) -> Field:
    return find_fields(read_photograph(path))[0]


def photograph_of(mask: Path) -> Path:
    """NAME.jpg, or another photograph called NAME, beside NAME.kind.png."""
    name = mask.name.split(".")[0]
    return next(
        path for path in mask.parent.glob(f"{name}.*") if path.stem == name and is_photograph_name(path)
    )


def to_working(values: Floats, field: Field) -> Floats:
    """A map in the photograph's pixels, averaged down to the working image's."""
    smooth = cv2.GaussianBlur(values, (0, 0), 0.4 * field.scale)
    to_photograph = np.column_stack([np.diag(field.scales), field.origin])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(smooth, to_photograph, (SIZE, SIZE), flags=flags), np.float32)


def learnable_captures(data: Path) -> list[tuple[Path, str]]:
    """Each photograph of the identity sets that may be trained on, with the name of its eye."""
    captures = []
    for name in LEARNABLE_IDENTITY_SETS:
        folder = data / "identity" / name
        for row in read_table(folder / "labels.csv", ["file", "subject", "eye_id"]):
            if not is_held_out(row["subject"]):
                captures.append((folder / row["file"], f"{name} {row['eye_id']}"))
    return captures
