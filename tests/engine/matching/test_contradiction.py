"""Nothing that two pictures share, but the eye, makes them match."""

import functools
from dataclasses import replace

import numpy as np
import pytest

from engine import Probe, decide, passing_score
from engine.disc.shape import Circle, Landmarks
from engine.matching.samples import pack
from engine.matching.template import BLANK, Template
from tests.engine.marks import MARKS, SPLICES, cover_of, marked, spliced
from tests.engine.views import analyze, capture, eye, verdict, with_disc


@functools.cache
def right_eye(seed, number):
    return eye(seed, "right").photograph(number)


@pytest.mark.parametrize("offset", [(0, 0), (35, -50)])
@pytest.mark.parametrize("mark", MARKS)
def test_under_a_shared_mark_an_eye_matches_itself_and_no_stranger(mark, offset):
    enrolled = analyze(marked(right_eye(1, 0), mark))
    same, stranger = (analyze(marked(right_eye(seed, 1), mark, offset)) for seed in (1, 2))
    assert verdict(same, enrolled).decision == "match"
    assert verdict(stranger, enrolled).decision == "no_match"


@pytest.mark.parametrize("mark", ["grid", "macular grid", "rings", "watermark"])
def test_drawn_lines_and_text_leave_no_clear_trace_and_earn_no_quality(mark):
    def on_the_mark(analysis):
        trace = analysis.trace
        x, y = np.rint(analysis.field.to_photograph(trace.points[trace.strengths > 0.6])).astype(int).T
        return np.count_nonzero(cover_of(mark, (1024, 1024))[y, x] > 0.5)

    plain, drawn_on = analyze(right_eye(1, 0)), analyze(marked(right_eye(1, 0), mark))
    assert on_the_mark(drawn_on) < on_the_mark(plain) + 0.04 * len(plain.trace.points)
    assert drawn_on.quality.score <= plain.quality.score


@pytest.mark.parametrize("pattern", SPLICES)
def test_a_spliced_picture_never_lets_both_people_pass(pattern):
    both = analyze(spliced(right_eye(1, 0), right_eye(2, 0), pattern))
    assert [verdict(analyze(right_eye(seed, 1)), both).decision for seed in (1, 2)] != ["match", "match"]


@pytest.mark.parametrize("has_disc", [True, False])
def test_marks_that_are_traced_as_vessels_still_let_no_stranger_pass(has_disc):
    """Here the marks are a third eye's vessels, which no network could tell from the real ones."""
    disc, marks = capture(1).template.disc, capture(2).template

    def with_marks(seed):
        own = capture(seed).template
        samples = np.column_stack([marks.samples[:800], own.samples[:800]]).ravel()
        return with_disc(replace(own, samples=samples, branches=marks.branches), disc if has_disc else None)

    strangers = Probe(with_marks(3)).compare(with_marks(1))
    assert strangers.alignment.apply([256, 256]) == pytest.approx([256, 256], abs=8)
    assert decide([strangers]).decision != "match"
    assert Probe(with_marks(1)).compare(with_marks(1)).score > passing_score()


def arcs_from_the_disc(*headings, start=0):
    """A picture so poor that it shows only these smooth vessels, with 240 pixels of them in all."""
    along = np.arange(start, start + 240 / len(headings), 4)
    ways = np.concatenate([heading + along / 900 for heading in headings])
    places = (
        256 + 256j + np.concatenate([(20 + along) * np.exp(1j * (each + along / 1800)) for each in headings])
    )
    samples = pack(np.column_stack([places.real, places.imag]), ways % np.pi, np.ones_like(ways))
    return Template(samples, BLANK.branches, Landmarks(Circle(256, 256, 36), True, 9 + 0j), ~BLANK.visible)


def test_one_smooth_vessel_is_no_match_where_as_much_of_several_is():
    one, several = arcs_from_the_disc(2.2), arcs_from_the_disc(0.3, 1.5, 2.5)
    assert Probe(one).compare(one).score < passing_score() < Probe(several).compare(several).score


def test_discs_that_coincide_vouch_for_vessels_that_begin_far_from_them():
    far, tilted = arcs_from_the_disc(0.3, 1.5, 2.5, start=80), arcs_from_the_disc(0.35, 1.55, 2.55, start=80)
    more = arcs_from_the_disc(4.5, 5.4, start=80).samples[:28]
    richer = replace(tilted, samples=np.concatenate([tilted.samples, more]))
    apart = with_disc(richer, Circle(256, 286, 36))
    assert Probe(far).compare(apart).score < passing_score() < Probe(far).compare(richer).score
