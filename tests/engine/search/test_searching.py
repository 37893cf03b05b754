from dataclasses import replace

import numpy as np
import pytest

from engine import extract_file, passing_score
from engine.search import PROJECTION_SIZE, project, search
from engine.search.projection import as_projections
from engine.search.searching import IN_FULL
from tests.engine.views import POSES, analyze, eye, with_disc

LARGE = 20_000


@pytest.fixture(scope="module")
def eyes(photograph):
    """Three captures of each of three eyes."""
    return [[extract_file(photograph(seed, capture)).template for capture in range(3)] for seed in (1, 2, 3)]


class Gallery:
    """The given rows among random projections. The others load as `filler`, or not at all."""

    def __init__(self, size, rows, filler=None):
        self.projections = as_projections(np.random.default_rng(0).normal(size=(size, PROJECTION_SIZE)))
        for row, template in rows.items():
            self.projections[row] = project(template)
        self.rows, self.filler, self.asked = rows, filler, []

    def load(self, rows):
        self.asked += rows
        return [(row, self.rows.get(row, self.filler)) for row in rows if self.filler or row in self.rows]

    def search(self, probe):
        self.result = search(probe, self.projections, self.load, passing_score())
        assert len(set(self.asked)) == len(self.asked)
        return {row for row, score in self.result.scores.items() if score >= passing_score()}


def without_disc(template):
    return with_disc(template, None)


def test_a_projection_is_bytes_and_is_zero_without_a_disc(eyes):
    projection = project(eyes[0][0])
    assert (projection.dtype, projection.shape) == (np.int8, (PROJECTION_SIZE,))
    assert projection.any()
    assert not project(without_disc(eyes[0][0])).any()


def test_an_empty_gallery_holds_nobody(eyes):
    gallery = Gallery(0, {})
    assert gallery.search(eyes[0][1]) == set()
    assert gallery.result.conclusive


@pytest.mark.parametrize("number", range(3))
def test_an_enrolled_eye_is_found_after_few_comparisons(eyes, number):
    gallery = Gallery(LARGE, {1000 * i + 7: captures[0] for i, captures in enumerate(eyes)})
    assert gallery.search(eyes[number][1]) == {1000 * number + 7}
    assert len(gallery.asked) < 100


@pytest.mark.parametrize("pose", POSES)
def test_a_turned_or_mirrored_picture_is_found_soon_whichever_of_the_two_is_enrolled(eyes, pose):
    turned = analyze(POSES[pose](eye(1).photograph(1))).template
    for probe, enrolled in ((turned, eyes[0][0]), (eyes[0][0], turned)):
        gallery = Gallery(LARGE, {77: enrolled})
        assert gallery.search(probe) == {77}
        assert len(gallery.asked) < 150


def test_a_misplaced_disc_is_made_up_for_by_other_anchors(eyes):
    disc = eyes[0][1].disc
    probe = with_disc(eyes[0][1], replace(disc, y=disc.y + 0.3 * disc.radius, radius=1.15 * disc.radius))
    assert Gallery(LARGE, {77: eyes[0][0]}).search(probe) == {77}


def test_a_second_row_that_passes_is_noticed_behind_many_captures_of_the_first(eyes):
    rows = dict.fromkeys(range(100, 160), eyes[0][0]) | {9000: eyes[0][2]}
    assert Gallery(LARGE, rows).search(eyes[0][0]) == set(rows)


def test_a_row_without_a_disc_is_found(eyes):
    assert Gallery(LARGE, {5: without_disc(eyes[0][0])}).search(eyes[0][1]) == {5}


def test_a_small_gallery_is_compared_in_full_before_the_answer_is_nobody(eyes):
    gallery = Gallery(300, {}, filler=eyes[1][0])
    assert gallery.search(eyes[0][1]) == set()
    assert set(gallery.result.scores) == set(range(300))


def test_the_work_for_nobody_does_not_grow_with_a_large_gallery(eyes):
    gallery = Gallery(LARGE, {3: eyes[1][0]})
    assert gallery.search(eyes[0][1]) == set()
    assert gallery.result.conclusive
    assert len(gallery.asked) < IN_FULL


def test_a_probe_without_a_disc_is_searched_in_full_where_the_gallery_allows(eyes):
    gallery = Gallery(IN_FULL, {IN_FULL - 1: eyes[0][0]})
    assert gallery.search(without_disc(eyes[0][1])) == {IN_FULL - 1}
    assert gallery.result.conclusive


def test_a_probe_without_a_disc_is_never_nobody_in_a_large_gallery(eyes):
    gallery = Gallery(LARGE, {9: eyes[1][0]})
    gallery.search(without_disc(eyes[0][1]))
    assert not gallery.result.conclusive
