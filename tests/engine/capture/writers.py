"""Files as cameras and other programs write them."""

import io
import time

import cv2
import numpy as np
import pydicom
from PIL import Image
from pydicom.encaps import encapsulate
from pydicom.uid import JPEGBaseline8Bit, OphthalmicPhotography8BitImageStorage, generate_uid


def noise(seed, side=320):
    coarse = np.random.default_rng(seed).integers(0, 256, (side // 16, side // 16, 3), np.uint8)
    return cv2.resize(coarse, (side, side))


def jpeg(pixels):
    return cv2.imencode(".jpg", pixels)[1].tobytes()


def pillow(pixels):
    return Image.fromarray(pixels[..., ::-1])


def saved(image, kind, **options):
    stream = io.BytesIO()
    image.save(stream, kind, **options)
    return stream.getvalue()


def dicom(pixels, photometric="RGB", bits=8, syntax=None, **tags):
    """`pixels` is BGR, or gray for a monochrome file."""
    dataset = pydicom.Dataset()
    dataset.SOPClassUID, dataset.SOPInstanceUID = OphthalmicPhotography8BitImageStorage, generate_uid()
    dataset.set_pixel_data(pixels[..., ::-1] if photometric == "RGB" else pixels, photometric, bits)
    if syntax == JPEGBaseline8Bit:
        dataset.PixelData = encapsulate([jpeg(pixels)])
        dataset.PhotometricInterpretation = "YBR_FULL_422"
    elif syntax:
        dataset.PixelData = encapsulate([saved(pillow(pixels), "JPEG2000", no_jp2=True)])
    if syntax:
        dataset.file_meta.TransferSyntaxUID = syntax
    for name, value in tags.items():
        setattr(dataset, name, value)
    stream = io.BytesIO()
    dataset.save_as(stream, enforce_file_format=True)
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
