"""Ophthalmic photographs in DICOM. Error messages continue a sentence that starts with the file's name."""

import warnings
from typing import BinaryIO

import pydicom
from pydicom.pixels.decoders.base import get_decoder
from pydicom.pixels.processing import apply_color_lut
from pydicom.pixels.utils import pixel_array
from pydicom.uid import UID

from engine.capture.photograph import Photograph, Side
from engine.capture.pixels import gray_or_rgb_to_bgr, refuse_oversize
from engine.errors import ImageError

SIDES = {"L": Side.LEFT, "OS": Side.LEFT, "R": Side.RIGHT, "OD": Side.RIGHT}

warnings.filterwarnings("ignore", module="pydicom")  # Its warnings can quote a patient's details.


def read_dicom(stream: BinaryIO) -> Photograph:
    """The first frame, with the laterality that the file records."""
    header = pydicom.dcmread(stream, stop_before_pixels=True)
    if "Rows" not in header:
        raise ImageError("is a DICOM file without a picture. Choose the photograph.")
    refuse_oversize(header.Columns, header.Rows)
    _refuse_unsupported(header.file_meta.TransferSyntaxUID)
    stream.seek(0)
    pixels = pixel_array(pydicom.dcmread(stream), index=0)
    if header.PhotometricInterpretation == "PALETTE COLOR":
        pixels = apply_color_lut(pixels, header)
    elif header.PhotometricInterpretation == "MONOCHROME1":
        pixels = 2**header.BitsStored - 1 - pixels.astype("int32")
    laterality = header.get("ImageLaterality") or header.get("Laterality")
    side = SIDES.get(str(laterality).upper(), Side.UNKNOWN)
    return Photograph(gray_or_rgb_to_bgr(pixels), (header.Columns, header.Rows), side=side)


def _refuse_unsupported(syntax: UID) -> None:
    try:
        supported = get_decoder(syntax).is_available
    except NotImplementedError:
        supported = False
    if not supported:
        raise ImageError(
            f"is compressed as {syntax.name}, which cannot be read. "
            "Export it uncompressed, or as baseline JPEG or JPEG 2000."
        )
