import cv2
import numpy as np
import pytest

from engine.capture.photograph import Side
from engine.lab.synthetic import Conditions, SyntheticCamera, SyntheticEye


def test_a_seed_and_a_capture_number_fix_the_photograph():
    first = SyntheticEye(3).photograph(2, size=256)
    assert first.shape == (256, 256, 3)
    assert np.array_equal(first, SyntheticEye(3).photograph(2, size=256))
    assert not np.array_equal(first, SyntheticEye(3).photograph(1, size=256))


@pytest.mark.parametrize("side", [Side.LEFT, Side.RIGHT])
@pytest.mark.parametrize("capture", [0, 4])
def test_the_known_centerlines_and_disc_are_where_the_photograph_shows_them(side, capture):
    eye = SyntheticEye(5, side)
    green = eye.photograph(capture, size=700)[..., 1]
    darkness = cv2.medianBlur(green, 21).astype(float) - green
    x, y = np.concatenate(eye.centerlines(capture, size=700)).round().astype(int).T
    assert np.median(darkness[y, x]) > 4 + np.median(darkness[y - 8, x - 8])
    disc_x, disc_y, radius = eye.disc(capture, size=700)
    brightest = cv2.minMaxLoc(cv2.blur(green, (41, 41)))[3]
    assert np.hypot(brightest[0] - disc_x, brightest[1] - disc_y) < radius
    assert (disc_x > 350) == (side is Side.RIGHT)


def test_conditions_make_a_poor_capture_on_request():
    eye = SyntheticEye(1)
    assert eye.photograph(Conditions(exposure=0.1), 256).mean() < 0.2 * eye.photograph(0, 256).mean()


def test_the_camera_films_the_eye_that_is_presented_or_nobody():
    with SyntheticCamera({"synthetic-01": SyntheticEye(1)}) as camera:
        frames = camera.frames(10)
        first, second = (next(frames).photograph.pixels for _ in range(2))
        assert first.mean() > 40
        assert not np.array_equal(first, second)
        camera.present(None)
        assert next(camera.frames(10)).photograph.pixels.mean() < 10
