import pytest

from engine import Cause, Comparison, Quality, decide, describe_fmr, passing_score, wrong_name_rate

GOOD, POOR, NO_RETINA = Quality(90, ()), Quality(10, (Cause.DARK,)), Quality(0, (Cause.NOT_A_RETINA,))


def judge(score, *qualities, **terms):
    return decide([Comparison(score)], *qualities, **terms)


def test_the_default_threshold_is_one_in_a_million_for_the_whole_attempt():
    for chances in (1, 40):
        least = passing_score(chances=chances)
        assert judge(least, GOOD, chances=chances).fmr == pytest.approx(1e-6)
        assert judge(least, GOOD, chances=chances).decision == "match"
        assert judge(least - 0.001, GOOD, chances=chances).decision == "no_match"
    assert passing_score(chances=40) > passing_score()


@pytest.mark.parametrize("gallery", [1, 100, 10**4, 10**6])
@pytest.mark.parametrize("level", [1e-4, 1e-6, 1e-8])
def test_a_search_is_never_looser_and_keeps_the_levels_rate_of_wrong_names(gallery, level):
    fmr = judge(passing_score(level, gallery=gallery), GOOD).fmr
    assert fmr == pytest.approx(min(level, wrong_name_rate(level) / gallery), rel=1e-6, abs=0)
    assert wrong_name_rate() == pytest.approx(1e-4)


def test_no_match_needs_every_comparison_to_be_conclusive():
    unknown = Comparison(0.2, conclusive=False)
    assert decide([Comparison(1), unknown], GOOD).reason == "little_shared"
    assert decide([Comparison(20), unknown], GOOD).decision == "match"


def test_a_poor_capture_matches_if_it_convinces_and_is_otherwise_a_retake():
    assert judge(20, POOR).decision == "match"
    retake = judge(1, GOOD, POOR)
    assert (retake.decision, retake.reason) == ("retake", "dark")
    assert Cause.DARK.advice in retake.message


def test_no_score_makes_a_match_of_what_is_not_a_retina():
    assert judge(99, POOR, NO_RETINA).reason == "not_a_retina"


def test_a_score_that_is_no_number_or_a_threshold_past_the_curve_never_matches():
    assert judge(float("nan"), GOOD).decision == judge(99, GOOD, threshold=1e-40).decision == "no_match"


@pytest.mark.parametrize(
    ("fmr", "words"),
    [(1e-6, "once in 1 million"), (3.4e-5, "once in 20,000"), (1e-20, "less than once in a billion")],
)
def test_odds_are_told_in_words_and_rounded_toward_doubt(fmr, words):
    assert words in describe_fmr(fmr)
