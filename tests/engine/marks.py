"""Marks that two pictures may share, drawn otherwise than those that the networks learn from."""

import functools

import cv2
import numpy as np

from tests.engine.views import resaved, resized

SIDE, WIDTH = 1400, 1024
LARGEST_OFFSET = 60


def grid(ink):
    for offset in range(3):
        ink[offset::80] = ink[:, offset::80] = 255


def macular_grid(ink):
    for radius in (45, 135, 270):
        cv2.circle(ink, (700, 700), radius, 255, 3, cv2.LINE_AA)
    for sign in (1, -1):
        cv2.line(ink, (510, 700 - 190 * sign), (890, 700 + 190 * sign), 255, 3, cv2.LINE_AA)


def rings(ink):
    for radius in range(80, 480, 80):
        cv2.circle(ink, (700, 700), radius, 255, 4, cv2.LINE_AA)


def watermark(ink):
    for row in range(250, 1200, 190):
        cv2.putText(ink, "Sample copy, not for diagnosis", (150, row), 0, 2.4, 255, 3, cv2.LINE_AA)
    ink[:] = cv2.warpAffine(ink, cv2.getRotationMatrix2D((700, 700), 25, 1), (SIDE, SIDE))


def honeycomb(ink):
    corners = 70 * np.exp(1j * np.pi / 3 * np.arange(4))
    for column, row in np.ndindex(15, 13):
        path = corners + complex(105 * column, 121.24 * (row + column % 2 / 2))
        cv2.polylines(
            ink, [np.rint(np.c_[path.real, path.imag]).astype(np.int32)], False, 255, 3, cv2.LINE_AA
        )


def hairs(ink):
    random = np.random.default_rng(1)
    for _ in range(14):
        turns = random.uniform(0, 7) + np.cumsum(random.normal(0, 0.12, 50))
        path = random.uniform(350, 1050, 2) + 8 * np.cumsum([np.cos(turns), np.sin(turns)], axis=1).T
        cv2.polylines(ink, [path.astype(np.int32)], False, 255, 4)
    ink[:] = cv2.GaussianBlur(ink, (0, 0), 1.3)


SHADE, BLOOD = np.ones(3), np.array([0.8, 1, 0.3])
MARKS = {
    "grid": (grid, 0.3 * SHADE),
    "macular grid": (macular_grid, np.array([0.0, 1, 1])),
    "rings": (rings, 0.3 * SHADE),
    "watermark": (watermark, 0.15 * SHADE),
    "honeycomb": (honeycomb, 0.2 * SHADE),
    "hairs": (hairs, 0.25 * SHADE),
    "hairs the color of blood": (hairs, 0.3 * BLOOD),
}
"""How each is drawn, and how much of blue, green and red it takes away."""


@functools.cache
def _cover(name):
    ink = np.zeros((SIDE, SIDE), np.uint8)
    MARKS[name][0](ink)
    return ink / np.float32(255)


def cover_of(name, shape, offset=(0, 0)):
    top, left = (SIDE - np.array(shape[:2])) // 2 + offset
    return _cover(name)[top : top + shape[0], left : left + shape[1]]


def marked(pixels, name, offset=(0, 0)):
    pixels = resized(pixels, WIDTH)
    taken = cover_of(name, pixels.shape, offset)[..., None] * MARKS[name][1].astype(np.float32)
    return resaved((pixels * (1 - taken)).astype(np.uint8), 92)


def spliced(first, second, pattern):
    """Two square pictures in one."""
    y, x = np.mgrid[-1 : 1 : len(first) * 1j, -1 : 1 : len(first) * 1j]
    taken = SPLICES[pattern](x, y).astype(np.float32)
    share = cv2.GaussianBlur(taken, (0, 0), 3)[..., None]
    return (first * share + second * (1 - share)).astype(np.uint8)


SPLICES = {
    "top and bottom": lambda x, y: y < 0,
    "left and right": lambda x, y: x < 0,
    "a third": lambda x, y: y < -0.25,
    "quarters": lambda x, y: x * y > 0,
    "middle and edge": lambda x, y: np.hypot(x, y) < 0.65,
    "checkered": lambda x, y: (x // 0.4 + y // 0.4) % 2,
}
