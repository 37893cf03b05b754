"""One photograph as people really bring it: each function turns BGR pixels into a file's bytes."""

import io

import cv2
import imagecodecs
import numpy as np
import tifffile
from PIL import Image
from pydicom import uid
from pydicom.uid import JPEG2000Lossless, JPEGBaseline8Bit, JPEGLosslessSV1

from tests.engine.capture.writers import (
    dicom,
    jpeg,
    lossless_jpeg,
    pillow,
    rgb,
    saved,
    stored_jpeg,
    without_preamble,
    ycbcr,
)

ORIENTATION = 0x0112
UNDOING = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    7: Image.Transpose.TRANSVERSE,
    6: Image.Transpose.ROTATE_90,
    8: Image.Transpose.ROTATE_270,
}


def encoded(suffix, pixels):
    return cv2.imencode(suffix, pixels)[1].tobytes()


def deep(pixels, bits):
    return np.round(pixels * ((2**bits - 1) / 255)).astype(np.uint16)


def tiff(pixels, **options):
    stream = io.BytesIO()
    tifffile.imwrite(stream, pixels, photometric="rgb", **options)
    return stream.getvalue()


def planes(pixels):
    return np.moveaxis(pixels[..., ::-1], -1, 0)


def turned(pixels, kind, orientation):
    exif = Image.Exif()
    exif[ORIENTATION] = orientation
    return saved(pillow(pixels).transpose(UNDOING[orientation]), kind, exif=exif)


def green(pixels):
    return np.ascontiguousarray(pixels[..., 1])


def wrapped(syntax, encode, bits=8):
    def write(pixels):
        samples = deep(pixels, bits) if bits > 8 else pixels
        return dicom(samples, bits=bits, syntax=syntax, streams=[encode(rgb(samples))])

    return write


def lossy_12_bit(samples):
    return imagecodecs.jpeg8_encode(samples, 95, bitspersample=12)


def lossless(bits):
    return lambda samples: stored_jpeg(samples, "RGB", lossless=True, bitspersample=bits)


def codestream(samples):
    return imagecodecs.jpeg2k_encode(samples, codecformat="J2K")


COLOR = {
    "jpeg": jpeg,
    "progressive jpeg": lambda p: saved(pillow(p), "JPEG", progressive=True),
    "cmyk jpeg": lambda p: saved(pillow(p).convert("CMYK"), "JPEG", quality=95),
    "jpeg with a trailer": lambda p: jpeg(p) + bytes(5000),
    "jpeg with a second picture": lambda p: saved(
        pillow(p), "MPO", save_all=True, append_images=[pillow(p[:9])]
    ),
    "jpeg mirrored by exif": lambda p: turned(p, "JPEG", 2),
    "jpeg upside down by exif": lambda p: turned(p, "JPEG", 3),
    "jpeg turned right by exif": lambda p: turned(p, "JPEG", 6),
    "jpeg turned left by exif": lambda p: turned(p, "JPEG", 8),
    "jpeg 2000": lambda p: saved(pillow(p), "JPEG2000"),
    "16-bit jpeg 2000": lambda p: imagecodecs.jpeg2k_encode(deep(rgb(p), 16)),
    "12-bit jpeg": lambda p: lossy_12_bit(deep(rgb(p), 12)),
    "lossless jpeg": lossless_jpeg,
    "jpeg-ls": lambda p: imagecodecs.jpegls_encode(rgb(p)),
    "png": lambda p: encoded(".png", p),
    "png turned by exif": lambda p: turned(p, "PNG", 6),
    "png with alpha": lambda p: encoded(".png", cv2.cvtColor(p, cv2.COLOR_BGR2BGRA)),
    "png with a palette": lambda p: saved(pillow(p).quantize(), "PNG"),
    "16-bit png": lambda p: encoded(".png", deep(p, 16)),
    "12-bit png": lambda p: encoded(".png", deep(p, 12)),
    "12-bit png with alpha": lambda p: encoded(".png", cv2.cvtColor(deep(p, 12), cv2.COLOR_BGR2BGRA)),
    "bmp": lambda p: encoded(".bmp", p),
    "ppm": lambda p: encoded(".ppm", p),
    "12-bit ppm": lambda p: encoded(".ppm", deep(p, 12)),
    "webp": lambda p: saved(pillow(p), "WEBP", quality=90, method=0),
    "webp turned by exif": lambda p: turned(p, "WEBP", 8),
    "lzw tiff": lambda p: encoded(".tiff", p),
    "jpeg tiff": lambda p: saved(pillow(p), "TIFF", compression="jpeg"),
    "cmyk tiff": lambda p: saved(pillow(p).convert("CMYK"), "TIFF"),
    "tiff with alpha": lambda p: saved(pillow(p).convert("RGBA"), "TIFF"),
    "tiff turned by its tag": lambda p: turned(p, "TIFF", 6),
    "planar tiff": lambda p: tiff(planes(p), planarconfig="separate"),
    "16-bit lzw tiff": lambda p: encoded(".tiff", deep(p, 16)),
    "12-bit big-endian tiff": lambda p: tiff(deep(p, 12)[..., ::-1], byteorder=">"),
    "12-bit planar tiff": lambda p: tiff(planes(deep(p, 12)), planarconfig="separate"),
    **{
        f"{name} tiff": lambda p, name=name: tiff(rgb(p), compression=name)
        for name in ("zstd", "lzma", "webp", "jpeg2000", "jpegxl", "lerc")
    },
    "tiled ycbcr jpeg tiff": lambda p: tiff(rgb(p), compression="jpeg", tile=(64, 64)),
    "tiff with a palette": lambda p: saved(pillow(p).quantize(), "TIFF"),
    **{f"tiff with orientation {n}": lambda p, n=n: turned(p, "TIFF", n) for n in (2, 3, 4, 5, 7, 8)},
    "float tiff": lambda p: tiff(p[..., ::-1].astype(np.float32) / 255),
    "dicom": dicom,
    "12-bit dicom": lambda p: dicom(deep(p, 12), bits=12),
    "jpeg dicom": lambda p: dicom(p, syntax=JPEGBaseline8Bit),
    "lossless jpeg dicom": lambda p: dicom(p, syntax=JPEGLosslessSV1),
    "jpeg 2000 dicom": lambda p: dicom(p, syntax=JPEG2000Lossless),
    "16-bit dicom": lambda p: dicom(deep(p, 16), bits=16),
    "ycbcr dicom": lambda p: dicom(ycbcr(p), "YBR_FULL"),
    "rle dicom": lambda p: dicom(p, syntax=uid.RLELossless),
    "12-bit lossy jpeg dicom": wrapped(uid.JPEGExtended12Bit, lossy_12_bit, 12),
    "12-bit lossless jpeg dicom": wrapped(uid.JPEGLossless, lossless(12), 12),
    "16-bit lossless jpeg dicom": wrapped(JPEGLosslessSV1, lossless(16), 16),
    "jpeg-ls dicom": wrapped(uid.JPEGLSLossless, imagecodecs.jpegls_encode),
    "16-bit jpeg-ls dicom": wrapped(uid.JPEGLSLossless, imagecodecs.jpegls_encode, 16),
    "16-bit jpeg 2000 dicom": wrapped(JPEG2000Lossless, codestream, 16),
    "high-throughput jpeg 2000 dicom": wrapped(uid.HTJ2KLossless, imagecodecs.htj2k_encode),
    "dicom without its preamble": lambda p: dicom(p)[128:],
    "dicom without its prefix": lambda p: dicom(p, syntax=JPEGBaseline8Bit)[132:],
    "bare implicit dicom": lambda p: without_preamble(dicom(p), uid.ImplicitVRLittleEndian),
    "bare explicit dicom": lambda p: without_preamble(dicom(p), uid.ExplicitVRLittleEndian),
    "dicom of two frames": lambda p: dicom(np.stack([p, p // 2])),
}

GRAY = {
    "gray jpeg": lambda p: jpeg(green(p)),
    "gray png with alpha": lambda p: saved(Image.fromarray(green(p)).convert("LA"), "PNG"),
    "gray 16-bit png": lambda p: encoded(".png", deep(green(p), 16)),
    "gray 12-bit tiff": lambda p: encoded(".tiff", deep(green(p), 12)),
    "gray 12-bit jpeg": lambda p: lossy_12_bit(deep(green(p), 12)),
    "pgm": lambda p: encoded(".pgm", green(p)),
    "gray 12-bit dicom": lambda p: dicom(deep(green(p), 12), "MONOCHROME2", 12),
    "inverted gray dicom": lambda p: dicom(255 - green(p), "MONOCHROME1"),
}

PADDED = {
    "black bars": lambda p: jpeg(np.pad(p, ((0, 0), (400, 400), (0, 0)))),
    "white page": lambda p: jpeg(np.pad(p, ((150, 500), (100, 300), (0, 0)), constant_values=255)),
    "small in a large frame": lambda p: jpeg(np.pad(p, ((900, 900), (1300, 1300), (0, 0)))),
}
