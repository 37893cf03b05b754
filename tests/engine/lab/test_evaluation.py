import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.lab.evaluation.intervals import SubjectBootstrap
from engine.lab.evaluation.rates import ErrorRates

SCORES = st.lists(st.integers(0, 12), min_size=1, max_size=30).map(
    lambda scores: np.array(scores, np.float32)
)
NO_PAIRS = np.zeros((0, 2), np.int32)


@given(SCORES, SCORES)
def test_rates_equal_those_from_trying_every_threshold(genuine, impostor):
    rates = ErrorRates(genuine, impostor)
    points = [((impostor >= t).mean(), (genuine < t).mean()) for t in np.unique([*genuine, *impostor])]
    least_gap = min(abs(fmr - fnmr) for fmr, fnmr in points)
    assert any(
        rates.eer() == pytest.approx((fmr + fnmr) / 2)
        for fmr, fnmr in points
        if abs(fmr - fnmr) < least_gap + 1e-9
    )
    for allowed in (0, 0.1):
        assert rates.fnmr_at(allowed) == min([1, *(fnmr for fmr, fnmr in points if fmr <= allowed)])


def test_separated_scores_have_no_errors():
    rates = ErrorRates([5.0, 9.0], [1.0, 2.0, 4.9])
    assert (rates.eer(), rates.fnmr_at(0)) == (0, 0)


def test_misses_of_one_subject_give_a_wider_interval_than_as_many_spread_out():
    eyes = np.repeat(np.arange(40), 5)
    bootstrap = SubjectBootstrap(eyes, eyes)
    spread = bootstrap.of_genuine(np.array([[5 * eye, 5 * eye + 1] for eye in range(10)]))
    clustered = bootstrap.of_genuine(np.column_stack(np.triu_indices(5, 1)))
    assert spread.rate == clustered.rate == 10 / 400
    assert clustered.low < spread.low < spread.rate < spread.high < clustered.high


def test_fellow_eyes_are_impostor_pairs_and_no_errors_still_leave_an_interval():
    eyes = np.repeat(np.arange(20), 2)
    bootstrap = SubjectBootstrap(eyes, eyes // 2)
    fmr, fnmr = bootstrap.of_impostors(NO_PAIRS), bootstrap.of_genuine(NO_PAIRS)
    assert (fnmr.pairs, fmr.pairs) == (20, 40 * 39 // 2 - 20)
    assert (fnmr.low, fnmr.high, fmr.high) == (0, 3 / 10, 3 / 45)
    one = bootstrap.of_impostors(np.array([[0, 2]]))
    assert one.low < one.rate < one.high


def test_leaving_out_half_of_the_subjects_pairs_doubles_the_rate_and_widens_its_interval():
    eyes = np.repeat(np.arange(40), 2)
    bootstrap, pairs = SubjectBootstrap(eyes, eyes), np.arange(80).reshape(40, 2)
    of_all, of_half = bootstrap.of_genuine(pairs[:4]), bootstrap.of_genuine(pairs[:4], left_out=pairs[20:])
    assert (of_all.rate, of_half.rate) == (4 / 40, 4 / 20)
    assert of_half.high > 1.7 * of_all.high
    assert bootstrap.of_genuine(NO_PAIRS, left_out=pairs[20:]).high == 3 / 20
    assert bootstrap.of_genuine(NO_PAIRS, left_out=pairs) is None
