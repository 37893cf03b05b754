"""The synthetic eyes that the store's tests share, each extracted once."""

import functools

import cv2
import numpy as np

import engine
from engine.capture.photograph import Photograph, Side
from engine.lab.synthetic import SyntheticEye

ONE, TWO = "synthetic-01", "synthetic-02"
CONSENT = "Signed form 12"
PASSPHRASE = "correct horse"

ONE_LEFT, ONE_RIGHT = (1, Side.LEFT), (2, Side.RIGHT)
TWO_LEFT, STRANGER_LEFT, STRANGER_RIGHT = (3, Side.LEFT), (4, Side.LEFT), (5, Side.RIGHT)


@functools.cache
def pixels(eye, capture=0):
    return _eye(*eye).photograph(capture)


@functools.cache
def seen(eye, capture=0):
    return engine.extract(Photograph.from_pixels(pixels(eye, capture)))


@functools.cache
def resaved(eye, capture=0):
    smaller = cv2.resize(pixels(eye, capture), None, fx=0.8, fy=0.8, interpolation=cv2.INTER_AREA)
    data = cv2.imencode(".jpg", smaller, (cv2.IMWRITE_JPEG_QUALITY, 80))[1]
    return engine.extract(Photograph.from_pixels(cv2.imdecode(data, cv2.IMREAD_COLOR)))


@functools.cache
def turned(eye, capture=0, degrees=9, zoom=1.08):
    height, width = (original := pixels(eye, capture)).shape[:2]
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, zoom)
    return engine.extract(Photograph.from_pixels(cv2.warpAffine(original, turn, (width, height))))


@functools.cache
def blank():
    return engine.extract(Photograph.from_pixels(np.zeros((600, 600, 3), np.uint8)))


def saved(folder, eye, capture=0):
    path = folder / f"eye-{eye[0]}-{capture}.jpg"
    path.write_bytes(_jpeg(eye, capture))
    return path


@functools.cache
def _jpeg(eye, capture):
    return cv2.imencode(".jpg", pixels(eye, capture))[1].tobytes()


_eye = functools.cache(SyntheticEye)
