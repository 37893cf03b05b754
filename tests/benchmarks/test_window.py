"""The window at 1366 × 768, on Qt's offscreen platform, which paints every pixel but shows none."""

import statistics
import sys
import threading
import time
from contextlib import closing, contextmanager
from itertools import cycle, pairwise
from pathlib import Path

import cv2
import pytest
from PySide6.QtCore import QEventLoop, Qt, QTimer

import engine
from engine.capture.sources.source import BackgroundSource, Frame, Kind, stamp_after
from engine.lab.synthetic import SyntheticEye
from gui.capture.viewfinder import Viewfinder
from tests.benchmarks.galleries import opened
from tests.benchmarks.timing import run_process
from tests.conftest import ROOT
from tests.enrollment_db.postgres import shared_server
from tests.enrollment_db.relay import Relay
from tests.gui.conftest import registry, themed  # noqa: F401
from tests.gui.driver import Operator
from tests.gui.test_site import FAILURES, outage

SECONDS = 10
FRAMES = 20_000
STALL_MS = 50
TIME_TO_PAINT = f"""
import os, sys, time
sys.path.insert(0, {str(ROOT)!r})
import cli.app, gui.capture.viewfinder as module
paint = module.Viewfinder.paintEvent
module.Viewfinder.paintEvent = lambda *arguments: (paint(*arguments), os._exit(0))
cli.app.run([])
"""


def idle(seconds, until=lambda: False):
    loop, end = QEventLoop(), time.perf_counter() + seconds
    timer = QTimer(interval=2, timeout=lambda: (until() or time.perf_counter() > end) and loop.quit())
    timer.start()
    loop.exec()
    timer.stop()


@contextmanager
def longest_stall(figure, name):
    beats = [time.perf_counter()]
    timer = QTimer(
        interval=2, timerType=Qt.TimerType.PreciseTimer, timeout=lambda: beats.append(time.perf_counter())
    )
    timer.start()
    yield
    idle(0.1)
    timer.stop()
    figure(f"Longest UI stall, {name}", 1000 * max(b - a for a, b in pairwise(beats)), "ms", at_most=STALL_MS)


@contextmanager
def window_on(qtbot, store, **options):
    operator = Operator(qtbot, store, demo=True, **options)
    operator.resize(1366, 768)
    idle(300, lambda: operator.station.ready.is_set() and operator.window.status.preparation.isHidden())
    yield operator
    operator.leave()


def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 2**20


@pytest.fixture(scope="module")
def frames():
    """1080p, of one eye whose gaze drifts."""
    eye = SyntheticEye(1)
    first, last = eye.conditions(1), eye.conditions(2)
    squares = (eye.photograph(first.toward(last, step / 30), 1080) for step in range(30))
    return [cv2.copyMakeBorder(square, 0, 0, 420, 420, cv2.BORDER_CONSTANT) for square in squares]


@pytest.fixture(scope="module")
def video(frames, tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "eye.avi"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 30, (1920, 1080))
    for frame in frames * (SECONDS + 5):
        writer.write(frame)
    writer.release()
    return path


class Torrent(BackgroundSource):
    """Delivers a new frame as soon as the last one has been previewed."""

    def __init__(self, frames):
        super().__init__("Synthetic camera", Kind.CAMERA)
        self.eyes, self.presented, self.wanted, self._frames = {}, None, threading.Event(), frames
        self._thread.start()

    def _deliver(self):
        arrived = 0
        for pixels in cycle(self._frames):
            self.wanted.wait(0.1)
            self.wanted.clear()
            if self._closing.is_set():
                return
            arrived = stamp_after(arrived)
            self._publish(Frame(engine.Photograph.from_pixels(pixels.copy()), self.name, arrived))


def test_preview(qtbot, themed, registry, video, figure, monkeypatch):  # noqa: F811
    painted, analyzed, paint = [], [], Viewfinder.paintEvent

    def count_and_paint(view, event):
        key = view.picture and view.picture.images[0].cacheKey()
        if key not in painted[-1:]:
            painted.append(key)
        paint(view, event)

    monkeypatch.setattr(Viewfinder, "paintEvent", count_and_paint)
    with window_on(qtbot, registry) as operator:
        operator.use(video)
        idle(1)
        painted.clear()
        operator.station.feed.frame_traced.connect(lambda _: analyzed.append(None))
        began = time.process_time()
        with longest_stall(figure, "1080p preview"):
            idle(SECONDS - 0.1)
        figure("Frames painted, of a 30 frames/s 1080p video", len(painted) / SECONDS, "/s", at_least=29.5)
        figure("Frames analyzed meanwhile", len(analyzed) / SECONDS, "/s", at_least=29.5)
        figure("Processor time for each frame", 1000 * (time.process_time() - began) / len(painted), "ms")


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory(qtbot, themed, registry, frames, figure):  # noqa: F811
    sizes = []
    with Torrent(frames) as camera, window_on(qtbot, registry, camera=camera) as operator:
        operator.station.feed.previewed.connect(lambda _: (sizes.append(resident_mb()), camera.wanted.set()))
        idle(1800, lambda: len(sizes) >= FRAMES)
    early, late = statistics.median(sizes[1000:3000]), statistics.median(sizes[-2000:])
    figure(f"Memory growth over {len(sizes):,} frames", late - early, "MB", at_most=20)
    figure("Resident memory", late, "MB")


def test_start(tmp_path, figure):
    store = {"RETINAID_STORE": tmp_path / "store.db", "RETINAID_KEY_FILE": tmp_path / "key"}
    seconds = [run_process(sys.executable, "-c", TIME_TO_PAINT, **store).seconds for _ in range(6)]
    figure("From the command to the painted window", statistics.median(seconds[1:]), "s", at_most=1.5)


@pytest.mark.parametrize("failure", FAILURES)
def test_losing_the_server(qtbot, themed, registry, figure, failure):  # noqa: F811
    def seconds_until(is_away):
        began = time.perf_counter()
        idle(30, lambda: (operator.screen.result_card.word.text() == "No server") == is_away)
        return time.perf_counter() - began

    server = shared_server()
    registry.site.create(server.empty_database("outage"))
    with closing(Relay(server.port)) as network:
        registry.site.set_address(server.url("outage", ports=[network.port]))
        with window_on(qtbot, registry) as operator, longest_stall(figure, f"with the server {failure}"):
            noticed, recovered = [], []
            for number in range(3):
                idle(0.17 * number)
                with outage(failure, server, network):
                    noticed.append(seconds_until(is_away=True))
                recovered.append(seconds_until(is_away=False))
    figure(f"Until the window says that the server is {failure}", max(noticed), "s", at_most=3)
    figure(f"Until it has recovered from a server that was {failure}", max(recovered), "s")


def test_large_photograph(qtbot, themed, registry, frames, tmp_path, figure):  # noqa: F811
    cv2.imwrite(str(tmp_path / "large.jpg"), cv2.resize(frames[0][:, 150:-150], (6000, 4000)))
    with window_on(qtbot, registry) as operator:
        view = operator.go("Inspect").photo_area.view
        with longest_stall(figure, "inspecting 6000 px with all layers"):
            began = time.perf_counter()
            operator.drop(tmp_path / "large.jpg")
            idle(30, lambda: view.overlay_image)
            figure(
                "Dropping a 6000 px photograph, to its overlay", 1000 * (time.perf_counter() - began), "ms"
            )
            for switch in operator.screen.switches.values():
                switch.setChecked(True)
            for _ in range(30):
                view.zoom_by(1.1)
                idle(0.05)


def test_hundred_thousand_subjects(qtbot, themed, large, figure):  # noqa: F811
    def timed(name, action, is_done):
        began = time.perf_counter()
        action()
        idle(30, is_done)
        assert is_done()
        figure(f"{name}, at 100,000", 1000 * (time.perf_counter() - began), "ms")

    def records():
        return operator.screen.table.records

    with opened(large) as store, window_on(qtbot, store) as operator, longest_stall(figure, "at 100,000"):
        for name, field, text in (
            ("Subjects", "Search", "number 99999"),
            ("History", "Search", "filler-099999"),
        ):
            timed(f"Opening {name}", lambda name=name: operator.go(name), lambda: records().total >= 100_000)
            last = records().total - 1
            timed(
                f"Scrolling {name} to its end",
                operator.screen.table.scrollToBottom,
                lambda last=last: records().record(last),
            )
            timed(
                f"Searching {name}", lambda f=field, t=text: operator.type(f, t), lambda: records().total == 1
            )
