from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np
import pytest

from engine import Probe, image_placement, is_copy, move_aligned_hash, read_aligned_hash
from engine.lab.synthetic import Conditions
from engine.replay.aligned_hash import RECORD
from engine.replay.lighting import CELLS, USUAL_LEVEL
from tests.engine import copies
from tests.engine.views import analyze, capture, eye, resaved, verdict

ENROLLED, OTHER, USED = 0, 1, 2


def aligned(probe, reference):
    assert verdict(probe, reference).decision == "match"
    return Probe(probe.template).compare(reference.template).alignment


def aligned_hash(probe, reference, placement=b""):
    return read_aligned_hash(probe, aligned(probe, reference), placement)


def copy_of(number, *changes):
    pixels, random = eye(1).photograph(number, 768), np.random.default_rng(1)
    for change in changes:
        pixels = change(pixels, random)
    return analyze(pixels)


def used_imprint():
    return aligned_hash(capture(1, USED), capture(1, ENROLLED)).to_bytes()


def gray(pixels, random):
    return cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)


@pytest.mark.parametrize(
    "changes",
    [
        *((change,) for change in (*copies.CHANGES, copies.noisy, copies.shaded, gray)),
        (copies.sloped, copies.turned, copies.filmed),
        copies.CHANGES,
    ],
    ids=lambda changes: " ".join(change.__name__ for change in changes),
)
def test_a_disguised_copy_of_an_enrolled_or_a_used_photograph_is_caught(changes):
    copy = copy_of(USED, *changes)
    assert is_copy(copy, capture(1, USED), aligned(copy, capture(1, USED)))
    assert aligned_hash(copy, capture(1, ENROLLED)).is_among([used_imprint()])


def test_among_many_captures_only_a_copy_is_caught():
    enrolled = capture(1, ENROLLED)
    stored = [read_aligned_hash(enrolled).to_bytes()]
    for number in range(1, 13):
        new = aligned_hash(capture(1, number), enrolled)
        assert not new.is_among(stored)
        stored.append(new.to_bytes())
    for number in (0, 5, 12):
        copy = aligned_hash(
            copy_of(number, copies.relit, copies.turned, copies.cropped, copies.filmed), enrolled
        )
        assert copy.is_among(stored)
        assert not copy.is_among(stored[:number] + stored[number + 1 :])


@pytest.mark.parametrize("quality", [None, 80])
def test_the_frames_of_a_still_eye_are_no_copies(quality):
    frames = [eye(1).photograph(Conditions(gaze_x=gaze), 768) for gaze in (0, 1e-9, 0.002, 0.01, 0.07)]
    for first, second in pairwise(analyze(resaved(each, quality) if quality else each) for each in frames):
        assert not aligned_hash(second, first).is_among([read_aligned_hash(first).to_bytes()], frame=True)


def test_a_shot_that_looks_just_like_a_used_one_is_a_copy_whatever_its_grain():
    first, second = (analyze(eye(1).photograph(Conditions(gaze_x=gaze), 768)) for gaze in (0, 1e-9))
    assert is_copy(second, first, aligned(second, first))


def test_captures_that_compression_has_left_without_grain_are_no_copies():
    first, second = (analyze(resaved(eye(1).photograph(number, 512), 25)) for number in (OTHER, USED))
    assert not is_copy(second, first, aligned(second, first))


def test_imprints_outlast_a_rebuild_that_finds_the_field_elsewhere():
    image = capture(1, ENROLLED).field.image
    elsewhere = cv2.warpAffine(image, np.array([[1.25, 0, 30], [0, 1.25, 10]]), (700, 700))
    rebuilt = analyze(elsewhere)
    # As if the stored image were `elsewhere` all along, and an earlier engine had taken it as it was.
    earlier = image_placement(rebuilt)
    stored = aligned_hash(capture(1, USED), rebuilt, earlier).to_bytes()
    cut = analyze(elsewhere[200:520, 170:560])
    cut = replace(cut, field=replace(cut.field, origin=tuple(np.add(cut.field.origin, (170, 200)))))
    copy = copy_of(USED, copies.turned, copies.resaved)
    assert aligned_hash(copy, cut, image_placement(cut)).is_among([stored])
    assert not aligned_hash(copy, cut, earlier).is_among([stored])


def test_an_imprint_can_move_to_another_capture():
    other = capture(1, OTHER)
    moved = move_aligned_hash(used_imprint(), aligned(capture(1, ENROLLED), other))
    copy = aligned_hash(copy_of(USED, copies.turned, copies.resaved), other)
    assert copy.is_among([moved])
    assert not copy.is_among([used_imprint()])


def test_imprints_of_other_versions_are_passed_over():
    stored, same = used_imprint(), aligned_hash(capture(1, USED), capture(1, ENROLLED))
    others = [b"", stored[:-1], b"\2" + stored[1:], capture(1, USED).photo_hash]
    assert not same.is_among(others)
    assert same.is_among([*others, stored])
    assert move_aligned_hash(others[2], aligned(capture(1, ENROLLED), capture(1, OTHER))) == others[2]


def test_an_imprint_is_small_and_its_picture_matches_nothing():
    stored = read_aligned_hash(capture(1)).to_bytes()
    assert len(stored) < 2000
    cells = np.frombuffer(stored, RECORD)["lighting"][0, :, 1].astype(np.float32).reshape(CELLS, CELLS)
    picture = cv2.resize(
        np.nan_to_num(np.exp(cells) * USUAL_LEVEL), (512, 512), interpolation=cv2.INTER_CUBIC
    )
    assert verdict(analyze(cv2.merge([cv2.convertScaleAbs(picture)] * 3)), capture(1)).decision != "match"


@pytest.mark.filterwarnings("error")
def test_a_blank_picture_is_a_copy_of_nothing():
    blank = read_aligned_hash(analyze(np.zeros((300, 300, 3), np.uint8)))
    assert not blank.is_among([used_imprint(), blank.to_bytes(), blank.to_bytes()])
