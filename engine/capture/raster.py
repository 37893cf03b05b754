"""Ordinary image formats. The header is read first, so that nothing oversized is decoded.

Error messages here continue a sentence that starts with the file's name.
"""

import io
import logging
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image, UnidentifiedImageError

from engine.arrays import Bytes
from engine.capture.photograph import Photograph
from engine.capture.pixels import gray_or_rgb_to_bgr, refuse_oversize, to_eight_bits
from engine.errors import ImageError

DAMAGED = "is incomplete or damaged. Copy or export the photograph again."
NOT_AN_IMAGE = "is not a readable image. Use JPEG, PNG, TIFF, BMP, PPM, WebP or DICOM."

HEADER_FORMATS = ("JPEG", "PNG", "BMP", "PPM", "GIF", "WEBP", "JPEG2000")
TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
JPEG_END = b"\xff\xd9"
PNG_END = b"IEND\xaeB`\x82"

JPEG_REDUCTIONS = {
    8: cv2.IMREAD_REDUCED_COLOR_8,
    4: cv2.IMREAD_REDUCED_COLOR_4,
    2: cv2.IMREAD_REDUCED_COLOR_2,
}
LEAST_LONG_SIDE = 470
LEAST_SHORT_SIDE = 340
"""A reduced photograph stays about as large as the working image, whose field may be cut above and below."""

Image.MAX_IMAGE_PIXELS = None  # refuse_oversize() holds the limit.
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)  # Failures are reported once, as errors.
logging.getLogger("tifffile").disabled = True


def read_raster(stream: BinaryIO, full_size: bool) -> Photograph:
    if stream.read(4) in TIFF_SIGNATURES:
        return Photograph.from_pixels(_decode_tiff(stream))
    try:
        header = Image.open(stream, formats=HEADER_FORMATS)
    except UnidentifiedImageError:
        raise ImageError(NOT_AN_IMAGE) from None
    refuse_oversize(*header.size)
    header_end = stream.tell()
    data = _all_bytes(stream)
    # A decoder may fill in a missing end, as in a file that is still being copied into reserved space.
    is_jpeg = header.format in ("JPEG", "MPO")
    end_marker = JPEG_END if is_jpeg else PNG_END if header.format == "PNG" else None
    if end_marker and data.rfind(end_marker, header_end) < 0:
        raise ImageError(DAMAGED)
    if is_jpeg and not full_size:
        return _decode_reduced(data, *header.size)
    return Photograph.from_pixels(_decode(data))


def _all_bytes(stream: BinaryIO) -> bytes:
    stream.seek(0)
    return stream.read()


def _decode(data: bytes, flags: int = cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH) -> Bytes:
    """Upright BGR: OpenCV applies the EXIF orientation, drops alpha and converts gray and CMYK."""
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    if pixels is None:
        raise ImageError(DAMAGED)
    return to_eight_bits(pixels)


def _decode_reduced(data: bytes, width: int, height: int) -> Photograph:
    most = min(max(width, height) / LEAST_LONG_SIDE, min(width, height) / LEAST_SHORT_SIDE)
    for reduction, flags in JPEG_REDUCTIONS.items():
        if reduction <= most:
            pixels = _decode(data, flags)
            if max(pixels.shape[:2]) == max(width, height):  # A lossless JPEG cannot be reduced.
                return Photograph.from_pixels(pixels)
            turned = pixels.shape[1] != -(-width // reduction)
            return Photograph(pixels, (height, width) if turned else (width, height), reduction)
    return Photograph.from_pixels(_decode(data))


def _decode_tiff(stream: BinaryIO) -> Bytes:
    import tifffile

    length = stream.seek(0, io.SEEK_END)
    stream.seek(0)
    with tifffile.TiffFile(stream) as tiff:
        page = tiff.pages.first
        refuse_oversize(page.imagewidth, page.imagelength)
        if max(map(sum, zip(page.dataoffsets, page.databytecounts, strict=True))) > length:
            raise ImageError(DAMAGED)
        if (
            page.bitspersample > 8 and page.axes == "SYX" and page.samplesperpixel >= 3
        ):  # OpenCV garbles deep planes.
            return gray_or_rgb_to_bgr(np.dstack(list(page.asarray()[:3])))
    return _decode(_all_bytes(stream))
