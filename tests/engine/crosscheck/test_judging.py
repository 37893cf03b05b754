import cv2
import numpy as np
import pytest

from tests.engine.crosscheck.archives import Archive
from tests.engine.views import POSES

SOUND = "3R0 3R1 3L0"


@pytest.fixture
def archive(tmp_path, photograph):
    return Archive(tmp_path, photograph)


@pytest.mark.parametrize(("x", "y"), ["az", "za"], ids=["owner first", "owner last"])
@pytest.mark.parametrize(
    ("in_x", "in_y", "expected"),
    [
        ("1R0 1R1 1L0", "2R0 2L0", []),
        ("1R0 1R1", "2R0 1R2", ["misfiled {y}/OD_1R2 {x}"]),
        ("1R0", "2R0 1R1", ["misfiled {y}/OD_1R1 {x}"]),
        ("1R0", "2R0 2R1 2R2 1R1 1R2", ["misfiled {y}/OD_1R1 {x}", "misfiled {y}/OD_1R2 {x}"]),
        ("1R0 1R1 1L0", "2L0 1R2", ["misfiled {y}/OD_1R2 {x}"]),
        ("1R0 1R1", "2L0 1R2", ["misfiled? {y}/OD_1R2 {x}"]),
        ("1R0 1L0", "2R0 2L0 1R1 1L1", ["misfiled {y}/OD_1R1 {x}", "misfiled {y}/OS_1L1 {x}"]),
        ("1R0 1R1 1L0", "1R2", ["two_ids {y}/OD_1R2 {x}"]),
        ("1R0 1R1=OS_1 1L0", "2R0", ["wrong_side {x}/OS_1 {x}"]),
        ("1R0=OS 1L0=OD", "2R0", ["wrong_side {x}/OD", "wrong_side {x}/OS"]),
        ("1R0", "2R0 1R0", ["copy {y}/OD_1R0 {x}"]),
        ("1R0 1R0=OS_1", "2R0", ["copy {x}/OS_1 {x}"]),
        ("1R0 1R1 2R0", "2L0", ["stray {x}/OD_2R0 {x}"]),
        ("1R0=a 1R1=b 1L0=c 2L0=d 1L1=e", "2R0", ["stray {x}/d {x}"]),
    ],
)
def test_the_odd_file_is_blamed_whatever_the_order(archive, x, y, in_x, in_y, expected):
    archive.file(**{x: in_x, y: in_y, "m": SOUND})

    assert archive.verdicts() == [each.format(x=x, y=y) for each in expected]


def test_files_swapped_between_two_subjects_are_both_blamed(archive):
    archive.file(a="1R0 1R1 2R2", b="2R0 2R1 1R2")

    assert archive.verdicts() == ["misfiled a/OD_2R2 b", "misfiled b/OD_1R2 a"]


def test_one_person_under_two_ids_is_one_finding(archive):
    (finding,) = archive.file(a="1R0 1L0", b="1R1 1L1", c=SOUND).check()

    assert (finding.kind, finding.certain) == ("two_ids", True)
    assert {finding.photo.subject, finding.other.subject} == {"a", "b"}


@pytest.mark.parametrize(
    ("in_a", "in_b", "kinds"),
    [
        ("1R0 2R1", "2R0 1R1", ["misfiled"] * 2),
        ("1R0 1L0", "1R1 2L0", ["misfiled"]),
        ("1R0 1L0", "1R0 2L0", ["copy"]),
        ("1R0 2R0", SOUND, ["stray"]),
    ],
)
def test_a_tie_is_undecided_and_says_so(archive, in_a, in_b, kinds):
    findings = archive.file(a=in_a, b=in_b).check()

    assert [each.kind for each in findings] == kinds
    assert all(not each.certain and "cannot say" in each.message and each.other for each in findings)


def test_copies_do_not_outvote_a_real_photograph(archive):
    archive.file(a="1R0 1R1 2R0 2R0=OD_2R0a 2R0=OD_2R0b")

    assert archive.verdicts() == ["copy a/OD_2R0a a", "copy a/OD_2R0b a", "stray a/OD_2R0 a"]


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_reduced_copy_is_blamed_and_not_its_original(archive, mirrored):
    pixels = cv2.resize(cv2.imread(archive.shot("1R0")), None, fx=0.7, fy=0.7, interpolation=cv2.INTER_AREA)
    cv2.imwrite(archive.path("a/0.jpg"), pixels[:, ::-1] if mirrored else pixels)

    assert archive.file(a="1R0 1R1").verdicts() == ["copy a/0 a"]


def test_an_upside_down_photograph_is_its_eyes_wherever_it_is_filed(archive):
    for name, code in ("a/OD_2.jpg", "1R1"), ("b/OD_3.jpg", "1R2"):
        cv2.imwrite(archive.path(name), cv2.imread(archive.shot(code))[::-1, ::-1])

    assert archive.file(a="1R0", b="2R0 2R1").verdicts() == ["misfiled b/OD_3 a"]


def test_views_that_share_too_little_are_no_finding(archive):
    for capture, half in enumerate([np.s_[60:510], np.s_[520:970]]):
        cv2.imwrite(
            archive.path(f"a/OD_{capture}.jpg"), cv2.imread(archive.shot(f"1R{capture}"))[half, 400:850]
        )

    assert archive.verdicts() == []


def test_what_cannot_be_judged_is_unfit_and_blames_nothing_else(archive):
    archive.path("a/OD_cut.jpg").write_bytes(archive.shot("1R1").read_bytes()[:3000])
    cv2.imwrite(archive.path("a/OD_black.jpg"), cv2.imread(archive.shot("2R0")) // 100)
    for subject in "ab":
        cv2.imwrite(archive.path(f"{subject}/blank.png"), np.zeros((600, 600), np.uint8))

    assert archive.file(a="1R0").verdicts() == [
        f"unfit {name}" for name in ("a/OD_black", "a/OD_cut", "a/blank", "b/blank")
    ]


def test_a_loose_photograph_is_given_to_its_subject(archive):
    archive.file(**{".": "1R1 1R2 2R0", "a": "1R0"})

    assert archive.verdicts() == ["misfiled /OD_1R1 a", "misfiled /OD_1R2 a", "stray /OD_2R0"]


def test_an_archive_of_which_nothing_can_be_read_says_so(archive):
    archive.path("a/empty.jpg").touch()

    assert archive.verdicts() == ["unfit a/empty"]


def test_a_subject_too_large_to_compare_in_full_is_still_grouped(archive, monkeypatch):
    monkeypatch.setattr("engine.crosscheck.linking.OWN", 2)
    archive.file(a="1R0 1R1 1R2 1L0 1L1 2R2 3L0", b="2R0 2R1")

    assert archive.verdicts() == ["misfiled a/OD_2R2 b", "stray a/OS_3L0 a"]


@pytest.mark.parametrize("pose", POSES)
def test_the_shortlist_finds_a_second_id_in_any_pose(archive, monkeypatch, pose):
    monkeypatch.setattr("engine.crosscheck.linking.DEEPEST", 1)
    cv2.imwrite(archive.path("d/x.jpg"), np.ascontiguousarray(POSES[pose](cv2.imread(archive.shot("1R1")))))

    assert archive.file(a="2R0 2L0", b=SOUND, c="1R0 1L0").verdicts() == ["two_ids? d/x c"]


@pytest.mark.parametrize(("x", "y"), ["az", "za"])
def test_in_a_tie_the_subject_with_another_picture_of_that_side_is_the_likelier(archive, x, y):
    cv2.imwrite(archive.path(f"{y}/OD_black.jpg"), cv2.imread(archive.shot("2R0")) // 100)
    archive.file(**{x: "1R0 1L0", y: "1R1 2L0"})

    assert archive.verdicts() == [f"misfiled? {y}/OD_1R1 {x}", f"unfit {y}/OD_black"]
