"""PNG, BMP, PPM, GIF, WebP and JPEG 2000. The header is read first, so that nothing oversized is decoded."""

import io
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError

from engine.arrays import Bytes
from engine.capture.frames import joined
from engine.capture.photograph import Photograph
from engine.capture.pixels import to_bgr, to_eight_bits
from engine.capture.refusals import DAMAGED, NOT_AN_IMAGE, refuse_oversize, unsupported
from engine.errors import ImageError

FORMATS = ("PNG", "BMP", "PPM", "GIF", "WEBP", "JPEG2000")
PNG_END, JPEG_2000_END = b"IEND\xaeB`\x82", b"\xff\xd9"
JPEG_2000_TILE = b"\xff\x90\x00\x0a"

Image.MAX_IMAGE_PIXELS = None  # refuse_oversize() holds the limit.
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)  # Failures are reported once, as errors.


def read_raster(data: bytes) -> Photograph:
    image = _open(data)
    if image.format == "JPEG2000":
        return Photograph.from_pixels(to_bgr(decode_jpeg_2000(data), from_rgb=True))
    # A decoder may fill in a missing end, as in a file that is still being copied into reserved space.
    if image.format == "PNG" and data.rfind(PNG_END) < 0:
        raise ImageError(DAMAGED)
    frames = getattr(image, "n_frames", 1)
    if frames == 1:
        return Photograph.from_pixels(decode_with_opencv(data))
    refuse_oversize(*image.size, frames)
    return joined(map(_frame, ImageSequence.Iterator(image)))


def decode_with_opencv(data: bytes, flags: int = cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH) -> Bytes:
    """Upright BGR: OpenCV applies the EXIF orientation, drops alpha and converts gray and CMYK."""
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    if pixels is None:
        raise ImageError(DAMAGED)
    return to_eight_bits(pixels)


def decode_jpeg_2000(data: bytes) -> NDArray[Any]:
    import imagecodecs

    if data.rfind(JPEG_2000_END) < data.rfind(JPEG_2000_TILE):
        raise ImageError(DAMAGED)
    return imagecodecs.jpeg2k_decode(data)


def size_of(data: bytes) -> tuple[int, int]:
    return _open(data).size


def _open(data: bytes) -> Image.Image:
    try:
        image = Image.open(io.BytesIO(data), formats=FORMATS)
    except UnidentifiedImageError:
        raise ImageError(NOT_AN_IMAGE) from None
    except OSError as error:
        if str(error).startswith("Unsupported BMP"):
            raise unsupported(f"a BMP file with an unusual {str(error).split(maxsplit=2)[2]}") from None
        raise
    refuse_oversize(*image.size)
    return image


def _frame(image: Image.Image) -> Photograph:
    image = ImageOps.exif_transpose(image)
    is_deep_gray = image.mode.startswith("I")  # Converting would clip it.
    return Photograph.from_pixels(
        to_bgr(np.asarray(image if is_deep_gray else image.convert("RGB")), from_rgb=True)
    )
