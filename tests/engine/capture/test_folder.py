import shutil
import time
from pathlib import Path

import numpy as np
import pytest
from pydicom.uid import BasicTextSRStorage, MediaStorageDirectoryStorage

from engine.capture.sources import arrivals, open_source, reserved
from engine.capture.sources import folder as folder_module
from tests.conftest import UNDER_WINE
from tests.engine.capture.variants import COLOR, encoded, rgb, tiff
from tests.engine.capture.writers import dicom, dicom_without_picture, jpeg, noise, wait_until

PAUSE = 0.25
"""Long enough for the source to have noticed a file and tried to read it."""


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


@pytest.fixture(params=["local", "share"])
def disk(request, monkeypatch):
    """What another computer does on a network share brings no events."""
    if request.param == "share":
        monkeypatch.setattr(arrivals.Arrivals, "on_any_event", lambda self, event: None)
        monkeypatch.setattr(arrivals, "LOOK_SECONDS", 0.03)


@pytest.fixture
def source(inbox, disk):
    with open_source(inbox) as watched:
        yield watched


def names_in(attempt, inbox):
    """What an attempt receives, up to a last photograph that is sent to mark the end."""
    time.sleep(PAUSE)
    (inbox / "last.jpg").write_bytes(jpeg(noise(99)))
    names = []
    for frame in attempt:
        if frame.name.endswith("last.jpg"):
            return names
        names.append(Path(frame.name).name)
    raise AssertionError("the last photograph never came")


def test_photographs_arrive_from_new_subfolders_among_unrelated_files(source, inbox):
    attempt = source.frames(10)
    visit = inbox / "2031" / "visit 1"
    visit.mkdir(parents=True)
    (visit / "notes.xml").write_text("<exam/>")
    (visit / "README").write_text("no suffix")
    (visit / "thumbnail.jpg").write_bytes(jpeg(noise(1, side=96)))
    (visit / "._eye.jpg").write_bytes(jpeg(noise(2)))
    (visit / "eye.JPG").write_bytes(jpeg(noise(3)))
    (visit / "IM000001").write_bytes(dicom(noise(4)))
    assert sorted(names_in(attempt, inbox)) == ["IM000001", "eye.JPG"]
    assert source.problem is None


def test_a_dicomdir_and_a_report_are_no_problem(inbox, monkeypatch):
    monkeypatch.setattr(folder_module, "COMPLAIN_SECONDS", 0)
    with open_source(inbox) as source:
        (inbox / "DICOMDIR").write_bytes(dicom_without_picture(MediaStorageDirectoryStorage))
        (inbox / "report.dcm").write_bytes(dicom_without_picture(BasicTextSRStorage))
        time.sleep(PAUSE)
        assert source.problem is None


def test_a_file_written_into_reserved_space_is_delivered_only_when_whole(source, inbox):
    writers = {
        "eye.bmp": COLOR["bmp"],
        "eye.dcm": dicom,
        "eye.tif": lambda pixels: tiff(rgb(pixels)),
        "planar.tif": COLOR["planar tiff"],
    }
    pictures = {name: noise(seed) for seed, name in enumerate(writers)}
    files = {name: write(pictures[name]) for name, write in writers.items()}
    attempt = source.frames(10)
    for name, data in files.items():
        (inbox / name).write_bytes(data[: len(data) * 3 // 4].ljust(len(data), b"\0"))
    time.sleep(reserved.SHORT_REST + PAUSE)
    for name, data in files.items():
        with (inbox / name).open("r+b") as stream:
            stream.write(data)
    for _ in files:
        frame = next(attempt)
        assert np.array_equal(frame.photograph.pixels, pictures.pop(Path(frame.name).name))


def test_a_finished_file_with_black_margins_is_delivered(source, inbox):
    attempt = source.frames(reserved.LONG_REST / 2)
    (inbox / "eye.bmp").write_bytes(encoded(".bmp", np.pad(noise(1), ((90, 90), (0, 0), (0, 0)))))
    assert next(attempt).photograph.size == (320, 500)


def test_a_photograph_rewritten_in_a_folder_long_at_rest_is_found(inbox, disk):
    for number in range(5):
        (inbox / str(number)).mkdir()
        (inbox / str(number) / "eye.jpg").write_bytes(jpeg(noise(number)))
        time.sleep(0.01)
    with open_source(inbox) as source:
        attempt = source.frames(10)
        (inbox / "0" / "eye.jpg").write_bytes(jpeg(noise(7)))
        assert Path(next(attempt).name).parent.name == "0"


def test_a_backlog_answers_no_attempt_even_when_renamed_or_its_permissions_change(inbox, disk):
    for seed in range(6):
        (inbox / f"old {seed}.jpg").write_bytes(jpeg(noise(seed)))
    with open_source(inbox) as source:
        (inbox / "early.jpg").write_bytes(jpeg(noise(7)))
        time.sleep(PAUSE)
        attempt = source.frames(10)
        (inbox / "old 0.jpg").chmod(0o600)
        (inbox / "old 1.jpg").rename(inbox / "renamed.jpg")
        (inbox / "early.jpg").rename(inbox / "early renamed.jpg")
        assert names_in(attempt, inbox) == []


@pytest.mark.parametrize("name", ["eye.jpg", "eye.jpg.part"])
@pytest.mark.parametrize("begins_in_attempt", [True, False])
def test_a_slow_file_is_waited_for_and_belongs_to_the_attempt_in_which_it_began(
    source, inbox, name, begins_in_attempt
):
    data = jpeg(noise(1))
    first_attempt = source.frames(10)
    with (inbox / name).open("wb", buffering=0) as stream:
        stream.write(data[: len(data) // 2])
        time.sleep(PAUSE)
        second_attempt = source.frames(10)
        stream.write(data[len(data) // 2 :])
    (inbox / name).rename(inbox / "eye.jpg")
    if begins_in_attempt:
        assert names_in(first_attempt, inbox) == ["eye.jpg"]
    else:
        assert names_in(second_attempt, inbox) == []


def test_a_file_that_is_reported_late_keeps_its_own_time(source, inbox):
    (inbox / "leaving.txt").write_text("Linux holds later events back while it waits to see where this went")
    time.sleep(0.05)
    (inbox / "leaving.txt").rename(inbox.parent / "left.txt")
    (inbox / "eye.jpg").write_bytes(jpeg(noise(1)))
    time.sleep(0.1)
    attempt = source.frames(10)
    time.sleep(PAUSE)
    assert names_in(attempt, inbox) == []


def test_a_photograph_taken_just_before_an_attempt_does_not_answer_it(source, inbox):
    (inbox / "eye.jpg").write_bytes(jpeg(noise(1)))
    time.sleep(3 * arrivals.FILE_CLOCK_TICK)
    assert names_in(source.frames(10), inbox) == []


def test_a_file_begun_before_watching_answers_no_attempt(inbox):
    data = jpeg(noise(1))
    with (inbox / "eye.jpg").open("wb", buffering=0) as stream:
        stream.write(data[:2000])
        with open_source(inbox) as source:
            attempt = source.frames(10)
            stream.write(data[2000:])
            assert names_in(attempt, inbox) == []


def test_a_late_dicom_twin_answers_no_later_attempt_but_a_second_copy_is_delivered(source, inbox):
    first_attempt = source.frames(10)
    (inbox / "eye.jpg").write_bytes(jpeg(noise(1)))
    next(first_attempt)
    attempt = source.frames(10)
    (inbox / "1.2.840.7").write_bytes(dicom(noise(1)))
    (inbox / "copy.jpg").write_bytes(jpeg(noise(1)))
    assert names_in(attempt, inbox) == ["copy.jpg"]


def test_the_twin_of_a_file_from_before_watching_answers_no_attempt(inbox):
    (inbox / "eye.jpg").write_bytes(jpeg(noise(1)))
    with open_source(inbox) as source:
        attempt = source.frames(10)
        (inbox / "eye.dcm").write_bytes(dicom(noise(1)))
        assert names_in(attempt, inbox) == []


def test_a_camera_may_write_every_photograph_to_one_name(source, inbox):
    for seed in range(3):
        attempt = source.frames(10)
        (inbox / "latest.jpg").write_bytes(jpeg(noise(seed)))
        assert abs(next(attempt).photograph.pixels.astype(int) - noise(seed)).mean() < 5


def test_discarding_deletes_a_used_file_and_its_twins_and_nothing_else(source, inbox):
    attempt = source.frames(10)
    (inbox / "eye.jpg").write_bytes(jpeg(noise(1)))
    frame = next(attempt)
    (inbox / "other.jpg").write_bytes(jpeg(noise(2)))
    source.discard(frame)
    (inbox / "eye.dcm").write_bytes(dicom(noise(1)))
    wait_until(lambda: [path.name for path in inbox.iterdir()] == ["other.jpg"])


def test_discarding_spares_a_newer_photograph_under_the_same_name(source, inbox):
    attempt = source.frames(10)
    (inbox / "latest.jpg").write_bytes(jpeg(noise(1)))
    frame = next(attempt)
    (inbox / "latest.jpg").write_bytes(jpeg(noise(2)))
    source.discard(frame)
    assert (inbox / "latest.jpg").exists()


def test_a_file_that_stays_unreadable_is_reported(source, inbox, monkeypatch):
    monkeypatch.setattr(folder_module, "COMPLAIN_SECONDS", 0.1)
    (inbox / "broken.jpg").write_bytes(jpeg(noise(1))[:3000])
    wait_until(lambda: "broken.jpg" in (source.problem or ""))


@pytest.mark.parametrize("loss", ["moved", "deleted"])
def test_a_lost_folder_is_reported_and_watched_again_when_it_returns(source, inbox, monkeypatch, loss):
    if loss == "deleted" and UNDER_WINE:
        pytest.skip("Wine shows a deleted folder for as long as it is being watched")
    monkeypatch.setattr(folder_module, "RETRY_SECONDS", 0.02)
    shutil.rmtree(inbox) if loss == "deleted" else inbox.rename(inbox.with_name("elsewhere"))
    wait_until(lambda: "gone" in (source.problem or ""))
    inbox.mkdir()
    wait_until(lambda: source.problem is None)
    assert names_in(source.frames(10), inbox) == []


def test_a_folder_with_an_awkward_path_is_watched(awkward_folder):
    with open_source(awkward_folder) as source:
        attempt = source.frames(10)
        (awkward_folder / "eye.jpg").write_bytes(jpeg(noise(1)))
        assert Path(next(attempt).name).name == "eye.jpg"
