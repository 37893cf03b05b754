"""Ways to disguise a used photograph. Each takes BGR pixels and a random generator."""

import tempfile
from pathlib import Path

import cv2
import numpy as np

from tests.engine import views


def resaved(pixels, random):
    return views.resaved(pixels, int(random.integers(50, 96)))


def resized(pixels, random):
    """To between 512 pixels on the short side and a quarter more than it had."""
    short = min(pixels.shape[:2])
    return views.resized(pixels, round(pixels.shape[1] * random.uniform(min(512 / short, 0.8), 1.25)))


def turned(pixels, random):
    height, width = pixels.shape[:2]
    degrees = random.choice([-1, 1]) * random.uniform(0.5, 15)
    view = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    return cv2.warpAffine(pixels, view, (width, height))


def shifted(pixels, random):
    height, width = pixels.shape[:2]
    view = np.column_stack([np.eye(2), random.uniform(-0.08, 0.08, 2) * (width, height)])
    return cv2.warpAffine(pixels, view, (width, height))


def cropped(pixels, random):
    """Up to 15% off each edge."""
    height, width = pixels.shape[:2]
    top, bottom, left, right = (random.uniform(0, 0.15, 4) * (height, height, width, width)).astype(int)
    return np.ascontiguousarray(pixels[top : height - bottom, left : width - right])


def mirrored(pixels, random):
    return cv2.flip(pixels, int(random.integers(2)))


def relit(pixels, random):
    """Another exposure, gamma, black level and color balance."""
    gains = random.uniform(0.7, 1.25) * random.uniform(0.92, 1.08, 3)
    levels = 255 * np.linspace(0, 1, 256)[:, None] ** random.uniform(0.7, 1.4) * gains + random.uniform(
        -8, 12
    )
    return cv2.LUT(pixels, levels.round().clip(0, 255).astype(np.uint8)[:, None])


def filmed(pixels, random):
    """A frame of a video of the photograph."""
    pixels = np.ascontiguousarray(pixels[: pixels.shape[0] // 2 * 2, : pixels.shape[1] // 2 * 2])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "copy.avi"
        codec = cv2.VideoWriter.fourcc(*random.choice(["MJPG", "mp4v"]))
        writer = cv2.VideoWriter(path, codec, 30, pixels.shape[1::-1])
        for _ in range(2):
            writer.write(pixels)
        writer.release()
        video = cv2.VideoCapture(path)
        video.grab()
        frame = video.read()[1]
        video.release()
    return frame


CHANGES = (relit, mirrored, turned, shifted, cropped, resized, resaved, filmed)


def combined(pixels, random):
    """Each of the changes, with even odds."""
    for change in CHANGES:
        if random.random() < 0.5:
            pixels = change(pixels, random)
    return pixels


def shaded(pixels, random):
    """New shading: smooth patches of light and shadow, of about a tenth of the brightness."""
    shading = cv2.resize(random.normal(1, 0.1, (4, 4)), pixels.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    return _lit(pixels, shading)


def noisy(pixels, random):
    noise = random.standard_normal(pixels.shape, np.float32) * random.uniform(1, 4)
    return (pixels + noise).round().clip(0, 255).astype(np.uint8)


def sloped(pixels, random):
    """A gradient and a vignette, each of up to 15%."""
    y, x = np.linspace(-1, 1, pixels.shape[0])[:, None], np.linspace(-1, 1, pixels.shape[1])
    across, down, outward = random.uniform(-0.15, 0.15, 3)
    return _lit(pixels, 1 + across * x + down * y + outward * (x * x + y * y))


def _lit(pixels, gains):
    return (pixels * gains[..., None].astype(np.float32)).clip(0, 255).astype(np.uint8)
