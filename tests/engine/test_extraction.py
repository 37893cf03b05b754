"""Pictures as people bring them."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from engine import Photograph, Probe, extract
from tests.engine.changes import CHANGES, cropped
from tests.engine.views import POSES, analyze, capture, eye, verdict


@pytest.mark.parametrize("change", [name for name in CHANGES if name not in POSES])
def test_a_changed_picture_is_fit_to_enroll_and_matches_its_own_eye_alone(change):
    changed = analyze(CHANGES[change](eye(1).photograph(1, 768)))
    assert changed.quality.fit_to_enroll
    assert [verdict(changed, capture(seed)).decision for seed in (1, 2)] == ["match", "no_match"]


def close_up(seed, number):
    pixels, analysis = eye(seed).photograph(number, 768), capture(seed, number)
    circle = analysis.disc.circle
    center, side = (
        analysis.field.to_photograph([circle.x, circle.y]),
        round(4.4 * circle.radius * analysis.field.scale),
    )
    return analyze(cv2.resize(cv2.getRectSubPix(pixels, (side, side), center.tolist()), (512, 512)))


def test_the_disc_alone_is_outlined_and_matches_another_close_up_and_the_whole_eye():
    first = close_up(1, 0)
    circle = first.disc.circle
    assert first.field.to_photograph([circle.x, circle.y]) == pytest.approx([256, 256], abs=15)
    assert circle.radius * first.field.scale == pytest.approx(512 / 4.4, rel=0.15)
    assert first.quality.fit_to_enroll
    assert [verdict(close_up(seed, 1), first).decision for seed in (1, 2)] == ["match", "no_match"]
    assert [verdict(first, capture(seed, 1)).decision for seed in (1, 2)] == ["match", "no_match"]
    whole = capture(1, 1)
    for probe, reference in ((first, whole), (whole, first)):
        alignment = Probe(probe.template).compare(reference.template).alignment
        ours, theirs = probe.disc.circle, reference.disc.circle
        assert alignment.apply([theirs.x, theirs.y]) == pytest.approx([ours.x, ours.y], abs=ours.radius / 4)


@pytest.mark.parametrize("join", [np.hstack, np.vstack, lambda pair: np.hstack([*map(cropped, pair)])])
def test_two_eyes_in_one_picture_are_a_retake_that_says_so(join):
    both = analyze(join([eye(seed).photograph(1, 768) for seed in (1, 2)]))
    assert not both.quality.fit_to_enroll
    for seed in (1, 2):
        found = verdict(both, capture(seed))
        assert (found.decision, found.reason) == ("retake", "several_eyes")


def frames(*pixels):
    first, *more = map(Photograph.from_pixels, pixels)
    return extract(replace(first, more=tuple(more)))


def test_of_several_frames_of_one_eye_the_clearest_is_used_and_the_verdict_says_so():
    sharp = eye(1).photograph(1, 768)
    analysis = frames(np.zeros_like(sharp), cv2.GaussianBlur(sharp, (0, 0), 7), sharp)
    found = verdict(analysis, capture(1))
    assert (analysis.frame, found.decision) == (2, "match")
    assert "3 views" in found.message


def test_frames_of_two_eyes_are_a_retake():
    analysis = frames(*(eye(seed).photograph(1, 768) for seed in (1, 1, 2)))
    assert verdict(analysis, capture(1)).reason == "several_eyes"
