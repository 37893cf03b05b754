import pytest

from engine import DEFAULT_FMR, Cause, Quality, decide, describe_fmr, passing_score

GOOD, POOR, NO_RETINA = Quality(90, ()), Quality(10, (Cause.DARK,)), Quality(0, (Cause.NOT_A_RETINA,))


def test_the_default_threshold_is_one_in_a_million_for_the_whole_attempt():
    for chances in (1, 40):
        least = passing_score(chances=chances)
        assert decide(least, GOOD, chances=chances).fmr == pytest.approx(1e-6)
        assert decide(least, GOOD, chances=chances).outcome == "match"
        assert decide(least - 0.001, GOOD, chances=chances).outcome == "no_match"
    assert passing_score(chances=40) > passing_score()


@pytest.mark.parametrize("gallery", [1, 100, 10**4, 10**6])
def test_a_search_is_never_looser_and_names_a_wrong_person_once_in_ten_thousand_at_most(gallery):
    fmr = decide(passing_score(gallery=gallery), GOOD).fmr
    assert fmr == pytest.approx(min(DEFAULT_FMR, 1e-4 / gallery))


def test_a_poor_capture_matches_if_it_convinces_and_is_otherwise_a_retake():
    assert decide(20, POOR).outcome == "match"
    retake = decide(1, GOOD, POOR)
    assert (retake.outcome, retake.reason) == ("retake", "dark")
    assert Cause.DARK.advice in retake.message


def test_no_score_makes_a_match_of_what_is_not_a_retina():
    assert decide(99, POOR, NO_RETINA).reason == "not_a_retina"


def test_a_score_that_is_no_number_or_a_threshold_past_the_curve_never_matches():
    assert decide(float("nan"), GOOD).outcome == decide(99, GOOD, threshold=1e-40).outcome == "no_match"


@pytest.mark.parametrize(
    ("fmr", "words"),
    [(1e-6, "once in 1 million"), (3.4e-5, "once in 20,000"), (1e-20, "less than once in a billion")],
)
def test_odds_are_told_in_words_and_rounded_toward_doubt(fmr, words):
    assert words in describe_fmr(fmr)
