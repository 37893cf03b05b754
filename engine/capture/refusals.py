"""Why a file cannot be read. Each message continues a sentence that starts with the file's name."""

import re
from collections.abc import Sequence

from engine.errors import ImageError

MAX_PIXELS = 100_000_000
"""In all of a file's frames together."""
MAX_FRAMES = 100
"""Each is analyzed, so this many take a second or two. A longer sequence is a video."""

DAMAGED = "is incomplete or damaged. Copy or export the photograph again."
NOT_AN_IMAGE = "is not a readable image. Use JPEG, PNG, TIFF, BMP, PPM, WebP or DICOM."
RAW = "a camera's RAW file"

FOREIGN = {
    rb"....ftyp(.{4}){0,8}?avi[fs]": "an AVIF picture",
    rb"....ftyp(hei[cxms]|hev[cx]|mif1|msf1)": "a HEIC picture",
    rb"\xff\x0a|\0\0\0\x0cJXL ": "a JPEG XL picture",
    rb"II\xbc": "a JPEG XR picture",
    rb"II\*\0....CR|....ftypcrx |IIR[OS]|MMOR|IIU\0|FUJIFILMCCD-RAW|II....HEAPCCDR|FOVb|\0MRM": RAW,
    rb"....(ftyp|moov)|RIFF....AVI |\x1aE\xdf\xa3|\0\0\x01[\xb3\xba]|0&\xb2u": "a video",
    rb"\s*%PDF": "a PDF document",
    rb"%!PS|\xc5\xd0\xd3\xc6": "a PostScript document",
    rb"8BPS": "a Photoshop document",
    rb"gimp xcf": "a GIMP document",
    rb"v/1\x01": "an OpenEXR picture",
    rb"(\xef\xbb\xbf)?\s*(<\?xml.*)?<svg": "an SVG drawing",
    rb"PK\x03\x04|\x1f\x8b|7z\xbc\xaf|Rar!": "an archive or an office document",
    rb"CMDb|E2EMultipleVolumeFile|FOCTFA": "an OCT scanner's own file",
}
"""How files that people take for photographs begin."""


def unsupported(kind: str) -> ImageError:
    return ImageError(f"is {kind}, which cannot be read. Export the photograph as an ordinary JPEG or PNG.")


def refuse_foreign(start: bytes) -> None:
    for pattern, kind in FOREIGN.items():
        if re.match(pattern, start, re.DOTALL):
            raise unsupported(kind)


def refuse_oversize(width: int, height: int, frames: int = 1) -> None:
    refuse_too_many(frames)
    refuse_oversize_frames([(width, height)] * frames)


def refuse_too_many(frames: int) -> None:
    if frames > MAX_FRAMES:
        raise ImageError(f"has over {MAX_FRAMES} frames or pages. Export the best one by itself.")


def refuse_oversize_frames(sizes: Sequence[tuple[int, int]]) -> None:
    if sum(width * height for width, height in sizes) > MAX_PIXELS:
        size = "{} × {} pixels".format(*max(sizes))
        described = f"is {size}" if len(sizes) == 1 else f"has {len(sizes)} frames of up to {size}"
        raise ImageError(f"{described}, over the limit of {MAX_PIXELS // 1_000_000} megapixels. Reduce it.")
