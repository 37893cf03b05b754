"""Analyses of pixels, and the changes that cameras and files make to them."""

import functools
from dataclasses import replace

import cv2
import numpy as np

from engine import Photograph, Probe, decide, extract
from engine.lab.synthetic import SyntheticEye

eye = functools.cache(SyntheticEye)

POSES = {
    "turned_right": lambda pixels: np.rot90(pixels, -1),
    "upside_down": lambda pixels: np.rot90(pixels, 2),
    "turned_left": np.rot90,
    "mirrored": np.fliplr,
    "mirrored_turned_right": lambda pixels: np.rot90(np.fliplr(pixels), -1),
    "mirrored_upside_down": np.flipud,
    "mirrored_turned_left": lambda pixels: np.rot90(np.fliplr(pixels)),
}


def analyze(pixels):
    return extract(Photograph.from_pixels(np.ascontiguousarray(pixels)))


@functools.cache
def capture(seed, number=0):
    return analyze(eye(seed).photograph(number, 768))


def verdict(probe, reference):
    return decide([Probe(probe.template).compare(reference.template)], probe.quality, reference.quality)


def with_disc(template, disc):
    landmarks = replace(template.landmarks, disc=disc, sure=disc is not None)
    return replace(template, landmarks=landmarks)


def resaved(pixels, quality):
    return cv2.imdecode(
        cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], cv2.IMREAD_COLOR
    )


def resized(pixels, width):
    return cv2.resize(
        pixels, (width, width * pixels.shape[0] // pixels.shape[1]), interpolation=cv2.INTER_AREA
    )


def narrowed(pixels, center, across, degrees=0, size=768):
    """What a camera with a round field `across` pixels wide would show of the photograph."""
    view = cv2.getRotationMatrix2D((0, 0), degrees, size / across)
    view[:, 2] = size / 2 - view[:, :2] @ center
    field = cv2.circle(np.zeros((size, size), np.uint8), (size // 2, size // 2), size // 2 - 4, 1, cv2.FILLED)
    return cv2.warpAffine(pixels, view, (size, size)) * field[..., None]
