"""Image files, read by their content and not by their name."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from engine.capture import jpeg
from engine.capture.photograph import Photograph
from engine.capture.raster import read_raster
from engine.capture.refusals import DAMAGED, refuse_foreign, unsupported
from engine.errors import ImageError

DICOM_SUFFIXES = {".dcm", ".dicom", ".dic", ".ima"}
SUFFIXES = DICOM_SUFFIXES | {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".jls", ".png", ".apng", ".tif", ".tiff", ".bmp"),
    *(".ppm", ".pgm", ".pnm", ".webp", ".gif", ".jp2", ".j2k"),
}
MAX_BYTES = 1 << 30
"""Room for the largest photograph allowed, uncompressed, at 16 bits with alpha."""
START_BYTES = 512
"""Enough to tell a file's format, and what a DICOM file holds."""

TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
DICOM = re.compile(
    rb".{128}DICM | (DICM)? ([\2\x08]\0[\0-\x20]\0 | \0\x08\0[\0-\x20]) ([A-Z]{2} | .\0\0\0)",
    re.DOTALL | re.VERBOSE,
)
"""With its preamble, or starting at once with one of the first elements, as older programs write it."""
DICOM_WITHOUT_PICTURE = re.compile(rb"1\.2\.840\.10008\.(1\.3\.10|5\.1\.4\.1\.1\.(11|66|88|104))(?!\d)")
"""The classes of a DICOMDIR, and of the display settings, raw data, reports and documents beside pictures."""
TRACE_NOTICE = "RetinaID trace of"
"""Begins the description of every trace that RetinaID exports."""
FORMAT_SUFFIX = re.compile(r"\.[a-z][a-z0-9]*")
"""The end of a name like 1.2.840.7 or "Dr. Lee 3" names no format."""


def is_photograph_name(path: Path) -> bool:
    """Whether the suffix is an image's. Hidden files, such as macOS's `._` twins, are not photographs."""
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".")


def is_photograph(path: Path) -> bool:
    """Whether a file is meant as one. DICOM files often have no suffix, and not all hold a picture."""
    suffix = path.suffix.lower()
    if FORMAT_SUFFIX.fullmatch(suffix) and suffix not in DICOM_SUFFIXES:
        return is_photograph_name(path) and not os.path.isdir(path)  # noqa: PTH112 (Path's can raise)
    if path.name.startswith(".") or path.stem.upper() == "DICOMDIR":
        return False
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            return False
        with path.open("rb") as stream:
            start = stream.read(START_BYTES)
    except OSError:
        return True  # Reading it will say what is wrong.
    return not DICOM_WITHOUT_PICTURE.search(start) if DICOM.match(start) else suffix in DICOM_SUFFIXES


def find_photographs(folder: Path) -> list[Path]:
    """A folder's photographs at any depth, in order of name. Hidden files and traces are passed over.

    A folder that cannot be listed stands in for its photographs: reading it says what is wrong.
    """
    return sorted(_walk(folder, frozenset()))


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    """Links are followed, unless they lead back to a folder that is being walked."""
    try:
        real = folder.resolve()
        with os.scandir(folder) as listing:
            paths = [folder / each.name for each in listing if not each.name.startswith(".")]
    except OSError:
        yield folder
        return
    for path in paths if real not in above else ():
        if os.path.isdir(path):  # noqa: PTH112 (Path's can raise)
            yield from _walk(path, above | {real})
        elif is_photograph(path) and not _is_trace(path):
            yield path


def _is_trace(path: Path) -> bool:
    """Of the formats that a trace is drawn in, only PNG could be taken for a photograph."""
    with suppress(OSError):
        if path.suffix == ".png" and path.is_file():
            with path.open("rb") as stream:
                return TRACE_NOTICE.encode() in stream.read(START_BYTES)
    return False


def is_hidden(path: Path, folder: Path) -> bool:
    return any(part.startswith(".") for part in path.relative_to(folder).parts)


def read_photograph(path: Path, *, full_size: bool = False) -> Photograph:
    """Read any supported format. Unless `full_size`, a large JPEG is decoded at a fraction of its size."""
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            os.scandir(path).close()  # Raises the cause, if it stands in for photographs that it hides.
        if not stat.S_ISREG(status.st_mode):
            raise ImageError(f"{path} is not a file. Choose a photograph.")
        if status.st_size > MAX_BYTES:
            raise ImageError(f"{path} is over {MAX_BYTES >> 30} GB. Choose a smaller photograph.")
        data = path.read_bytes()
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ImageError(f"{path} cannot be opened: {cause}.") from error
    return decode_photograph(data, str(path), full_size=full_size)


def decode_photograph(data: bytes, name: str, *, full_size: bool = True) -> Photograph:
    """Read a file's bytes. `name` is what errors call it."""
    if not data:
        raise ImageError(f"{name} is empty. Copy or export the photograph again.")
    try:
        return _decode(data, full_size)
    except ImageError as error:
        raise ImageError(f"{name} {error}") from error
    except MemoryError as error:
        raise ImageError(
            f"{name} needs more memory than is free. Close other programs, or reduce it."
        ) from error
    except (NotImplementedError, ImportError) as error:
        raise ImageError(f"{name} {unsupported(f'of a rare kind ({error})')}") from error
    except Exception as error:  # Decoders raise errors of every kind on damaged bytes.
        raise ImageError(f"{name} {DAMAGED}") from error


def _decode(data: bytes, full_size: bool) -> Photograph:
    start = data[:START_BYTES]
    if DICOM.match(start):
        from engine.capture.dicom import read_dicom

        return read_dicom(data, full_size)
    if start.startswith(jpeg.START):
        return jpeg.read_jpeg(data, full_size)
    refuse_foreign(start)
    if start.startswith(TIFF_SIGNATURES):
        from engine.capture.tiff import read_tiff

        return read_tiff(data)
    return read_raster(data)
