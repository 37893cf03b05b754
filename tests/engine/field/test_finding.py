from dataclasses import replace

import cv2
import numpy as np
import pytest

from engine import Photograph, extract
from engine.field.finding import find_fields
from engine.field.geometry import SIZE
from tests.engine.changes import in_a_holder, in_a_viewer
from tests.engine.views import analyze, capture, eye, verdict

MIDDLE = [(SIZE - 1) / 2] * 2


def find_field(photograph):
    (field,) = find_fields(photograph)
    return field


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
    assert verdict(analyze(crop), capture(1)).decision == "match"


@pytest.mark.parametrize("stretch", [0.5, 0.95, 4 / 3])
def test_an_oval_rim_gives_the_pixels_shape_whatever_the_file_says(stretch):
    squashed = Photograph.from_pixels(cv2.resize(round_field(), None, fx=1, fy=stretch))
    field = find_field(replace(squashed, aspect=1.2))
    assert np.multiply(field.scales, SIZE) == pytest.approx([500, 500 * stretch], abs=2)
    assert field.to_photograph(MIDDLE) == pytest.approx([425, 275.5 * stretch - 0.5], abs=1)


def test_without_a_rim_the_files_pixel_shape_is_used():
    crop = cv2.resize(eye(1).photograph(1)[200:820, 190:830], None, fx=1, fy=0.6)
    probe = extract(replace(Photograph.from_pixels(crop), aspect=1 / 0.6))
    assert verdict(probe, capture(1)).decision == "match"


@pytest.mark.parametrize("gray", [False, True])
@pytest.mark.parametrize("frame", [in_a_viewer, in_a_holder])
def test_a_viewers_window_and_a_lens_holder_are_left_out(frame, gray):
    pixels = eye(1).photograph(0, 640)
    pixels = pixels[..., [1, 1, 1]] if gray else pixels
    bare, field = (find_field(Photograph.from_pixels(each)) for each in (pixels, frame(pixels)))
    assert field.scale == pytest.approx(bare.scale, rel=0.01)
    assert np.median(cv2.absdiff(field.image, bare.image)[bare.mask > 0]) <= 1


def test_black_lines_and_rings_on_the_retina_are_no_rim():
    pixels = round_field()
    cv2.circle(pixels, (425, 275), 210, (0, 0, 0), 7)
    pixels[::60] = pixels[:, ::60] = 0
    assert find_field(Photograph.from_pixels(pixels)).scale * SIZE == pytest.approx(500, abs=2)


@pytest.mark.parametrize("layout", [(1, 2), (2, 1), (2, 2)])
@pytest.mark.parametrize("gap", [0, 20])
def test_fields_side_by_side_are_found_each_for_itself(layout, gap):
    tile = round_field()[25 - gap : 526 + gap, 175 - gap : 676 + gap]
    fields = find_fields(Photograph.from_pixels(np.tile(tile, (*layout, 1))))
    assert [field.scale * SIZE for field in fields] == pytest.approx([500] * np.prod(layout), abs=2)


def test_a_dim_crop_keeps_its_dark_corners():
    rows, columns = np.ogrid[-1:1:620j, -1:1:620j]
    dim = eye(1).photograph(1)[200:820, 200:820] * (0.35 * np.exp(-0.8 * (rows**2 + columns**2)))[..., None]
    field = find_field(Photograph.from_pixels(dim.astype(np.uint8)))
    assert np.count_nonzero(field.mask) * field.scale**2 > 0.88 * 620**2
