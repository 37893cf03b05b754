"""Files as cameras and other programs write them."""

import io
import struct
import time

import cv2
import imagecodecs
import numpy as np
import pydicom
from PIL import Image
from pydicom.encaps import encapsulate
from pydicom.uid import (
    JPEGBaseline8Bit,
    JPEGLosslessSV1,
    OphthalmicPhotography8BitImageStorage,
    RLELossless,
    generate_uid,
)


def noise(seed, side=320):
    coarse = np.random.default_rng(seed).integers(0, 256, (side // 16, side // 16, 3), np.uint8)
    return cv2.resize(coarse, (side, side))


def jpeg(pixels):
    return cv2.imencode(".jpg", pixels)[1].tobytes()


def lossless_jpeg(pixels):
    """ITU T.81 process 14, which OpenCV reads but does not write: left predictor, four-bit codes."""
    rgb = pixels[..., ::-1].astype(int)
    differences = np.diff(rgb, axis=1, prepend=np.insert(rgb[:-1, :1], 0, 128, axis=0))
    codes = {0: "0000"}
    for value in (*range(-255, 0), *range(1, 256)):
        length = abs(value).bit_length()
        codes[value] = f"{length:04b}{(value - (value < 0)) % (1 << length):0{length}b}"
    bits = "".join(map(codes.get, differences.ravel().tolist()))
    bits += "1" * (-len(bits) % 8)
    scan = int(bits, 2).to_bytes(len(bits) // 8).replace(b"\xff", b"\xff\0")
    segments = {
        0xC3: struct.pack(">BHHB", 8, *pixels.shape) + b"R\x11\0G\x11\0B\x11\0",
        0xC4: bytes([0, 0, 0, 0, 9, *[0] * 12, *range(9)]),
        0xDA: b"\3R\0G\0B\0\1\0\0",
    }
    header = b"".join(
        struct.pack(">BBH", 0xFF, mark, len(body) + 2) + body for mark, body in segments.items()
    )
    return b"\xff\xd8" + header + scan + b"\xff\xd9"


def pillow(pixels):
    return Image.fromarray(pixels[..., ::-1])


def saved(image, kind, **options):
    stream = io.BytesIO()
    image.save(stream, kind, **options)
    return stream.getvalue()


def dicom(pixels, photometric="RGB", bits=8, syntax=None, streams=None, **tags):
    """`pixels` is BGR, or gray for a monochrome file. `streams` are its frames, already compressed."""
    dataset = pydicom.Dataset()
    dataset.SOPClassUID, dataset.SOPInstanceUID = OphthalmicPhotography8BitImageStorage, generate_uid()
    dataset.set_pixel_data(pixels[..., ::-1] if photometric == "RGB" else pixels, photometric, bits)
    if streams:
        dataset.PixelData = encapsulate(streams)
    elif syntax == RLELossless:
        dataset.compress(syntax)
    elif syntax == JPEGBaseline8Bit:
        dataset.PixelData = encapsulate([jpeg(pixels)])
        dataset.PhotometricInterpretation = "YBR_FULL_422"
    elif syntax == JPEGLosslessSV1:
        dataset.PixelData = encapsulate([lossless_jpeg(pixels)])
    elif syntax:
        dataset.PixelData = encapsulate([saved(pillow(pixels), "JPEG2000", no_jp2=True)])
    if syntax:
        dataset.file_meta.TransferSyntaxUID = syntax
    for name, value in tags.items():
        setattr(dataset, name, value)
    stream = io.BytesIO()
    dataset.save_as(stream, enforce_file_format=True)
    return stream.getvalue()


def rgb(pixels):
    return np.ascontiguousarray(pixels[..., ::-1])


def ycbcr(pixels):
    return np.ascontiguousarray(cv2.cvtColor(pixels, cv2.COLOR_BGR2YCrCb)[..., [0, 2, 1]])


def stored_jpeg(samples, marked, **options):
    """A JPEG that holds the samples unconverted, and whose markers say that they are `marked`."""
    return imagecodecs.jpeg8_encode(
        samples, 95, colorspace=marked, outcolorspace=marked, subsampling="444", **options
    )


def without_preamble(data, syntax):
    """A DICOM file's elements alone, as older programs write them."""
    stream = io.BytesIO()
    pydicom.dcmwrite(
        stream,
        pydicom.Dataset(pydicom.dcmread(io.BytesIO(data))),
        implicit_vr=syntax.is_implicit_VR,
        little_endian=True,
    )
    return stream.getvalue()


def dicom_without_picture(kind):
    dataset, stream = pydicom.Dataset(), io.BytesIO()
    dataset.SOPClassUID, dataset.SOPInstanceUID = kind, generate_uid()
    dataset.save_as(stream, implicit_vr=True, enforce_file_format=True)
    return stream.getvalue()


def write_video(path, frames, rate=30):
    plain_name = path.with_name("video.avi")
    writer = cv2.VideoWriter(plain_name, cv2.VideoWriter.fourcc(*"MJPG"), rate, frames[0].shape[1::-1])
    for frame in frames:
        writer.write(frame)
    writer.release()
    return plain_name.rename(path)


def wait_until(condition, seconds=10):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
