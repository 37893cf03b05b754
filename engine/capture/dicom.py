"""Ophthalmic photographs in DICOM. Error messages continue a sentence that starts with the file's name."""

import io
import warnings
from dataclasses import replace
from typing import BinaryIO

import pydicom
from pydicom.encaps import get_frame
from pydicom.pixels.decoders.base import get_decoder
from pydicom.pixels.processing import apply_color_lut
from pydicom.pixels.utils import pixel_array
from pydicom.uid import UID, JPEGBaseline8Bit, JPEGLossless, JPEGLosslessSV1

from engine.arrays import Bytes
from engine.capture.photograph import Photograph, Side
from engine.capture.pixels import gray_or_rgb_to_bgr, refuse_oversize
from engine.capture.raster import read_raster
from engine.errors import ImageError

SIDES = {"L": Side.LEFT, "OS": Side.LEFT, "R": Side.RIGHT, "OD": Side.RIGHT}

warnings.filterwarnings("ignore", module="pydicom")  # Its warnings can quote a patient's details.


def read_dicom(stream: BinaryIO, full_size: bool) -> Photograph:
    """The first frame, with the laterality that the file records."""
    header = pydicom.dcmread(stream, stop_before_pixels=True)
    if "Rows" not in header:
        raise ImageError("is a DICOM file without a picture. Choose the photograph.")
    refuse_oversize(header.Columns, header.Rows)
    stream.seek(0)
    dataset = pydicom.dcmread(stream)
    if _holds_ordinary_jpeg(dataset):
        frame = get_frame(dataset.PixelData, 0, number_of_frames=int(dataset.get("NumberOfFrames") or 1))
        photograph = read_raster(io.BytesIO(frame), full_size)
    else:
        photograph = Photograph.from_pixels(_decode(dataset))
    laterality = dataset.get("ImageLaterality") or dataset.get("Laterality")
    return replace(photograph, side=SIDES.get(str(laterality).upper(), Side.UNKNOWN))


def _holds_ordinary_jpeg(dataset: pydicom.Dataset) -> bool:
    """These decode as a JPEG file does: many times faster, and with no plugin for the lossless kind."""
    syntax, colors = dataset.file_meta.TransferSyntaxUID, dataset.PhotometricInterpretation
    if syntax == JPEGBaseline8Bit:
        return colors in ("YBR_FULL", "YBR_FULL_422", "MONOCHROME2")
    return syntax in (JPEGLossless, JPEGLosslessSV1) and colors == "RGB" and dataset.BitsStored == 8


def _decode(dataset: pydicom.Dataset) -> Bytes:
    _refuse_unsupported(dataset.file_meta.TransferSyntaxUID)
    pixels = pixel_array(dataset, index=0)
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        pixels = apply_color_lut(pixels, dataset)
    elif dataset.PhotometricInterpretation == "MONOCHROME1":
        pixels = 2**dataset.BitsStored - 1 - pixels.astype("int32")
    return gray_or_rgb_to_bgr(pixels)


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
