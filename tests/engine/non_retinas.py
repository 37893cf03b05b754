"""Pictures that are not retinas, plain and dressed up in a fundus camera's round orange field."""

from pathlib import Path

import cv2
import numpy as np
import skimage

SIDE = 600
SAMPLES = (
    *("astronaut.png", "brick.png", "camera.png", "chelsea.png", "coffee.png", "coins.png", "color.png"),
    *("grass.png", "gravel.png", "horse.png", "hubble_deep_field.jpg", "ihc.png", "moon.png", "page.png"),
    *("phantom.png", "rocket.jpg", "text.png"),
)


def sample(name):
    return cv2.imread(Path(skimage.__file__).parent / "data" / name)


def sheet(level=220):
    return np.full((SIDE, SIDE, 3), level, np.uint8)


def noise(cells):
    coarse = np.random.default_rng(cells).integers(0, 256, (cells, cells, 3), np.uint8)
    return cv2.resize(coarse, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)


def text():
    page = sheet()
    for row in range(40, SIDE, 45):
        cv2.putText(
            page, f"{row} The quick brown fox jumps over", (10, row), cv2.FONT_HERSHEY_SIMPLEX, 1, 0, 2
        )
    return page


def grid(spacing):
    page = sheet()
    for offset in range(3):
        page[offset::spacing] = page[:, offset::spacing] = 90
    return page


def rings():
    page = sheet()
    for radius in range(20, SIDE, 28):
        cv2.circle(page, (350, 280), radius, (90, 90, 90), 3)
    return page


def scratches():
    page = sheet()
    cv2.polylines(
        page, np.random.default_rng(0).integers(0, SIDE, (40, 2, 2), np.int32), False, (90, 90, 90), 3
    )
    return page


def in_a_field(pixels):
    gray = cv2.resize(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY), (SIDE, SIDE))
    field = cv2.circle(np.zeros((SIDE, SIDE)), (SIDE // 2, SIDE // 2), SIDE // 2 - 10, 1, cv2.FILLED)
    return ((field * (80 + 0.68 * gray))[..., None] * (0.2, 0.45, 0.9)).astype(np.uint8)


def non_retinas():
    plain = {
        **{f"blank {level}": sheet(level) for level in (0, 128, 255)},
        **{f"noise {cells}": noise(cells) for cells in (20, 80, SIDE)},
        **{f"grid {spacing}": grid(spacing) for spacing in (16, 50)},
        **{name: sample(name) for name in SAMPLES},
        "text": text(),
        "rings": rings(),
        "scratches": scratches(),
        "face": sample("astronaut.png")[20:220, 130:330],
    }
    return plain | {f"{name} in a field": in_a_field(pixels) for name, pixels in plain.items()}
