"""Image files, read by their content and not by their name."""

import io
import stat
from pathlib import Path
from typing import BinaryIO

from engine.capture import raster
from engine.capture.photograph import Photograph
from engine.errors import ImageError

DICOM_SUFFIXES = {".dcm", ".dicom", ".dic"}
SUFFIXES = DICOM_SUFFIXES | {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".bmp"),
    *(".ppm", ".pgm", ".pnm", ".webp", ".gif", ".jp2"),
}

DICOM_PREAMBLE = 128
MAX_BYTES = 1 << 30
"""Room for the largest photograph allowed, uncompressed, at 16 bits with alpha."""


def is_photograph_name(path: Path) -> bool:
    """Whether the suffix is an image's. Hidden files, such as macOS's `._` twins, are not photographs."""
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".")


def read_photograph(path: Path, *, full_size: bool = False) -> Photograph:
    """Read any supported format. Unless `full_size`, a large JPEG is decoded at a fraction of its size."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise ImageError(f"{path} is not a file. Choose a photograph.")
        if status.st_size > MAX_BYTES:
            raise ImageError(f"{path} is over {MAX_BYTES >> 30} GB. Choose a smaller photograph.")
        with path.open("rb") as stream:
            return _read(stream, str(path), full_size)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ImageError(f"{path} cannot be opened: {cause}.") from error


def decode_photograph(data: bytes, name: str) -> Photograph:
    """Read a file's bytes at full size. `name` is what errors call it."""
    return _read(io.BytesIO(data), name, full_size=True)


def is_dicom(stream: BinaryIO) -> bool:
    stream.seek(DICOM_PREAMBLE)
    found = stream.read(4) == b"DICM"
    stream.seek(0)
    return found


def _read(stream: BinaryIO, name: str, full_size: bool) -> Photograph:
    if not stream.read(1):
        raise ImageError(f"{name} is empty. Copy or export the photograph again.")
    try:
        if is_dicom(stream):
            from engine.capture.dicom import read_dicom

            return read_dicom(stream, full_size)
        return raster.read_raster(stream, full_size)
    except ImageError as error:
        raise ImageError(f"{name} {error}") from error
    except Exception as error:  # Decoders raise errors of every kind on damaged bytes.
        raise ImageError(f"{name} {raster.DAMAGED}") from error
