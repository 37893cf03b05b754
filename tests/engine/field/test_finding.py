import cv2
import numpy as np
import pytest

from engine import Photograph
from engine.field.finding import find_field
from engine.field.geometry import SIZE
from tests.engine.views import analyze, capture, eye, verdict

MIDDLE = [(SIZE - 1) / 2] * 2


def round_field(surround=0):
    fine = np.full((2400, 3200, 3), surround, np.uint8)
    cv2.circle(fine, (1701, 1101), 1000, (40, 90, 180), cv2.FILLED)
    return cv2.resize(fine, (800, 600), interpolation=cv2.INTER_AREA)


def with_text_and_notch(pixels):
    cv2.putText(pixels, "OD 45", (5, 30), cv2.FONT_HERSHEY_SIMPLEX, 1, (255, 255, 255), 2)
    return cv2.rectangle(pixels, (590, 80), (620, 110), (40, 90, 180), cv2.FILLED)


def with_glow(pixels):
    return np.maximum(pixels, cv2.GaussianBlur(np.roll(pixels, -12, axis=1), (0, 0), 15) // 4)


def cut_above_and_below(pixels):
    pixels[:80] = pixels[470:] = 0
    return pixels


@pytest.mark.parametrize("surround", [0, 20, 255])
def test_the_rim_is_found_to_half_a_pixel_on_any_surround(surround):
    field = find_field(Photograph.from_pixels(round_field(surround)))
    assert field.to_photograph(MIDDLE) == pytest.approx([425, 275], abs=0.5)
    assert field.scale * SIZE == pytest.approx(500, abs=1)


@pytest.mark.parametrize("change", [with_text_and_notch, with_glow, cut_above_and_below])
def test_what_lies_beside_the_rim_does_not_move_it(change):
    field = find_field(Photograph.from_pixels(change(round_field())))
    assert field.to_photograph(MIDDLE) == pytest.approx([425, 275], abs=1)
    assert field.image[field.mask > 0, 2].min() > 150


def test_places_refer_to_the_whole_photograph_when_it_was_decoded_smaller():
    field = find_field(Photograph(round_field(), (3200, 2400), reduction=4))
    assert field.to_photograph(MIDDLE) == pytest.approx([1701, 1101], abs=2)


def test_a_crop_with_no_rim_matches_the_whole_eye():
    crop = eye(1).photograph(1)[200:820, 190:830]
    assert verdict(analyze(crop), capture(1)).outcome == "match"
