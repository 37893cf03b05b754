import shutil
import threading

import cv2
import numpy as np
import pytest

from tests.engine.capture.writers import dicom
from tests.enrollment_db.conftest import sql
from tests.enrollment_db.eyes import (
    CONSENT,
    ONE,
    ONE_LEFT,
    ONE_RIGHT,
    STRANGER_LEFT,
    TWO,
    TWO_LEFT,
    pixels,
)

CHECK_FIELDS = {"decision", "source", "subject", "score", "fmr", "replay", "reason", "message"}


@pytest.fixture
def dark(tmp_path):
    cv2.imwrite(str(tmp_path / "dark.png"), np.zeros((300, 300, 3), np.uint8))
    return tmp_path / "dark.png"


def test_enroll_reports_each_image_and_a_bad_one_stops_no_other(retinaid, image, tmp_path):
    (tmp_path / "empty.jpg").touch()
    images = [image(ONE_LEFT), tmp_path / "empty.jpg", image(ONE_RIGHT)]
    run = retinaid("enroll", "007", *images, "--consent", CONSENT, "--json")
    assert run.code == 2
    assert [(line["source"], line["subject"]) for line in run.records] == [
        (str(each), "007") for each in images
    ]
    assert [(line["enrolled"], line["side"]) for line in run.records[::2]] == [
        (True, "left"),
        (True, "right"),
    ]
    assert (run.records[1]["enrolled"], run.records[1]["reason"]) == (False, "unreadable")
    [subject] = retinaid("subjects", "--json").records
    assert (subject["subject"], subject["captures"], subject["status"]) == ("007", 2, "active")


def test_an_unreadable_file_is_one_line_that_names_it_and_stores_nothing(retinaid, tmp_path):
    (tmp_path / "notes.jpg").write_text("not a photograph")
    run = retinaid("enroll", ONE, tmp_path / "notes.jpg", "--consent", CONSENT)
    assert (run.code, run.out, run.err.count("\n"), run.err.count("notes.jpg")) == (2, "", 1, 1)
    assert retinaid("subjects", "--json").records == []


def test_a_new_eye_takes_the_option_that_the_refusal_names(enrolled, retinaid, image):
    command = ("enroll", ONE, image(ONE_RIGHT), "--consent", CONSENT)
    refused = retinaid(*command)
    assert (refused.code, "--new-eye" in refused.err) == (2, True)
    assert retinaid(*command, "--new-eye").code == 0


def test_a_csv_import_can_be_run_again(retinaid, image, tmp_path):
    (tmp_path / "people.csv").write_text(f"file,subject\n{image(ONE_LEFT).name},007\n{image(TWO_LEFT)},7\n")
    runs = [
        retinaid("enroll", "--csv", tmp_path / "people.csv", "--consent", CONSENT, "--json") for _ in range(2)
    ]
    assert [(run.code, [line["enrolled"] for line in run.records]) for run in runs] == [
        (0, [True] * 2),
        (0, [False] * 2),
    ]
    assert [(line["subject"], line["captures"]) for line in retinaid("subjects", "--json").records] == [
        ("007", 1),
        ("7", 1),
    ]


def test_verify_exits_with_the_code_of_its_decision(enrolled, retinaid, image, dark):
    retinaid("suspend", TWO)
    claims = [
        (ONE, image(ONE_LEFT, 1)),
        (ONE, image(TWO_LEFT, 1)),
        ("nobody", dark),
        (ONE, dark),
        (TWO, dark),
    ]
    runs = [retinaid("verify", *claim, "--json") for claim in claims]
    assert [run.code for run in runs] == [0, 1, 2, 3, 4]
    assert [run.records[0]["decision"] for run in runs] == ["match", "no_match", "error", "retake", "denied"]
    for run, (_, source) in zip(runs, claims, strict=True):
        [record] = run.records
        assert record.keys() >= CHECK_FIELDS
        assert record["source"] == str(source)
        assert run.code == 0 or (record["reason"] and record["message"])


def test_identify_answers_each_source_in_order(enrolled, retinaid, image, dark):
    sources = [image(TWO_LEFT, 1), dark, image(STRANGER_LEFT), image(ONE_LEFT)]
    run = retinaid("identify", *sources, "--json")
    answers = [(line["subject"], line["replay"]) for line in run.records]
    assert (run.code, answers) == (3, [(TWO, False), (None, False), (None, False), (ONE, True)])
    run = retinaid("identify", "missing.jpg", dark, "--json")
    assert (run.code, [line["decision"] for line in run.records]) == (2, ["error", "retake"])


def test_a_mistyped_store_is_an_error_and_not_an_empty_gallery(retinaid, image, store):
    assert retinaid("identify", image(ONE_LEFT)).code == 2
    assert not store.exists()


def test_identify_first_rebuilds_another_engines_templates(enrolled, retinaid, image, store):
    with sql(store) as db:
        db.execute("UPDATE templates SET engine = 'older'")
    assert retinaid("identify", image(ONE_LEFT, 1)).code == 0
    assert retinaid("rebuild", "--json").records == [{"rebuilt": 0}]


def test_a_video_is_one_attempt(enrolled, retinaid, tmp_path):
    frames = [pixels(ONE_LEFT, 1) // 60, pixels(STRANGER_LEFT), pixels(ONE_LEFT, 1), pixels(ONE_LEFT, 2)]
    video = cv2.VideoWriter(
        str(tmp_path / "eye.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 30, frames[0].shape[1::-1]
    )
    for frame in frames:
        video.write(frame)
    video.release()
    assert [retinaid("verify", subject, tmp_path / "eye.avi").code for subject in (ONE, TWO)] == [0, 1]
    assert len(retinaid("audit", "--action", "verify", "--json").records) == 2


def test_a_watched_folder_takes_only_a_new_photograph_that_arrives_in_time(
    enrolled, retinaid, image, tmp_path, monkeypatch
):
    from engine.capture.sources import Source

    folder, frames = tmp_path / "camera", Source.frames
    folder.mkdir()
    shutil.copy(image(ONE_LEFT, 2), folder)
    [late] = retinaid("verify", ONE, folder, "--seconds", 0.3, "--json").records
    assert (late["decision"], late["reason"]) == ("retake", "no_frame")
    for visit, expected in (("first", (0, None)), ("second", (3, "replay"))):
        shot = threading.Timer(0.05, shutil.copy, (image(ONE_LEFT, 1), folder / f"{visit}.jpg"))
        monkeypatch.setattr(Source, "frames", lambda *values, shot=shot: (frames(*values), shot.start())[0])
        run = retinaid("verify", ONE, folder, "--seconds", 20, "--json")
        assert (run.code, run.records[0]["reason"]) == expected


def test_a_failing_site_command_is_shown_and_the_match_stands(enrolled, retinaid, image):
    retinaid("settings", "site_command=no-such-door-opener")
    run = retinaid("verify", ONE, image(ONE_LEFT, 1))
    assert (run.code, "site command" in run.err) == (0, True)


def test_an_import_of_folders_finds_dicom_without_a_suffix(retinaid, tmp_path):
    (tmp_path / "people" / "007").mkdir(parents=True)
    (tmp_path / "people" / "007" / "IM0001").write_bytes(dicom(pixels(ONE_LEFT)))
    [result] = retinaid("enroll", "--folders", tmp_path / "people", "--consent", CONSENT, "--json").records
    assert (result["subject"], result["enrolled"]) == ("007", True)


def test_an_unknown_id_and_a_barred_admission_reach_the_trail(enrolled, retinaid, image):
    retinaid("verify", "nobody", image(ONE_LEFT))
    retinaid("suspend", ONE)
    assert "is suspended" in retinaid("admit", ONE, "--reason", "Escorted").out
    admitted, _, unknown = retinaid("audit", "--limit", 3, "--json").records
    assert (admitted["reason"], unknown["reason"]) == ("suspended", "unknown_subject")
    assert unknown["detail"] == f"id nobody; {image(ONE_LEFT)}"


def test_a_station_lets_in_its_groups_with_their_pins(enrolled, retinaid, image, monkeypatch):
    monkeypatch.setenv("RETINAID_NEW_PIN", "4711")
    for command in (
        ("groups", ONE, "staff", "lab"),
        ("pin", ONE),
        ("settings", "admits=Lab", "require_pin=on"),
    ):
        assert retinaid(*command).code == 0
    assert retinaid("groups", ONE, "--json").records == [{"subject": ONE, "groups": ["staff", "lab"]}]
    results = []
    for subject, eye, pin in (
        (ONE, ONE_LEFT, ""),
        (ONE, ONE_LEFT, "0000"),
        (ONE, ONE_LEFT, "4711"),
        (TWO, TWO_LEFT, "4711"),
    ):
        monkeypatch.setenv("RETINAID_PIN", pin)
        run = retinaid("verify", subject, image(eye, 1), "--json")
        results.append((run.code, run.records[0]["reason"]))
    assert results == [(2, "pin_required"), (1, "eye_or_pin"), (0, None), (4, "not_admitted_here")]
    assert [*retinaid("summary", "--json").records[0]["by_station"].values()] == [
        {"no_match": 1, "match": 1, "denied": 1}
    ]
    assert len(retinaid("audit", "--let-in", "--who", "staff", "--json").records) == 1
    assert "no eye in common" in retinaid("merge", ONE, TWO, "--yes").err
