from dataclasses import replace
from itertools import combinations, permutations

import numpy as np
import pytest

from engine import Probe, Template, decide, passing_score
from tests.engine.views import POSES, analyze, capture, eye, narrowed, resized, verdict, with_disc

SEEDS = range(1, 6)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_fresh_capture_matches_with_room_to_spare(seed):
    assert verdict(capture(seed, 1), capture(seed)).score > 2 * passing_score()


def test_different_eyes_do_not_match():
    assert {verdict(capture(a, 1), capture(b)).decision for a, b in permutations(SEEDS, 2)} == {"no_match"}


@pytest.mark.parametrize("pose", POSES)
def test_a_turned_or_mirrored_picture_matches_and_the_verdict_says_how_it_lies(pose):
    turned = analyze(POSES[pose](eye(1).photograph(1, 768)))
    found = verdict(turned, capture(1))
    assert (found.decision, found.pose) == ("match", pose)
    assert pose.split("_")[-1] in found.message
    undone = {"turned_right": "turned_left", "turned_left": "turned_right"}
    assert verdict(capture(1), turned).pose == undone.get(pose, pose)
    assert verdict(turned, capture(2)).decision == "no_match"
    probe = Probe(turned.template)
    assert probe.agreeing(capture(1).template, probe.compare(capture(1).template)).mean() > 0.6


@pytest.mark.parametrize("degrees", [45, 130])
def test_a_picture_turned_by_any_angle_matches(degrees):
    assert (
        verdict(analyze(narrowed(eye(2).photograph(1), (512, 512), 990, degrees)), capture(2)).decision
        == "match"
    )


def test_the_order_of_two_pictures_changes_nothing():
    crops = [analyze(eye(seed).photograph(1)[250:800, 230:780]) for seed in (1, 2)]
    templates = [each.template for each in (*crops, capture(1), capture(2), capture(2, 1))]
    for a, b in combinations([*templates, with_disc(templates[2], None)], 2):
        one, other = Probe(a).compare(b), Probe(b).compare(a)
        assert (one.score, one.conclusive) == (other.score, other.conclusive)
        if one.score > passing_score():
            there = one.alignment.apply(b.points)
            assert np.median(np.abs(other.alignment.apply(there) - b.points)) < 0.05


def test_triangles_alone_align_a_capture_with_no_disc_or_a_misplaced_one():
    probe, reference = capture(2, 1).template, capture(2).template
    for disc in (None, replace(probe.disc, x=probe.disc.x + 40, y=probe.disc.y - 120)):
        assert Probe(with_disc(probe, disc)).compare(reference).score > passing_score()


def test_views_that_share_too_little_are_a_retake_that_says_where_to_look():
    def part(template, columns):
        visible = np.zeros_like(template.visible)
        visible[:, columns] = template.visible[:, columns]
        return replace(
            template,
            samples=template.samples[visible[*(template.points // 16).astype(int).T[::-1]]],
            visible=visible,
        )

    nasal, temporal = part(capture(1).template, np.s_[19:]), part(capture(1, 1).template, np.s_[:14])
    found = decide([Probe(with_disc(temporal, None)).compare(nasal)])
    assert (found.decision, found.reason) == ("retake", "little_shared")
    assert "optic disc" in found.message


def test_the_disc_alone_aligns_a_capture_with_no_branches():
    probe = replace(capture(2, 1).template, branches=np.empty((0, 2), np.float32))
    assert Probe(probe).compare(capture(2).template).score > passing_score()


@pytest.mark.parametrize(("zoom", "degrees", "width"), [(1, 20, 400), (1.3, -20, 768), (1.7, 10, 3000)])
def test_another_camera_matches_either_way(zoom, degrees, width):
    other = analyze(resized(narrowed(eye(3).photograph(1), (512, 512), 990 / zoom, degrees), width))
    assert verdict(other, capture(3)).decision == verdict(capture(3), other).decision == "match"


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
