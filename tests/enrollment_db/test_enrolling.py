import threading
from dataclasses import replace
from datetime import date

import numpy as np
import pytest

import engine
from engine.capture.photograph import Photograph, Side
from enrollment_db import ImportRow, InvalidInput, UnknownSubject, read_import_csv, read_import_folders
from enrollment_db.enrolling.enroller import Enroller
from tests.engine.changes import CHANGES
from tests.engine.views import POSES
from tests.enrollment_db.conftest import enroll, on
from tests.enrollment_db.eyes import (
    CONSENT,
    ONE,
    ONE_LEFT,
    ONE_RIGHT,
    STRANGER_LEFT,
    STRANGER_RIGHT,
    TWO,
    TWO_LEFT,
    blank,
    pixels,
    resaved,
    saved,
    seen,
)


def reasons(results):
    return [result.reason for result in results]


def test_enrollment_records_consent_with_its_time_and_operator(empty, wait):
    empty.settings.update(operator="operator-1")
    [result] = enroll(empty, " 007 ", seen(ONE_LEFT), name="First")
    subject = empty.subjects.get("007")
    assert (result.enrolled, result.subject, result.side) == (True, "007", Side.LEFT)
    assert (subject.name, subject.captures, subject.sides) == ("First", 1, (Side.LEFT,))
    assert (subject.consent.text, subject.consent.operator) == (CONSENT, "operator-1")
    assert subject.consent.time == subject.enrolled_at


@pytest.mark.parametrize(
    ("subject", "consent"),
    [
        (ONE, " "),
        ("", CONSENT),
        ("a\nb", CONSENT),
        ("\x1b[2J", CONSENT),
        ("\u200b", CONSENT),
        ("x" * 201, CONSENT),
    ],
)
def test_nothing_is_stored_without_consent_and_a_plain_id(empty, subject, consent):
    with pytest.raises(InvalidInput):
        empty.enrollment.enroll(subject, [seen(ONE_LEFT)], consent=consent)
    assert empty.subjects.count() == 0


def test_an_unfit_capture_leaves_no_subject_behind(empty):
    [result] = enroll(empty, ONE, blank())
    assert (result.enrolled, result.reason) == (False, blank().quality.reason)
    with pytest.raises(UnknownSubject):
        empty.subjects.get(ONE)


def test_a_new_subject_brings_both_eyes_and_several_captures(empty):
    results = enroll(empty, ONE, seen(ONE_LEFT), seen(ONE_RIGHT), seen(ONE_LEFT, 1))
    assert all(result.enrolled for result in results)
    eyes = [(capture.eye, capture.side) for capture in empty.subjects.captures(ONE)]
    assert eyes == [(1, Side.LEFT), (2, Side.RIGHT), (1, Side.LEFT)]


def test_a_mistyped_id_does_not_give_a_stranger_an_identity(registry):
    assert reasons(enroll(registry, ONE, seen(STRANGER_RIGHT))) == ["new_eye"]
    assert registry.checks.verify(ONE, seen(STRANGER_RIGHT)).decision == "no_match"


def test_the_other_eye_is_added_on_request_but_not_a_third_or_a_second_of_one_side(registry):
    assert reasons(enroll(registry, ONE, seen(STRANGER_LEFT), new_eye=True)) == ["same_side"]
    assert reasons(enroll(registry, ONE, seen(ONE_RIGHT), new_eye=True)) == [None]
    assert reasons(enroll(registry, ONE, seen(STRANGER_RIGHT), new_eye=True)) == ["third_eye"]
    assert registry.subjects.get(ONE).sides == (Side.LEFT, Side.RIGHT)


def test_the_operator_overrides_a_detected_side(empty):
    [result] = enroll(empty, ONE, seen(ONE_LEFT), sides=[Side.RIGHT])
    [later] = enroll(empty, ONE, seen(ONE_LEFT, 1))
    assert result.side == later.side == Side.RIGHT


def test_an_eye_of_unknown_side_takes_it_from_a_later_capture(empty):
    enroll(empty, ONE, replace(seen(ONE_LEFT), side=Side.UNKNOWN))
    enroll(empty, ONE, seen(ONE_LEFT, 1))
    assert [capture.side for capture in empty.subjects.captures(ONE)] == [Side.LEFT] * 2


@pytest.mark.parametrize("subject", ["synthetic-new", TWO])
def test_another_subjects_eye_is_refused_by_name_even_if_they_are_suspended(registry, subject):
    registry.subjects.suspend(ONE)
    [result] = enroll(registry, subject, seen(ONE_LEFT, 1), new_eye=True)
    assert (result.enrolled, result.reason, result.duplicate_of) == (False, "duplicate", ONE)
    assert ONE in result.message


def test_an_expired_subject_stays_in_the_duplicate_check(registry, wait):
    wait(4 * 365 * 86400)
    assert reasons(enroll(registry, "synthetic-new", seen(ONE_LEFT, 1))) == ["duplicate"]


def test_the_duplicate_check_covers_what_another_process_enrolls_meanwhile(empty, open_registry, monkeypatch):
    commit = Enroller._commit

    def overtaken(self, *arguments):
        monkeypatch.setattr(Enroller, "_commit", commit)
        enroll(open_registry(), TWO, seen(ONE_LEFT, 1))
        return commit(self, *arguments)

    monkeypatch.setattr(Enroller, "_commit", overtaken)
    assert enroll(empty, ONE, seen(ONE_LEFT))[0].duplicate_of == TWO


def test_a_photograph_is_never_enrolled_twice_even_resaved(registry):
    assert reasons(enroll(registry, ONE, seen(ONE_LEFT), resaved(ONE_LEFT))) == ["already_enrolled"] * 2
    assert registry.subjects.get(ONE).captures == 1


def test_a_review_says_what_saving_would_and_records_only_a_duplicate_once(registry):
    for _ in range(2):
        results = registry.enrollment.review(
            "7", [seen(STRANGER_LEFT), seen(ONE_LEFT, 1), seen(STRANGER_LEFT)]
        )
    assert reasons(results) == [None, "duplicate", "already_enrolled"]
    entry = registry.audit.entries()[0]
    assert (entry.number, entry.outcome, entry.reason, entry.subject, entry.detail) == (
        3,
        "refused",
        "duplicate",
        ONE,
        "id 7",
    )
    assert registry.subjects.count() == 2


def test_another_name_is_refused_so_two_people_never_share_an_id(empty, tmp_path):
    rows = [
        ImportRow(saved(tmp_path, ONE_LEFT), "007", "Élève One"),
        ImportRow(saved(tmp_path, STRANGER_RIGHT), "007", "Someone Else"),
        ImportRow(saved(tmp_path, ONE_RIGHT), "007", "ELEVE  one"),
    ]
    assert reasons(empty.enrollment.import_rows(rows, consent=CONSENT, new_eye=True)) == [
        None,
        "other_name",
        None,
    ]
    assert empty.subjects.get("007").name == "Élève One"


@pytest.mark.parametrize(
    "disguise", ["0\u200b07 a", "\ufeff007 a", "007\u00a0a\u200e", "007  a\ufe0f", "0\u00ad07 a\u3164"]
)
def test_ids_that_look_alike_are_one_subject(empty, disguise):
    enroll(empty, disguise, seen(ONE_LEFT))
    assert reasons(enroll(empty, "007 a", seen(STRANGER_RIGHT))) == ["new_eye"]
    empty.subjects.suspend(disguise)
    assert [(each.id, each.status) for each in empty.subjects.search("007 a")] == [("007 a", "suspended")]


def test_an_import_sets_end_dates_and_running_it_again_lifts_none(empty, tmp_path):
    one, two = saved(tmp_path, ONE_LEFT).name, saved(tmp_path, TWO_LEFT).name
    (tmp_path / "list.csv").write_text(f"file,subject,End date\n{one},1,2931-12-31\n{two},2,01/02/2031\n")
    rows = read_import_csv(tmp_path / "list.csv")
    assert reasons(empty.enrollment.import_rows(rows, consent=CONSENT)) == [None, "invalid_input"]
    assert [(each.id, each.end_date) for each in empty.subjects.search()] == [("1", date(2931, 12, 31))]
    empty.subjects.set_end_date("1", date(2001, 1, 1))
    list(empty.enrollment.import_rows(rows, consent=CONSENT))
    assert empty.subjects.get("1").end_date == date(2001, 1, 1)


def test_all_or_nothing_stores_nothing_when_one_capture_is_refused(empty):
    results = enroll(empty, ONE, seen(ONE_LEFT), blank(), all_or_nothing=True)
    assert not any(result.enrolled for result in results)
    assert empty.subjects.count() == 0


def test_an_import_goes_on_past_bad_rows_and_can_be_run_again(empty, tmp_path):
    rows = [
        ImportRow(saved(tmp_path, ONE_LEFT), ONE, "First"),
        ImportRow(tmp_path / "missing.jpg", TWO),
        ImportRow(saved(tmp_path, ONE_LEFT, 1), TWO),
        ImportRow(saved(tmp_path, STRANGER_LEFT), ONE),
        ImportRow(saved(tmp_path, TWO_LEFT), ""),
        ImportRow(saved(tmp_path, TWO_LEFT), TWO),
    ]
    refused = ["unreadable", "duplicate", "same_side", "invalid_input"]
    assert reasons(empty.enrollment.import_rows(rows, consent=CONSENT)) == [None, *refused, None]
    again = list(empty.enrollment.import_rows(rows, consent=CONSENT))
    assert reasons(again) == ["already_enrolled", *refused, "already_enrolled"]
    assert [result.source for result in again] == [str(row.file) for row in rows]
    assert [(each.name, each.captures) for each in empty.subjects.search()] == [("First", 1), ("", 1)]


def test_an_import_brings_both_eyes_of_its_own_subjects_and_no_eye_for_another(empty, tmp_path):
    enroll(empty, TWO, seen(TWO_LEFT))
    eyes = [(ONE_LEFT, ONE), (ONE_RIGHT, ONE), (STRANGER_RIGHT, TWO)]
    rows = [ImportRow(saved(tmp_path, eye), subject) for eye, subject in eyes]
    assert reasons(empty.enrollment.import_rows(rows, consent=CONSENT)) == [None, None, "new_eye"]


def test_an_import_takes_groups_and_running_it_again_brings_none_back(empty, tmp_path):
    left, right = saved(tmp_path, ONE_LEFT).name, saved(tmp_path, ONE_RIGHT).name
    (tmp_path / "list.csv").write_text(f'file,subject,Groups\n{left},1,"staff, lab"\n{right},1,Lab; night\n')
    list(
        empty.enrollment.import_rows(read_import_csv(tmp_path / "list.csv"), consent=CONSENT, groups=["all"])
    )
    assert empty.subjects.get("1").groups == ("staff", "lab", "all", "night")
    empty.subjects.set_groups("1", [])
    list(empty.enrollment.import_rows(read_import_csv(tmp_path / "list.csv"), consent=CONSENT))
    assert empty.subjects.get("1").groups == ()


def test_a_canceled_import_keeps_what_it_reported(empty, tmp_path):
    rows = [ImportRow(saved(tmp_path, ONE_LEFT), ONE), ImportRow(saved(tmp_path, TWO_LEFT), TWO)]
    cancel = threading.Event()
    for _ in empty.enrollment.import_rows(rows, consent=CONSENT, cancel=cancel):
        cancel.set()
    assert [subject.id for subject in empty.subjects.search()] == [ONE]


def test_import_lists_come_from_a_csv_or_from_folders(tmp_path):
    for name in ("007/a.JPG", "007/visit 2/b.png", "007/notes.txt", ".thumbs/c.jpg", "loose.jpg"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "list.csv").write_text("Subject;File\n007;007\\a.JPG\n007;007/visit 2/b.png\n")
    expected = [ImportRow(tmp_path / "007/a.JPG", "007"), ImportRow(tmp_path / "007/visit 2/b.png", "007")]
    assert read_import_folders(tmp_path) == read_import_csv(tmp_path / "list.csv") == expected


@on("embedded")
@pytest.mark.parametrize("change", [*POSES, "squashed", "stereo pair", "angiogram"])
def test_an_eye_is_known_however_its_picture_was_changed(registry, change):
    probe = engine.extract(Photograph.from_pixels(np.ascontiguousarray(CHANGES[change](pixels(ONE_LEFT, 1)))))
    check = registry.checks.identify(probe)
    assert (check.subject, check.pose == "upright") == (ONE, change not in POSES or change == "upright")
    assert enroll(registry, "synthetic-new", probe)[0].duplicate_of == ONE
    assert [(each.enrolled, each.side) for each in enroll(registry, ONE, probe)] == [(True, Side.LEFT)]
