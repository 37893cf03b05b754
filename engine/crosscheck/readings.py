"""What a cross-check keeps of each photograph: about 12 KB in memory, and a small picture on disk."""

import base64
import contextlib
import os
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

import engine
from engine import Cause, Quality, Template
from engine.arrays import Bytes
from engine.crosscheck.filing import FiledPhoto
from engine.crosscheck.journal import Journal, key_of
from engine.crosscheck.shading import CELLS, shading_of
from engine.errors import ImageError
from engine.search import search_entry

PICTURE_SIDE, PICTURE_QUALITY = 384, 80
"""A third of the report's width, as a JPEG that is small enough to keep for every photograph."""
SIZE_WEIGHT = 200
"""A picture that is a tenth larger looks as different as one that is 20 gray levels brighter."""


@dataclass(frozen=True, eq=False)
class Reading:
    photo: FiledPhoto
    key: str
    """In the journal."""
    template: Template
    search_entry: bytes
    quality: Quality
    shading: Bytes
    aligned_hash: bytes
    scale: float
    """The photograph's pixels for each working pixel."""
    appearance: tuple[float, ...]
    """The retina's mean color and the picture's size. These lie near for photographs of one visit."""
    modified: int

    @property
    def subject(self) -> str:
        return self.photo.subject


def read_all(photos: list[FiledPhoto], journal: Journal) -> tuple[list[Reading], dict[FiledPhoto, str]]:
    """The readings, and why each of the other entries has none. Those are tried again by a later run."""
    problems: dict[str, str] = {}
    stamps = [_stamp(photo) for photo in photos]
    version = engine.engine_version()
    keys = [
        key_of(version, os.path.realpath(photo.path), stamp)
        for photo, stamp in zip(photos, stamps, strict=True)
    ]

    def read(job: tuple[str, FiledPhoto]) -> dict[str, Any] | None:
        key, photo = job
        try:
            return _record(engine.extract_file(photo.path))
        except ImageError as error:
            problems[key] = str(error).replace(str(photo.path), "It", 1)
            return None

    journal.complete("Reading", read, {job[0]: job for job in zip(keys, photos, strict=True)})
    return (
        [
            _reading(photo, key, modified, journal[key])
            for photo, key, (_, modified) in zip(photos, keys, stamps, strict=True)
            if key in journal
        ],
        {photo: problems[key] for photo, key in zip(photos, keys, strict=True) if key in problems},
    )


def picture_of(reading: Reading, journal: Journal) -> Bytes:
    """The working image, at PICTURE_SIDE."""
    jpeg = np.frombuffer(base64.b64decode(journal[reading.key]["bytes"]["picture"]), np.uint8)
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), np.uint8)


def _stamp(photo: FiledPhoto) -> tuple[int, int]:
    """Changes when the file does."""
    with contextlib.suppress(OSError, ValueError):
        status = photo.path.stat()
        return status.st_size, status.st_mtime_ns
    return 0, 0


def _record(analysis: engine.Analysis) -> dict[str, Any]:
    field = analysis.field
    picture = cv2.resize(field.image, (PICTURE_SIDE, PICTURE_SIDE))
    color = cv2.mean(field.image[::8, ::8], field.mask[::8, ::8])[:3]
    parts = {
        "template": analysis.template.to_bytes(),
        "search entry": search_entry(analysis.template),
        "shading": shading_of(field).tobytes(),
        "aligned hash": engine.read_aligned_hash(analysis).to_bytes(),
        "picture": cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, PICTURE_QUALITY])[1].tobytes(),
    }
    return {
        "bytes": {name: base64.b64encode(data).decode() for name, data in parts.items()},
        "quality": analysis.quality.score,
        "causes": analysis.quality.causes,
        "scale": float(field.scale),
        "appearance": [*color, *(SIZE_WEIGHT * np.log(analysis.size))],
    }


def _reading(photo: FiledPhoto, key: str, modified: int, record: dict[str, Any]) -> Reading:
    parts = {name: base64.b64decode(text) for name, text in record["bytes"].items() if name != "picture"}
    return Reading(
        photo,
        key,
        Template.from_bytes(parts["template"]),
        parts["search entry"],
        Quality(record["quality"], tuple(map(Cause, record["causes"]))),
        np.frombuffer(parts["shading"], np.uint8).reshape(CELLS, CELLS),
        parts["aligned hash"],
        record["scale"],
        tuple(record["appearance"]),
        modified,
    )
