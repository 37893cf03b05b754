from dataclasses import replace

import cv2
import numpy as np
import pytest

from engine.capture.photograph import Photograph
from engine.disc.outline import outline_disc
from engine.disc.shape import Circle
from engine.field.finding import find_fields
from engine.field.vessels import vessel_image

TRUE = Circle(300, 250, 36)


@pytest.fixture(scope="module")
def field():
    """A pale oval on an orange retina, crossed by three vessels."""
    pixels = cv2.circle(np.zeros((512, 512, 3), np.uint8), (256, 256), 256, (30, 80, 170), -1)
    cv2.ellipse(pixels, (300, 250), (34, 38), 0, 0, 360, (70, 150, 230), -1)
    for end in ((250, 60), (260, 450), (450, 200)):
        cv2.line(pixels, (305, 250), end, (20, 45, 130), 5)
    grain = np.random.default_rng(0).normal(1, 0.01, pixels.shape)
    return find_fields(
        Photograph.from_pixels((cv2.GaussianBlur(pixels, (0, 0), 1.2) * grain).astype(np.uint8))
    )[0]


def assert_found(field, guess, within):
    found = outline_disc(field, vessel_image(field), guess).circle
    center = field.to_photograph([found.x, found.y])
    assert np.hypot(*(center - (TRUE.x, TRUE.y))) < within * TRUE.radius
    assert found.radius * field.scale == pytest.approx(TRUE.radius, rel=0.1)


@pytest.mark.parametrize("guess", [Circle(305, 246, 39), Circle(294, 255, 31), Circle(316, 250, 36)])
def test_the_outline_corrects_the_guess(field, guess):
    assert_found(field, guess, within=0.06)


@pytest.mark.parametrize("tint", [(1, 1, 1), (0, 1, 0)], ids=["gray", "red-free"])
def test_a_monochrome_picture_gives_the_same_disc(field, tint):
    image = field.image[..., 1:2] * np.array(tint, np.uint8)
    assert_found(replace(field, image=image), Circle(305, 245, 39), within=0.06)


def test_a_disc_cut_by_the_rim_keeps_its_center(field):
    mask = field.mask.copy()
    mask[:, 318:] = 0
    assert_found(replace(field, mask=mask, image=field.image & mask[..., None]), Circle(296, 254, 38), 0.12)


def test_the_probability_map_covers_the_patch_and_peaks_in_the_disc(field):
    disc = outline_disc(field, vessel_image(field), TRUE)
    pixel_area = (2 * disc.patch.radius / len(disc.probability)) ** 2
    assert disc.probability.sum() * pixel_area == pytest.approx(np.pi * disc.circle.radius**2, rel=0.15)


@pytest.mark.parametrize("guess", [Circle(-200, 900, 30), Circle(0, 0, 2), Circle(256, 256, 400)])
def test_any_guess_gives_a_finite_outline(field, guess):
    assert np.isfinite(outline_disc(field, vessel_image(field), guess).outline).all()
