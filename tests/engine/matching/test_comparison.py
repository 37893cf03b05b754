from dataclasses import replace
from itertools import permutations

import cv2
import numpy as np
import pytest

from engine import Probe, Template, passing_score
from tests.engine.views import analyze, capture, eye, narrowed, resized, verdict

SEEDS = range(1, 6)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_fresh_capture_matches_with_room_to_spare(seed):
    assert verdict(capture(seed, 1), capture(seed)).score > 2 * passing_score()


def test_different_eyes_do_not_match():
    assert {verdict(capture(a, 1), capture(b)).outcome for a, b in permutations(SEEDS, 2)} == {"no_match"}


def test_a_mirror_image_is_another_eye():
    assert verdict(analyze(eye(1).photograph(0)[:, ::-1].copy()), capture(1)).outcome == "no_match"


def test_triangles_alone_align_a_capture_with_no_disc_or_a_misplaced_one():
    probe, reference = capture(2, 1).template, capture(2).template
    for disc in (None, replace(probe.disc, x=probe.disc.x + 40, y=probe.disc.y - 120)):
        assert Probe(replace(probe, disc=disc)).compare(reference).score > passing_score()


def test_the_disc_alone_aligns_a_capture_with_no_branches():
    probe = replace(capture(2, 1).template, branches=np.empty((0, 2), np.float32))
    assert Probe(probe).compare(capture(2).template).score > passing_score()


@pytest.mark.parametrize(("zoom", "degrees", "width"), [(1, 20, 400), (1.3, -20, 768), (1.7, 10, 3000)])
def test_another_camera_matches_either_way(zoom, degrees, width):
    other = analyze(resized(narrowed(eye(3).photograph(1), (512, 512), 990 / zoom, degrees), width))
    assert verdict(other, capture(3)).outcome == verdict(capture(3), other).outcome == "match"


def test_the_alignment_carries_the_disc_across_and_marks_the_vessels_that_agree():
    probe, reference = Probe(capture(4, 1).template), capture(4).template
    comparison = probe.compare(reference)
    ours, theirs = probe.template.disc, reference.disc
    assert comparison.alignment.apply([theirs.x, theirs.y]) == pytest.approx([ours.x, ours.y], abs=8)
    assert probe.agreeing(reference, comparison).mean() > 0.6
    stranger = capture(2).template
    assert probe.agreeing(stranger, probe.compare(stranger)).mean() < 0.3


def test_a_stored_template_is_small_and_scores_as_the_fresh_one():
    probe, reference = Probe(capture(1, 1).template), capture(1).template
    assert len(reference.to_bytes()) < 7500
    assert probe.compare(Template.from_bytes(reference.to_bytes())).score == probe.compare(reference).score


def test_hairs_on_the_lens_do_not_make_two_eyes_match():
    hairs, random = np.zeros((1024, 1024), np.float32), np.random.default_rng(0)
    for _ in range(12):
        turns = random.uniform(0, 7) + np.cumsum(random.normal(0, 0.12, 45))
        path = random.uniform(250, 770, 2) + 8 * np.cumsum([np.cos(turns), np.sin(turns)], axis=1).T
        cv2.polylines(hairs, [path.astype(np.int32)], False, 0.3, 5)
    lens = 1 - cv2.GaussianBlur(hairs, (0, 0), 1.5)[..., None]
    first, again, second = (
        analyze((eye(seed).photograph(number) * lens).astype(np.uint8))
        for seed, number in ((1, 0), (1, 1), (3, 0))
    )
    assert verdict(second, first).outcome == "no_match"
    assert verdict(again, first).outcome == "match"


def test_marks_that_two_templates_share_in_place_count_only_if_the_vessels_at_the_disc_agree_too():
    disc, marks = capture(1).template.disc, capture(2).template
    away = np.hypot(*(marks.points - (disc.x, disc.y)).T) > 2.5 * disc.radius

    def marked(seed):
        own = capture(seed).template
        samples = np.concatenate([marks.samples[away][:600], own.samples[:1000]])
        return replace(own, samples=samples, branches=marks.branches, disc=disc)

    strangers = Probe(marked(3)).compare(marked(1))
    assert strangers.alignment.apply([256, 256]) == pytest.approx([256, 256], abs=1)
    assert strangers.score < passing_score() < Probe(marked(1)).compare(marked(1)).score
