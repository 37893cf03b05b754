import cv2
import pytest

from engine.lab.synthetic import Conditions, SyntheticEye
from tests.engine.capture.variants import COLOR, GRAY, PADDED

VARIANTS = COLOR | GRAY | PADDED


@pytest.fixture(scope="module")
def later_capture():
    return SyntheticEye(1).photograph(1, size=600)[30:570]


def test_two_captures_of_an_eye_match(retinaid, photograph):
    run = retinaid("compare", photograph(1, 1), photograph(1), "--json")
    (record,) = run.records
    assert (run.code, record["decision"], record["subject"], record["replay"]) == (0, "match", None, False)
    assert record["source"] == str(photograph(1, 1))
    assert record["fmr"] <= 1e-6


def test_different_eyes_do_not_match(retinaid, photograph):
    run = retinaid("compare", photograph(1), photograph(3), "--json")
    (record,) = run.records
    assert (run.code, record["decision"]) == (1, "no_match")
    assert record["reason"] and record["message"]


def test_a_photograph_too_poor_to_tell_is_a_retake_in_either_place(retinaid, photograph, tmp_path):
    cv2.imwrite(tmp_path / "dark.png", SyntheticEye(1).photograph(Conditions(exposure=0.02, noise=3), 512))
    assert retinaid("compare", tmp_path / "dark.png", photograph(3)).code == 3
    assert retinaid("compare", photograph(3), tmp_path / "dark.png").code == 3


def test_a_resized_copy_is_reported_as_a_replay_and_still_matches(retinaid, photograph, tmp_path):
    cv2.imwrite(tmp_path / "copy.jpg", cv2.resize(cv2.imread(photograph(1)), (700, 700)))
    (record,) = retinaid("compare", tmp_path / "copy.jpg", photograph(1), "--json").records
    assert (record["decision"], record["replay"]) == ("match", True)


def test_an_unreadable_file_is_named_in_one_line(retinaid, photograph, tmp_path):
    (tmp_path / "cut.jpg").write_bytes(photograph(1).read_bytes()[:20_000])
    run = retinaid("compare", photograph(1), tmp_path / "cut.jpg", "--json")
    assert (run.code, run.records[0]["decision"], run.records[0]["reason"]) == (2, "error", "unreadable")
    assert run.err.count("\n") == 1
    assert "cut.jpg" in run.err


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_form_of_a_file_gives_the_clean_files_decisions(
    retinaid, photograph, later_capture, tmp_path, variant
):
    path = tmp_path / "глаз 眼.jpg"
    path.write_bytes(VARIANTS[variant](later_capture))
    assert [retinaid("compare", path, photograph(seed)).code for seed in (1, 3)] == [0, 1]
