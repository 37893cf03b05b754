"""JPEG in all its kinds: ordinary, 12-bit, lossless, JPEG-LS, and several pictures in one file."""

import io
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
from numpy.typing import NDArray
from PIL import ExifTags, Image

from engine.capture.color import true_colors
from engine.capture.frames import joined
from engine.capture.photograph import Photograph
from engine.capture.pixels import upright
from engine.capture.raster import decode_with_opencv
from engine.capture.refusals import (
    DAMAGED,
    refuse_oversize,
    refuse_oversize_frames,
    refuse_too_many,
    unsupported,
)
from engine.errors import ImageError

START, END = b"\xff\xd8", b"\xff\xd9"
EXIF, MULTI_PICTURE, SCAN = 0xE1, 0xE2, 0xDA
LOSSY = (0xC0, 0xC1, 0xC2, 0xC9, 0xCA)
"""The frame markers of baseline, extended and progressive JPEG, the last two with arithmetic coding."""
LOSSLESS, JPEG_LS = 0xC3, 0xF7
UNSUPPORTED = {
    **dict.fromkeys((0xC5, 0xC6, 0xC7, 0xCD, 0xCE, 0xCF, 0xDE), "a hierarchical JPEG"),
    0xCB: "a lossless JPEG with arithmetic coding",
    0xF9: "an extended JPEG-LS picture",
}
MPF, PICTURES_TAG = b"MPF\0", 0xB002

REDUCTIONS = {8: cv2.IMREAD_REDUCED_COLOR_8, 4: cv2.IMREAD_REDUCED_COLOR_4, 2: cv2.IMREAD_REDUCED_COLOR_2}
LEAST_LONG_SIDE = 470
LEAST_SHORT_SIDE = 340
"""A reduced photograph stays about as large as the working image, whose field may be cut above and below."""

_MARKER = re.compile(rb"\xff[\xc0-\xcf\xda-\xfe]")


@dataclass(frozen=True, eq=False)
class Jpeg:
    """A whole stream of a readable kind and size, not yet decoded."""

    data: bytes
    process: int
    bits: int
    size: tuple[int, int]
    channels: int
    exif: bytes
    picture_list: int | None
    """Where an MPO file's list of pictures begins."""

    @classmethod
    def parse(cls, data: bytes) -> "Jpeg":
        frames, exif, picture_list = [], b"", None
        for marker, start, body in _segments(data):
            if marker in UNSUPPORTED:
                raise unsupported(UNSUPPORTED[marker])
            if marker in (*LOSSY, LOSSLESS, JPEG_LS):
                frames.append((marker, *struct.unpack_from(">BHHB", body)))
                refuse_oversize(frames[0][3], frames[0][2])
            exif = body if marker == EXIF and body.startswith(b"Exif") else exif
            if marker == MULTI_PICTURE and body.startswith(MPF):
                picture_list = start + len(MPF)
        process, bits, height, width, channels = frames[0]
        if not height:
            raise unsupported("a JPEG that gives its height only at its end")
        if process in LOSSY and bits not in (8, 12):
            raise unsupported(f"a lossy {bits}-bit JPEG")
        return cls(data, process, bits, (width, height), channels, exif, picture_list)

    @property
    def is_ordinary(self) -> bool:
        return self.process in LOSSY and self.bits == 8

    def photograph(self, full_size: bool) -> Photograph:
        """Unless `full_size`, a large ordinary JPEG is decoded at a fraction of its size."""
        if not self.is_ordinary:
            exif = Image.Exif()
            exif.load(self.exif)
            pixels = true_colors(self.samples(), labeled_ycbcr=self.process in LOSSY)
            return Photograph.from_pixels(upright(pixels, exif.get(ExifTags.Base.Orientation, 1)))
        width, height = self.size
        most = min(max(self.size) / LEAST_LONG_SIDE, min(self.size) / LEAST_SHORT_SIDE)
        for reduction, flags in REDUCTIONS.items():
            if reduction <= most and not full_size:
                pixels = decode_with_opencv(self.data, flags)
                turned = pixels.shape[1] != -(-width // reduction)
                return Photograph(pixels, (height, width) if turned else (width, height), reduction)
        return Photograph.from_pixels(decode_with_opencv(self.data))

    def samples(self) -> NDArray[Any]:
        """As stored, with no conversion of colors."""
        import imagecodecs

        if self.process == JPEG_LS:
            return imagecodecs.jpegls_decode(self.data)
        colors = "RGB" if self.channels == 3 else None
        return imagecodecs.jpeg_decode(self.data, colorspace=colors, outcolorspace=colors)


def read_jpeg(data: bytes, full_size: bool) -> Photograph:
    first = Jpeg.parse(data)
    if first.picture_list is None or not first.is_ordinary:
        return first.photograph(full_size)
    pictures = [first, *map(Jpeg.parse, _further_pictures(data, first.picture_list))]
    refuse_oversize_frames([picture.size for picture in pictures])
    return joined(picture.photograph(full_size) for picture in pictures)


def _segments(data: bytes) -> Iterator[tuple[int, int, bytes]]:
    """Each marker before the first scan, with where its body starts, and the body."""
    end = len(START)
    while found := _MARKER.search(data, end):
        marker, start = found[0][1], found.end() + 2
        end = max(start, found.end() + int.from_bytes(data[found.end() : start]))
        if marker == SCAN:
            break
        yield marker, start, data[start:end]
    # A decoder may fill in a missing end, as in a file that is still being copied into reserved space.
    if not found or data.rfind(END, end) < 0:
        raise ImageError(DAMAGED)


def _further_pictures(data: bytes, picture_list: int) -> Iterator[bytes]:
    """Those of an MPO file. An editor may have kept the list and dropped the pictures."""
    file: Any = Image.open(io.BytesIO(data), formats=["JPEG"])
    entries = file.mpinfo[PICTURES_TAG][1:] if file.format == "MPO" else []
    refuse_too_many(len(entries) + 1)
    for entry in entries:
        start = picture_list + entry["DataOffset"]
        if data.startswith(START, start) and "Thumbnail" not in entry["Attribute"]["MPType"]:
            yield data[start : start + entry["Size"]]
