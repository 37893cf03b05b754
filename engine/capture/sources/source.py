"""What all sources share: stamped frames, and the rule that an attempt sees only its own."""

import math
import threading
import time
import zlib
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from engine.arrays import Bytes
from engine.capture.photograph import Photograph
from engine.errors import RetinaIDError

now = time.perf_counter
"""The clock of `Frame.arrived`. On Windows, `time.monotonic` ticks only every 16 ms."""

STOP_POLL_SECONDS = 0.05
CLOSING_SECONDS = 2
"""A driver can hang in a read. Closing does not wait for it any longer than this."""


class SourceError(RetinaIDError):
    """A camera, video or folder cannot be used."""

    reason = "source_unavailable"


class Kind(StrEnum):
    IMAGE = "image"
    VIDEO = "video"
    CAMERA = "camera"
    FOLDER = "folder"


@dataclass(frozen=True, eq=False)
class Frame:
    photograph: Photograph
    name: str
    """The file's path, or the camera's name."""
    arrived: float
    """When the frame began to arrive, by `now()`. It increases from frame to frame."""


class Source(ABC):
    """A supply of frames that several threads may read at once."""

    def __init__(self, name: str, kind: Kind) -> None:
        self.name = name
        self.kind = kind
        self.problem: str | None = None
        """What keeps frames from coming, in words for the operator. It clears on recovery."""
        self.ended = False

    @property
    def live(self) -> bool:
        """Nobody chooses the pictures, so one seen before is a replay."""
        return self.kind in (Kind.CAMERA, Kind.FOLDER)

    @property
    def continuous(self) -> bool:
        """Frames come many times a second, so poor ones can be passed over."""
        return self.kind in (Kind.CAMERA, Kind.VIDEO)

    @abstractmethod
    def next_frame(self, after: float, timeout: float) -> Frame | None:
        """A frame that began to arrive after `after`, or None if none comes within `timeout` seconds."""

    def frames(self, seconds: float | None = None, stop: threading.Event | None = None) -> Iterator[Frame]:
        """The frames that begin to arrive from now on, each once, until time is up or the source ends."""
        return self._frames_between(now(), math.inf if seconds is None else now() + seconds, stop)

    def _frames_between(self, after: float, deadline: float, stop: threading.Event | None) -> Iterator[Frame]:
        while now() < deadline and not (stop and stop.is_set()):
            was_last_chance = self.ended
            frame = self.next_frame(after, min(STOP_POLL_SECONDS, deadline - now()))
            if frame:
                after = frame.arrived
                yield frame
            elif was_last_chance:
                return

    def discard(self, frame: Frame) -> None:  # noqa: B027
        """Delete the files behind a frame that has been used. Only a watched folder has any."""

    def close(self) -> None:
        self.ended = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class StillSource(Source):
    """One photograph that the operator chose. Every attempt gets it once."""

    def __init__(self, photograph: Photograph, name: str) -> None:
        super().__init__(name, Kind.IMAGE)
        self._photograph = photograph
        self._given = -math.inf
        self.ended = True

    def next_frame(self, after: float, timeout: float) -> Frame | None:
        if after == self._given:
            return None
        self._given = stamp_after(after)
        return Frame(self._photograph, self.name, self._given)


class BackgroundSource(Source):
    """Its own thread delivers frames, whether or not anyone reads them. The newest push out the rest."""

    def __init__(self, name: str, kind: Kind, kept: int = 1) -> None:
        super().__init__(name, kind)
        self._kept: deque[Frame] = deque(maxlen=kept)
        self._changed = threading.Condition()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._work, name=f"{kind} source", daemon=True)

    @abstractmethod
    def _deliver(self) -> None:
        """Publish frames until there are no more, or `_closing` is set."""

    def _publish(self, frame: Frame) -> None:
        """A frame that was overtaken by a newer one is dropped."""
        with self._changed:
            self.problem = None
            if not self._kept or frame.arrived > self._kept[-1].arrived:
                self._kept.append(frame)
                self._changed.notify_all()

    def _work(self) -> None:
        try:
            self._deliver()
        except Exception as error:
            self.problem = str(error) if isinstance(error, RetinaIDError) else f"{self.name} failed: {error}"
        finally:
            with self._changed:
                self.ended = True
                self._changed.notify_all()

    def next_frame(self, after: float, timeout: float) -> Frame | None:
        def first_newer() -> Frame | None:
            return next((frame for frame in self._kept if frame.arrived > after), None)

        with self._changed:
            self._changed.wait_for(lambda: self.ended or first_newer(), timeout)
            return None if self._closing.is_set() else first_newer()

    def close(self) -> None:
        self._closing.set()
        self._thread.join(CLOSING_SECONDS)
        super().close()


class Repeats:
    """Spots a frozen picture. Sensor noise makes every real frame differ from those before it."""

    REMEMBERED = 8
    """A stalled driver may hand out its few buffers in turn."""

    def __init__(self) -> None:
        self._recent: deque[int] = deque(maxlen=self.REMEMBERED)

    def seen(self, pixels: Bytes) -> bool:
        # The middle rows only, so that a burnt-in clock does not make a frozen picture look alive.
        height, width = pixels.shape[:2]
        checksum = zlib.crc32(
            pixels[height // 4 : height - height // 4 : 4, width // 4 : -width // 4].tobytes()
        )
        if checksum in self._recent:
            return True
        self._recent.append(checksum)
        return False


def stamp_after(earlier: float) -> float:
    """The time now, but later than `earlier` even where the clock is coarse."""
    return max(now(), math.nextafter(earlier, math.inf))
