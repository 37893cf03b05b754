import pickle

import cv2
import numpy as np
import pytest

from engine import library


@pytest.fixture(scope="module")
def analysis(photograph):
    return library.extract(photograph(1))


def test_only_a_match_is_true(photograph, analysis):
    results = [
        library.compare(other, analysis)
        for other in (str(photograph(1, 1)), photograph(2), np.zeros((300, 300), np.uint8))
    ]

    assert [result.decision for result in results] == ["match", "no_match", "retake"]
    assert [bool(result) for result in results] == [True, False, False]
    assert results[0].fmr < 1e-6 < results[1].fmr


def test_a_copy_is_a_replay_and_a_second_capture_is_not(photograph, analysis):
    smaller = cv2.resize(cv2.imread(photograph(1)), None, fx=0.7, fy=0.7, interpolation=cv2.INTER_AREA)

    assert library.compare(smaller, analysis).replay
    assert not library.compare(photograph(1, 1), analysis).replay


@pytest.mark.parametrize(
    "convert",
    [
        lambda bgr: bgr,
        lambda bgr: bgr[..., ::-1],
        lambda bgr: bgr[..., ::-1] / 255,
        lambda bgr: bgr.astype(np.uint16) * 257,
        lambda bgr: bgr.astype(np.int64),
        lambda bgr: cv2.cvtColor(bgr, cv2.COLOR_BGR2RGBA),
        lambda bgr: np.moveaxis(bgr[..., ::-1], -1, 0),
    ],
    ids=["BGR", "RGB", "floats", "16 bits", "integers", "RGBA", "channels first"],
)
def test_arrays_from_any_library_give_one_analysis_and_stay_unchanged(photograph, convert):
    bgr = cv2.imread(photograph(1))
    given = convert(bgr)
    before = given.copy()

    assert np.array_equal(library.extract(given).branches, library.extract(bgr).branches)
    assert np.array_equal(given, before)


def test_lengths_are_in_the_photographs_own_pixels(photograph, analysis):
    doubled = library.extract(cv2.resize(cv2.imread(photograph(1)), None, fx=2, fy=2))

    def lengths(each):
        widths = np.concatenate([vessel.widths for vessel in each.vessels])
        return np.array([*each.disc.center, each.disc.diameter, np.median(widths)])

    assert lengths(doubled) == pytest.approx(2 * lengths(analysis), rel=0.06)
    area = cv2.contourArea(analysis.disc.outline.astype(np.float32))
    assert area == pytest.approx(np.pi * analysis.disc.diameter**2 / 4, rel=0.02)


def test_an_analysis_can_pass_between_processes(photograph, analysis):
    assert library.compare(photograph(1, 1), pickle.loads(pickle.dumps(analysis)))


@pytest.mark.parametrize(
    ("given", "error", "words"),
    [
        ("absent.jpg", library.ImageError, "absent.jpg"),
        (np.zeros(9), library.ImageError, "not a picture"),
        (np.zeros((0, 0, 3)), library.ImageError, "not a picture"),
        (np.array([["a"]]), library.ImageError, "not a picture"),
        (None, TypeError, "NoneType"),
    ],
)
def test_what_is_no_picture_is_refused(given, error, words):
    with pytest.raises(error, match=words):
        library.extract(given)


@pytest.mark.parametrize("threshold", [0, 0.5, 6, float("nan")])
def test_a_score_is_not_taken_for_a_threshold(analysis, threshold):
    with pytest.raises(ValueError, match="false match rate"):
        library.compare(analysis, analysis, threshold=threshold)


def test_a_squashed_photographs_vessels_cover_that_much_less_area(photograph, analysis):
    squashed = library.extract(
        cv2.resize(cv2.imread(photograph(1)), None, fx=1, fy=0.7, interpolation=cv2.INTER_AREA)
    )

    def area(each):
        return sum(vessel.length * vessel.widths.mean() for vessel in each.vessels)

    assert area(squashed) == pytest.approx(0.7 * area(analysis), rel=0.08)
