"""Ophthalmic photographs in DICOM."""

import contextlib
import io
import warnings
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import pydicom
from numpy.typing import NDArray
from pydicom import Dataset, uid
from pydicom.encaps import generate_frames
from pydicom.pixels.processing import apply_color_lut
from pydicom.pixels.utils import iter_pixels

from engine.capture.color import is_warm, true_colors
from engine.capture.frames import joined
from engine.capture.jpeg import START, Jpeg
from engine.capture.photograph import Photograph, Side
from engine.capture.raster import decode_jpeg_2000, size_of
from engine.capture.refusals import DAMAGED, refuse_oversize, unsupported
from engine.errors import ImageError

SIDES = {"L": Side.LEFT, "OS": Side.LEFT, "R": Side.RIGHT, "OD": Side.RIGHT}
PLAIN_SYNTAXES = (*uid.UncompressedTransferSyntaxes, uid.RLELossless)
JPEG_SYNTAXES = (*uid.JPEGTransferSyntaxes, *uid.JPEGLSTransferSyntaxes)
UNSTATED_SYNTAXES = {
    (True, True): uid.ImplicitVRLittleEndian,
    (False, True): uid.ExplicitVRLittleEndian,
    (False, False): uid.ExplicitVRBigEndian,
}
"""By the encoding that pydicom found, for old files that state none."""
STORED_YCBCR = ("YBR_FULL", "YBR_FULL_422", "YBR_PARTIAL_422")
COLORS = (*STORED_YCBCR, "YBR_ICT", "YBR_RCT", "RGB", "PALETTE COLOR", "MONOCHROME1", "MONOCHROME2")
ASPECT_TAGS = ("PixelSpacing", "ImagerPixelSpacing", "NominalScannedPixelSpacing", "PixelAspectRatio")
"""Each gives a pixel's height and then its width."""
MOST_SQUASHED = 4
"""No camera's pixels are longer than this. A larger ratio is a mistake in the file."""

warnings.filterwarnings("ignore", module="pydicom")  # Its warnings can quote a patient's details.


def read_dicom(data: bytes, full_size: bool) -> Photograph:
    """Every frame, with the laterality and the shape of pixel that the file records."""
    dataset = pydicom.dcmread(
        io.BytesIO(data.removeprefix(b"DICM") if data[4:6] == b"\2\0" else data), force=True
    )
    if "TransferSyntaxUID" not in dataset.file_meta:
        dataset.file_meta.TransferSyntaxUID = UNSTATED_SYNTAXES[dataset.original_encoding]  # type: ignore[index]
    _refuse_unreadable(dataset)
    laterality = dataset.get("ImageLaterality") or dataset.get("Laterality")
    side, aspect = SIDES.get(str(laterality).upper(), Side.UNKNOWN), _aspect(dataset)
    frames = list(islice(_frames(dataset, full_size), _frame_count(dataset)))
    if len(frames) < _frame_count(dataset):
        raise ImageError(DAMAGED)
    return joined(replace(frame, side=side, aspect=aspect) for frame in frames)


def _frame_count(dataset: Dataset) -> int:
    return max(1, int(dataset.get("NumberOfFrames") or 1))


def _refuse_unreadable(dataset: Dataset) -> None:
    syntax = dataset.file_meta.TransferSyntaxUID
    kind = uid.UID(dataset.file_meta.get("MediaStorageSOPClassUID") or dataset.get("SOPClassUID") or "")
    if kind == uid.MediaStorageDirectoryStorage:
        raise ImageError(
            "is a DICOMDIR, which only lists other files. Choose one of the photographs near it."
        )
    if syntax not in (*PLAIN_SYNTAXES, *JPEG_SYNTAXES, *uid.JPEG2000TransferSyntaxes):
        form = "video" if syntax in uid.MPEGTransferSyntaxes else "file"
        raise unsupported(f"a DICOM {form} compressed as {syntax.name}")
    if not any(name in dataset for name in ("PixelData", "FloatPixelData", "DoubleFloatPixelData")):
        if not kind or "Image" in kind.name:
            raise ImageError(DAMAGED)
        raise ImageError(f"is a DICOM file without a picture ({kind.name}). Choose the photograph.")
    refuse_oversize(dataset.Columns, dataset.Rows, _frame_count(dataset))
    if dataset.PhotometricInterpretation not in COLORS:
        raise unsupported(f"a DICOM file with colors of type {dataset.PhotometricInterpretation}")
    if syntax in PLAIN_SYNTAXES and dataset.BitsAllocated not in (1, 8, 16, 32, 64):
        raise unsupported(f"a DICOM file with {dataset.BitsAllocated}-bit samples packed together")


def _frames(dataset: Dataset, full_size: bool) -> Iterator[Photograph]:
    if dataset.file_meta.TransferSyntaxUID in PLAIN_SYNTAXES:
        return (_from_samples(samples, dataset) for samples in iter_pixels(dataset, raw=True))
    streams = generate_frames(dataset.PixelData, number_of_frames=_frame_count(dataset))
    return (_from_stream(stream, dataset, full_size) for stream in streams)


def _from_stream(stream: bytes, dataset: Dataset, full_size: bool) -> Photograph:
    """The stream's own header is believed over the file's."""
    if not stream.startswith(START):
        refuse_oversize(*size_of(stream), _frame_count(dataset))
        return _from_samples(decode_jpeg_2000(stream), dataset)
    jpeg = Jpeg.parse(stream)
    refuse_oversize(*jpeg.size, _frame_count(dataset))
    if jpeg.is_ordinary and dataset.PhotometricInterpretation not in ("PALETTE COLOR", "MONOCHROME1"):
        photograph = jpeg.photograph(full_size)  # many times faster, since it can be reduced
        if is_warm(photograph.pixels):
            return photograph
    return _from_samples(jpeg.samples(), dataset)


def _from_samples(samples: NDArray[Any], dataset: Dataset) -> Photograph:
    colors = dataset.PhotometricInterpretation
    if colors == "PALETTE COLOR":
        return Photograph.from_pixels(apply_color_lut(samples, dataset)[..., 2::-1])
    if colors == "MONOCHROME1":
        samples = 2**dataset.BitsStored - 1 - samples.astype("int64")
    return Photograph.from_pixels(true_colors(samples, labeled_ycbcr=colors in STORED_YCBCR))


def _aspect(dataset: Dataset) -> float:
    groups = dataset.get("SharedFunctionalGroupsSequence") or ()
    for holder in (dataset, *(each for group in groups for each in group.get("PixelMeasuresSequence") or ())):
        for name in ASPECT_TAGS:
            with contextlib.suppress(TypeError, ValueError, ZeroDivisionError):  # absent, or no two numbers
                height, width = map(float, holder.get(name))
                if height != width and 1 / MOST_SQUASHED <= height / width <= MOST_SQUASHED:
                    return height / width
    return 1
