from dataclasses import replace

import pytest

from engine import extract_file, passing_score
from engine.lab.crowd import Crowd
from engine.matching.template import BLANK
from engine.search import Index, search, search_entry
from engine.search.projection import project
from engine.search.searching import IN_FULL
from tests.engine.views import POSES, analyze, eye, with_disc

SIZE = 1500


@pytest.fixture(scope="module")
def eyes(photograph):
    """Three captures of each of three eyes."""
    return [[extract_file(photograph(seed, capture)).template for capture in range(3)] for seed in (1, 2, 3)]


@pytest.fixture(scope="module")
def gallery_of(photograph):
    crowd = Crowd([extract_file(photograph(seed)).template for seed in range(4, 10)])
    entries = [search_entry(crowd[row]) for row in range(SIZE)]
    return lambda rows, size=SIZE: Gallery(crowd, entries[:size], rows)


class Gallery:
    """The given rows among a crowd of strangers."""

    def __init__(self, crowd, entries, rows):
        own = {row: search_entry(template) for row, template in rows.items()}
        self.index = Index().extended([own.get(row, entry) for row, entry in enumerate(entries)])
        self.crowd, self.rows, self.asked = crowd, rows, []

    def search(self, probe, first=0, skipped=()):
        def load(rows):
            self.asked += rows
            return [(row, self.rows.get(row) or self.crowd[row]) for row in rows if row not in skipped]

        scores = search(probe, self.index, load, passing_score(), first)
        assert len(set(self.asked)) == len(self.asked)
        return {row for row, score in scores.items() if score >= passing_score()}


def without_disc(template):
    return with_disc(template, None)


def test_a_projection_is_zero_without_a_disc(eyes):
    assert project(eyes[0][0]).any()
    assert not project(without_disc(eyes[0][0])).any()


def test_an_empty_gallery_holds_nobody(eyes, gallery_of):
    assert gallery_of({}, 0).search(eyes[0][1]) == set()


def test_a_blank_probe_finds_nobody_not_even_a_blank_row(gallery_of):
    assert gallery_of({3: BLANK}).search(BLANK) == set()


@pytest.mark.parametrize("number", range(3))
def test_an_enrolled_eye_is_the_first_that_is_compared(eyes, gallery_of, number):
    gallery = gallery_of({500 * i + 7: captures[0] for i, captures in enumerate(eyes)})
    assert gallery.search(eyes[number][1]) == {500 * number + 7}
    assert gallery.asked[0] == 500 * number + 7
    assert len(gallery.asked) < 12


@pytest.mark.parametrize("pose", POSES)
@pytest.mark.parametrize("change", [lambda template: template, without_disc], ids=["disc", "no disc"])
def test_any_pose_is_found_whichever_of_the_two_is_enrolled(eyes, gallery_of, pose, change):
    turned = change(analyze(POSES[pose](eye(1).photograph(1))).template)
    for probe, enrolled in ((turned, eyes[0][0]), (eyes[0][0], turned)):
        assert gallery_of({77: enrolled}).search(probe) == {77}


def test_a_misplaced_disc_does_not_hide_an_eye(eyes, gallery_of):
    disc = eyes[0][1].disc
    probe = with_disc(eyes[0][1], replace(disc, y=disc.y + 2 * disc.radius, radius=1.15 * disc.radius))
    assert gallery_of({77: eyes[0][0]}).search(probe) == {77}


def test_a_view_of_half_the_field_is_found(eyes, gallery_of):
    picture = eye(1).photograph(1).copy()
    picture[: len(picture) // 2] = 0
    assert gallery_of({77: eyes[0][0]}).search(without_disc(analyze(picture).template)) == {77}


@pytest.mark.parametrize("change", [lambda template: template, without_disc], ids=["disc", "no disc"])
def test_a_second_row_that_passes_is_noticed_behind_many_captures_of_the_first(eyes, gallery_of, change):
    rows = dict.fromkeys(range(100, 160), eyes[0][0]) | {900: change(eyes[0][2])}
    assert gallery_of(rows).search(eyes[0][0]) == set(rows)


def test_rows_that_are_skipped_hide_no_other(eyes, gallery_of):
    rows = dict.fromkeys(range(100, 160), eyes[0][0]) | {900: eyes[0][2]}
    assert gallery_of(rows).search(eyes[0][0], skipped=range(100, 160)) == {900}


@pytest.mark.parametrize("first", [500, SIZE - 3])
def test_rows_before_the_first_are_left_alone(eyes, gallery_of, first):
    gallery = gallery_of({5: eyes[0][0], SIZE - 1: eyes[0][2]})
    assert gallery.search(eyes[0][1], first) == {SIZE - 1}
    assert min(gallery.asked) >= first


def test_a_few_rows_are_all_compared_and_a_large_gallery_takes_no_more(eyes, gallery_of):
    small, large = gallery_of({}, IN_FULL), gallery_of({})
    assert small.search(eyes[0][1]) == large.search(eyes[0][1]) == set()
    assert small.asked == list(range(IN_FULL))
    assert len(large.asked) <= IN_FULL
