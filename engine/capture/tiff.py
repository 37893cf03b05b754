"""TIFF files and their pages."""

import io
import logging
import struct
from itertools import islice

import cv2
import numpy as np
import tifffile
from tifffile import COMPRESSION, PHOTOMETRIC, TiffFile, TiffPage

from engine.arrays import Bytes
from engine.capture.frames import joined
from engine.capture.photograph import Photograph
from engine.capture.pixels import to_bgr, upright
from engine.capture.refusals import (
    DAMAGED,
    MAX_FRAMES,
    RAW,
    refuse_oversize_frames,
    refuse_too_many,
    unsupported,
)
from engine.errors import ImageError

SENSOR_COLORS = (PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW)
OPENCV_COMPRESSIONS = {
    COMPRESSION[name] for name in ("NONE", "LZW", "PACKBITS", "DEFLATE", "ADOBE_DEFLATE", "JPEG")
}
"""With one that it does not know, OpenCV may give a black picture and no error."""
MOST_SAMPLES = 8
"""Color, alpha and a few masks. More are a spectrum, which the limit on pixels does not allow for."""

logging.getLogger("tifffile").disabled = True


def read_tiff(data: bytes) -> Photograph:
    with TiffFile(io.BytesIO(data)) as tiff:
        pages = [page.aspage() for page in islice(tiff.pages, MAX_FRAMES + 1)]
        refuse_too_many(len(pages))
        if any(map(_is_raw, pages)):
            raise unsupported(RAW)
        # tifffile stops quietly at a page that it cannot reach.
        if struct.unpack_from(tiff.tiff.offsetformat, data, tiff.pages.next_page_offset or 0)[0]:
            raise ImageError(DAMAGED)
        pictures = [page for page in pages if not (page.is_reduced or page.is_mask)] or pages
        refuse_oversize_frames([(page.imagewidth, page.imagelength) for page in pictures])
        return joined(Photograph.from_pixels(_decode(page, data)) for page in pictures)


def _is_raw(page: TiffPage) -> bool:
    """Most RAW files are TIFF files whose first page is a preview, with the sensor's data beneath it."""
    parts = [page, *(part.aspage() for part in islice(page.pages or (), MAX_FRAMES))]
    return page.is_dng or any(part.photometric in SENSOR_COLORS for part in parts)


def _decode(page: TiffPage, data: bytes) -> Bytes:
    if max(map(sum, zip(page.dataoffsets, page.databytecounts, strict=True))) > len(data):
        raise ImageError(DAMAGED)
    if page.imagedepth > 1 or page.samplesperpixel > MOST_SAMPLES:
        raise unsupported("a TIFF file of a volume or a spectrum")
    if _is_plain(page):
        samples = np.moveaxis(page.asarray(), 0, -1) if page.axes == "SYX" else page.asarray()
        channels = 1 if page.photometric == PHOTOMETRIC.MINISBLACK else 3
        pixels = to_bgr(np.atleast_3d(samples)[..., :channels], from_rgb=True)
        return upright(pixels, page.tags.valueof("Orientation", 1))
    if page.compression in OPENCV_COMPRESSIONS:
        only = (page.treeindex[0], page.treeindex[0] + 1)
        decoded, found = cv2.imdecodemulti(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR, range=only)
        if decoded:
            return np.asarray(found[0], np.uint8)
    compression, colors = (getattr(each, "name", each) for each in (page.compression, page.photometric))
    raise unsupported(
        f"a TIFF file with compression {compression} and {page.bitspersample}-bit colors of type {colors}"
    )


def _is_plain(page: TiffPage) -> bool:
    """tifffile knows more compressions and depths than OpenCV, and OpenCV more kinds of color."""
    becomes_rgb = page.photometric == PHOTOMETRIC.YCBCR and page.compression == COMPRESSION.JPEG
    return (
        (becomes_rgb or page.photometric in (PHOTOMETRIC.RGB, PHOTOMETRIC.MINISBLACK))
        and page.compression in tifffile.TIFF.DECOMPRESSORS
        and isinstance(page.bitspersample, int)
        and page.bitspersample >= 8
    )
