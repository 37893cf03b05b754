import cv2
import numpy as np
import pytest

from engine import Cause
from tests.engine.views import analyze, capture, eye, resaved


def dark(pixels):
    noise = np.random.default_rng(0).normal(0, 1.5, pixels.shape) * (pixels > 10)
    return resaved((pixels * 0.06 + noise).clip(0, 255).astype(np.uint8), 75)


def overexposed(pixels):
    return np.repeat((pixels[..., 1:2] * 4.5).clip(0, 255), 3, axis=2).astype(np.uint8)


def blurred(pixels):
    return cv2.GaussianBlur(pixels, (0, 0), 14) * (pixels[..., 2:] > 10)


def glaring(pixels):
    veil = cv2.GaussianBlur(cv2.circle(np.zeros((768, 768)), (560, 384), 210, 1, cv2.FILLED), (0, 0), 30)
    hazy = cv2.GaussianBlur(pixels, (0, 0), 6) + 400 * veil[..., None]
    return (hazy.clip(0, 255) * (pixels[..., 2:] > 10)).astype(np.uint8)


def mostly_hidden(pixels):
    rows, columns = np.ogrid[:768, :768]
    return pixels * (np.hypot(rows - 384, (columns - 600) / 3) < 50)[..., None]


def test_a_clean_capture_is_fit_to_enroll_and_its_side_is_known():
    for seed in (1, 2):
        analysis = capture(seed)
        assert analysis.quality.score > 80
        assert analysis.quality.causes == ()
        assert analysis.side == eye(seed).side


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (dark, Cause.DARK),
        (overexposed, Cause.OVEREXPOSED),
        (blurred, Cause.BLURRED),
        (glaring, Cause.GLARE),
        (mostly_hidden, Cause.TOO_LITTLE_VISIBLE),
    ],
)
def test_a_spoiled_capture_is_unfit_and_says_why_and_what_to_do(spoil, cause):
    quality = analyze(spoil(eye(1).photograph(0, 768))).quality
    assert not quality.fit_to_enroll
    assert quality.causes[0] == cause
    assert cause.advice in quality.message


def test_a_blurred_retina_is_not_also_called_no_retina():
    pixels = eye(1).photograph(0, 768)
    for blur in (14, 30):
        hazy = cv2.GaussianBlur(pixels, (0, 0), blur) * (pixels[..., 2:] > 10)
        assert analyze(hazy).quality.causes == (Cause.BLURRED,)
