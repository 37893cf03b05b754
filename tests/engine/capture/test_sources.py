import os
import queue
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from engine.capture.sources import Kind, SourceError, camera, now, open_source
from engine.errors import RetinaIDError
from tests.engine.capture.writers import noise, wait_until, write_video


def levels(frames):
    return [round(frame.photograph.pixels.mean() / 20) for frame in frames]


@pytest.fixture
def video(tmp_path):
    """Ten frames, the nth about 20 n bright."""
    return write_video(tmp_path / "глаз 1.avi", [noise(n) // 32 + 20 * n for n in range(10)], rate=50)


class FakeDriver:
    """Stands in for cv2.VideoCapture. Tests feed it frames; None pulls the plug."""

    def __init__(self):
        self.feed = queue.Queue()
        self.plugged = True
        self.listed = []
        self.settings = []
        self.reading = threading.Event()

    def read(self):
        self.reading.set()
        pixels = self.feed.get() if self.plugged else None
        return pixels is not None, pixels

    def show(self, pixels):
        assert self.reading.wait(5)
        self.reading.clear()
        self.feed.put(pixels)
        assert self.reading.wait(5)

    def unplug(self):
        self.plugged = False
        self.feed.put(None)

    def set(self, name, value):
        self.settings.append((name, value))

    def release(self):
        pass


@pytest.fixture
def driver(monkeypatch):
    fake = FakeDriver()
    monkeypatch.setattr(cv2, "VideoCapture", lambda index, driver: fake)
    monkeypatch.setattr(camera, "list_cameras", lambda: fake.listed)
    monkeypatch.setattr(camera, "RETRY_SECONDS", 0.02)
    monkeypatch.setattr(camera, "FROZEN_SECONDS", 0)
    with open_source("camera:0") as fake.source:
        assert fake.reading.wait(5)
        yield fake
        fake.unplug()


def test_an_image_gives_its_one_frame_to_each_attempt(tmp_path):
    cv2.imwrite(tmp_path / "eye.png", noise(1))
    with open_source(tmp_path / "eye.png") as source:
        assert (source.kind, source.live, source.continuous) == (Kind.IMAGE, False, False)
        assert [len(list(source.frames())) for _ in range(2)] == [1, 1]


def test_a_stepped_video_gives_every_frame_in_order_however_short_the_attempt(video):
    with open_source(video, paced=False) as source:
        assert levels(source.frames(seconds=0)) == list(range(10))
        assert source.ended


def test_a_playing_video_gives_a_slow_reader_the_newest_frame(video):
    with open_source(video) as source:
        began = now()
        wait_until(lambda: source.ended)
        assert levels([source.next_frame(began, 0)]) == [9]
        assert list(source.frames()) == []


def test_a_looping_video_starts_over(video):
    with open_source(video, loop=True) as source:
        frames = source.frames(10)
        assert len({next(frames).arrived for _ in range(15)}) == 15


def test_repeated_frames_of_a_video_count_once(tmp_path):
    with open_source(write_video(tmp_path / "still.avi", [noise(1)] * 5), paced=False) as source:
        assert len(list(source.frames())) == 1


@pytest.mark.skipif(os.name != "posix", reason="only POSIX names can be any bytes")
def test_a_video_whose_name_is_not_utf8_plays(video):
    with open_source(video.rename(video.with_name(os.fsdecode(b"\xe9.avi"))), paced=False) as source:
        assert len(list(source.frames())) == 10


@pytest.mark.parametrize("content", [b"", b"not a video" * 100, None])
def test_a_bad_video_is_named_in_an_error_and_nothing_else_is_printed(tmp_path, content, capfd):
    if content is not None:
        (tmp_path / "bad.mp4").write_bytes(content)
    with pytest.raises(RetinaIDError, match=r"bad\.mp4"):
        open_source(tmp_path / "bad.mp4")
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("name", ["camera:", "camera:front", "camera:-1", "camera:200"])
def test_a_camera_is_named_by_its_number(name):
    with pytest.raises(SourceError, match="camera:0"):
        open_source(name)


def test_a_camera_frame_begun_before_an_attempt_does_not_answer_it(driver):
    attempt = driver.source.frames(5)
    began = now()
    driver.show(noise(1))
    assert driver.source.next_frame(began, 0) is None
    driver.show(noise(2))
    assert np.array_equal(next(attempt).photograph.pixels, noise(2))


@pytest.mark.parametrize("gray", [noise(1)[..., 0], noise(1)[..., :1], noise(1)[..., 0] * np.uint16(257)])
def test_a_monochrome_camera_gives_ordinary_photographs(driver, gray):
    driver.show(gray)
    assert np.array_equal(driver.source.next_frame(0, 0).photograph.pixels, noise(1)[..., [0, 0, 0]])


def test_mjpg_is_asked_for_before_the_size_for_linux_and_after_it_for_windows(driver):
    mjpg = (cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    height = driver.settings.index((cv2.CAP_PROP_FRAME_HEIGHT, 1080))
    assert mjpg in driver.settings[:height]
    assert mjpg in driver.settings[height:]


def test_the_newest_camera_frame_wins(driver):
    began = now()
    for seed in range(4):
        driver.show(noise(seed))
    newest = driver.source.next_frame(began, 0)
    assert np.array_equal(newest.photograph.pixels, noise(3))
    assert driver.source.next_frame(newest.arrived, 0) is None


def test_a_frozen_camera_says_so_and_answers_no_later_attempt(driver):
    for seed in (1, 2):
        driver.show(noise(seed))
    began = now()
    for seed in (1, 2, 1, 2):
        driver.show(noise(seed))
    assert driver.source.next_frame(began, 0) is None
    assert "frozen" in driver.source.problem


def test_an_unplugged_camera_says_so_and_recovers(driver):
    driver.unplug()
    wait_until(lambda: "unplugged" in (driver.source.problem or ""))
    attempt = driver.source.frames(5)
    driver.plugged = True
    for seed in (1, 2):
        driver.feed.put(noise(seed))
    assert next(attempt).name == "camera:0"
    assert driver.source.problem is None


def test_a_camera_that_is_listed_but_gives_nothing_is_not_called_unplugged(driver):
    driver.listed = [camera.CameraDevice(0, "Fundus")]
    driver.unplug()
    wait_until(lambda: driver.source.problem)
    assert "privacy settings" in driver.source.problem
    assert "unplugged" not in driver.source.problem


def test_the_systems_own_listing_answers_from_any_thread():
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(camera.list_cameras).result() == camera.list_cameras()


def test_an_opencv_without_ffmpeg_reads_video_through_avfoundation(video, monkeypatch):
    decode = cv2.VideoCapture
    with video.open("rb") as stream:
        drivers = {(str(video), cv2.CAP_AVFOUNDATION): lambda: decode(stream, cv2.CAP_FFMPEG, [])}
        monkeypatch.setattr(cv2.videoio_registry, "hasBackend", lambda driver: driver != cv2.CAP_FFMPEG)
        monkeypatch.setattr(cv2, "VideoCapture", lambda *asked: drivers[asked]())
        with open_source(video, paced=False) as source:
            assert len(list(source.frames())) == 10


def test_an_attempt_ends_when_it_is_stopped_or_its_time_is_up(driver):
    stop = threading.Event()
    threading.Timer(0.05, stop.set).start()
    assert list(driver.source.frames(stop=stop)) == []
    began = time.perf_counter()
    assert list(driver.source.frames(0.05)) == []
    assert time.perf_counter() - began >= 0.05


def test_linux_cameras_are_listed_by_name_without_their_metadata_nodes(tmp_path, monkeypatch):
    for node, name, index in [("video10", "Fundus", 0), ("video11", "Fundus", 1), ("video2", "Webcam", 0)]:
        (tmp_path / node).mkdir()
        (tmp_path / node / "name").write_text(f"{name}\n")
        (tmp_path / node / "index").write_text(f"{index}\n")
    monkeypatch.setattr(camera, "LINUX_DEVICES", tmp_path)
    monkeypatch.setattr(camera.sys, "platform", "linux")
    found = [(device.source, device.name) for device in camera.list_cameras()]
    assert found == [("camera:2", "Webcam"), ("camera:10", "Fundus")]


@pytest.mark.parametrize(("system", "driver"), [("win32", cv2.CAP_DSHOW), ("darwin", cv2.CAP_AVFOUNDATION)])
def test_elsewhere_cameras_are_listed_by_opencvs_driver_without_being_opened(monkeypatch, system, driver):
    attached = {driver: [SimpleNamespace(index=0, name="Webcam"), SimpleNamespace(index=1, name="Fundus")]}
    monkeypatch.setitem(sys.modules, "cv2_enumerate_cameras", SimpleNamespace(enumerate_cameras=attached.get))
    monkeypatch.setattr(camera, "sys", SimpleNamespace(platform=system))
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: pytest.fail("a camera was opened"))
    found = [(device.source, device.name) for device in camera.list_cameras()]
    assert found == [("camera:0", "Webcam"), ("camera:1", "Fundus")]
