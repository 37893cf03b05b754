"""What people and programs do to a photograph on its way to a check. Each takes a round field on black."""

import cv2
import numpy as np

from tests.engine.views import POSES, resized


def inside(pixels):
    return cv2.erode((pixels.max(axis=2) > 12).view(np.uint8), np.ones((5, 5)))[..., None]


def cropped(pixels, share=0.64):
    middle, half = np.array(pixels.shape[:2]) // 2, int(len(pixels) * share / 2)
    return pixels[middle[0] - half : middle[0] + half, middle[1] - half : middle[1] + half]


def dim_and_cropped(pixels):
    crop = cropped(pixels)
    rows, columns = np.ogrid[-1 : 1 : len(crop) * 1j, -1 : 1 : len(crop) * 1j]
    return (crop * (0.5 * np.exp(-0.6 * (rows**2 + columns**2)))[..., None]).astype(np.uint8)


def mean_subtracted(pixels):
    detail = cv2.addWeighted(pixels, 4, cv2.GaussianBlur(pixels, (0, 0), len(pixels) / 50), -4, 128)
    return np.where(cv2.erode(inside(pixels), np.ones((25, 25)))[..., None], detail, np.uint8(128))


def like_an_angiogram(pixels):
    return np.repeat(~cv2.createCLAHE(2).apply(pixels[..., 1].copy())[..., None] * inside(pixels), 3, axis=2)


def in_a_viewer(pixels):
    window = np.full((1080, 1920, 3), 90, np.uint8)
    window[:40], window[40:, :300] = 235, 200
    for row in range(12):
        cv2.putText(window, f"Visit {row}: color, 45", (10, 90 + 60 * row), 0, 0.8, (0, 0, 0), 2)
    shown = resized(pixels, min(pixels.shape[1], 900))
    window[100 : 100 + len(shown), 450 : 450 + shown.shape[1]] = shown
    window[100:260, 1600:1760] = cv2.resize(pixels, (160, 160))
    return window


def in_a_holder(pixels):
    margin = len(pixels) // 4
    framed = np.pad(pixels, ((margin, margin), (margin, margin), (0, 0)))
    holder, middle = np.zeros_like(framed), np.array(framed.shape[1::-1]) // 2
    cv2.circle(holder, middle.tolist(), int(0.72 * len(pixels)), (170, 170, 170), cv2.FILLED)
    for angle in np.arange(0, 2 * np.pi, 0.2):
        ends = middle + np.outer([0.55, 0.7], [np.cos(angle), np.sin(angle)]) * len(pixels)
        cv2.polylines(holder, [ends.astype(np.int32)], False, (40, 40, 40), 3)
    return np.where(inside(framed), framed, holder)


CHANGES = {
    **POSES,
    "squashed": lambda pixels: cv2.resize(pixels, None, fx=0.7, fy=1, interpolation=cv2.INTER_AREA),
    "cropped": cropped,
    "dim and cropped": dim_and_cropped,
    "stereo pair": lambda pixels: np.hstack([pixels, pixels]),
    "mean subtracted": mean_subtracted,
    "angiogram": like_an_angiogram,
    "in a viewer": in_a_viewer,
    "in a holder": in_a_holder,
}
