"""Video files: played in real time like a camera, or stepped through frame by frame."""

import os
import threading
from collections.abc import Iterator
from pathlib import Path

import cv2

from engine.capture.photograph import Photograph
from engine.capture.refusals import MAX_PIXELS
from engine.capture.sources.source import (
    BackgroundSource,
    Frame,
    Kind,
    Repeats,
    Source,
    SourceError,
    now,
    stamp_after,
)

SUFFIXES = {
    ".avi",
    ".m4v",
    ".mjpeg",
    ".mjpg",
    ".mkv",
    ".mov",
    ".mp4",
    ".mpeg",
    ".mpg",
    ".ogv",
    ".webm",
    ".wmv",
}
USUAL_RATE = 30
"""Frames a second, for a file that states none."""
MAX_LAG_SECONDS = 0.25
"""After a longer stall, playing goes on from where it was and does not race to catch up."""

os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # Quiet: a failure is reported once, as an error.


def is_video_name(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


class VideoFile:
    """Decodes through a Python stream: FFmpeg would take some names for addresses, and crash on others."""

    def __init__(self, path: Path) -> None:
        try:
            self._stream = path.open("rb")
        except OSError as error:
            raise SourceError(f"{path} cannot be opened: {error.strerror}.") from error
        self._capture: cv2.VideoCapture = (
            cv2.VideoCapture(self._stream, cv2.CAP_FFMPEG, [])  # type: ignore[call-overload]
            if cv2.videoio_registry.hasBackend(cv2.CAP_FFMPEG)
            else cv2.VideoCapture(str(path.absolute()), cv2.CAP_AVFOUNDATION)  # OpenCV for Intel Macs
        )
        area = self._capture.get(cv2.CAP_PROP_FRAME_WIDTH) * self._capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
        self._grabbed = area <= MAX_PIXELS and self._capture.grab()
        if not self._grabbed:
            self.close()
            raise SourceError(f"{path} is not a readable video. Copy or export it again.")
        rate = self._capture.get(cv2.CAP_PROP_FPS)
        self.frame_seconds: float = 1 / (rate if 0 < rate < 1000 else USUAL_RATE)

    def read(self) -> Photograph | None:
        decoded, pixels = self._capture.retrieve() if self._grabbed else self._capture.read()
        self._grabbed = False
        return Photograph.from_pixels(pixels) if decoded else None

    def close(self) -> None:
        self._capture.release()
        self._stream.close()


class PlayingVideo(BackgroundSource):
    def __init__(self, path: Path, loop: bool) -> None:
        super().__init__(str(path), Kind.VIDEO)
        self._path, self._loop = path, loop
        self._video = VideoFile(path)
        self._thread.start()

    def _deliver(self) -> None:
        self._play()
        while self._loop and not self._closing.is_set():
            self._video = VideoFile(self._path)
            self._play()

    def _play(self) -> None:
        repeats = Repeats()
        due = arrived = now()
        try:
            while photograph := self._video.read():
                due = max(due, now() - MAX_LAG_SECONDS) + self._video.frame_seconds
                if self._closing.wait(due - now()):
                    return
                if not repeats.seen(photograph.pixels):
                    arrived = stamp_after(arrived)
                    self._publish(Frame(photograph, self.name, arrived))
        finally:
            self._video.close()


class SteppedVideo(Source):
    """Every frame in order, however slow the reader, so that a command's answer is repeatable."""

    def __init__(self, path: Path) -> None:
        super().__init__(str(path), Kind.VIDEO)
        self._video = VideoFile(path)
        self._repeats = Repeats()
        self._reading = threading.Lock()

    def next_frame(self, after: float, timeout: float) -> Frame | None:
        with self._reading:
            while not self.ended and (photograph := self._video.read()):
                if not self._repeats.seen(photograph.pixels):
                    return Frame(photograph, self.name, stamp_after(after))
            self.ended = True
            return None

    def frames(self, seconds: float | None = None, stop: threading.Event | None = None) -> Iterator[Frame]:
        return super().frames(None, stop)

    def close(self) -> None:
        super().close()
        with self._reading:
            self._video.close()
