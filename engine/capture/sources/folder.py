"""A watched folder, which is how most fundus cameras deliver their pictures."""

import contextlib
import threading
from collections import deque
from pathlib import Path

from engine.capture.files import is_hidden, is_photograph, read_photograph
from engine.capture.frames import LEAST_SIDE, thumbnail_of
from engine.capture.sources.arrivals import BEFORE_WATCHING, Arrival, Arrivals
from engine.capture.sources.reserved import rest_needed
from engine.capture.sources.source import BackgroundSource, Frame, Kind, SourceError, now
from engine.capture.sources.twins import Shot, Version, version_of
from engine.errors import ImageError

POLL_SECONDS = 0.04
"""With a file's rest, a photograph is read within a tenth of a second."""
RETRY_SECONDS = 0.5
COMPLAIN_SECONDS = 3
"""A file that rests this long and still cannot be read is reported. It is still waited for."""
KEPT_FRAMES = 4
"""Each file is a deliberate shot, so a logo or a second eye right behind it must not push it out."""
KEPT_SHOTS = 32
"""A twin can come late: some cameras export their DICOM files only at the end of a session."""


class WatchedFolder(BackgroundSource):
    """Photographs that arrive in a folder or its subfolders. Those already there are left alone."""

    def __init__(self, folder: Path) -> None:
        super().__init__(str(folder), Kind.FOLDER, KEPT_FRAMES)
        self._folder = folder.resolve()
        self._shots: deque[Shot] = deque(maxlen=KEPT_SHOTS)
        self._shots_lock = threading.Lock()
        try:
            self._start_watching()
        except OSError as error:
            raise SourceError(f"{folder} cannot be watched: {error.strerror}.") from error
        self._thread.start()

    def discard(self, frame: Frame) -> None:
        with self._shots_lock:
            for shot in self._shots:
                if shot.arrived == frame.arrived:
                    shot.discarded = True
                    self._delete(shot)

    def _start_watching(self) -> None:
        self._identity = self._folder.stat().st_ino
        self._arrivals = Arrivals(self._folder)

    def _deliver(self) -> None:
        while not self._closing.is_set():
            try:
                self._read_while_present()
            finally:
                self._arrivals.close()
            self._await_return()

    def _read_while_present(self) -> None:
        while not self._closing.wait(POLL_SECONDS) and self._is_present():
            for path, arrival in self._arrivals.settled():
                if not self._closing.is_set():
                    self._consider(path, arrival)

    def _is_present(self) -> bool:
        try:
            return self._folder.stat().st_ino == self._identity and self._arrivals.watching
        except OSError:
            return False

    def _await_return(self) -> None:
        while not self._closing.is_set():
            with contextlib.suppress(OSError):
                self._start_watching()
                self.problem = None
                return
            self.problem = f"The folder {self.name} is gone. Reconnect its disk, or create it again."
            self._closing.wait(RETRY_SECONDS)

    def _consider(self, path: Path, arrival: Arrival) -> None:
        version = version_of(path)
        if not version or is_hidden(path, self._folder) or not is_photograph(path):
            self._arrivals.set_aside(path, arrival)
            return
        try:
            photograph = read_photograph(path, full_size=True)
            rest = rest_needed(path, photograph)
        except OSError:  # Renamed, or locked again, a moment ago.
            return
        except ImageError as error:  # Half written, or on Windows still locked by its writer.
            if now() - arrival.changed > COMPLAIN_SECONDS:
                self._arrivals.set_aside(path, arrival)
                self.problem = None if arrival.began == BEFORE_WATCHING else str(error)
            return
        if arrival.rest < rest:
            self._arrivals.await_rest(path, arrival, rest)
            return
        frame = Frame(photograph, str(path), arrival.began)
        is_delivered = self._arrivals.finish(path, version) and min(photograph.size) >= LEAST_SIDE
        if is_delivered and self._is_new_shot(frame, path, version):
            self._publish(frame)

    def _is_new_shot(self, frame: Frame, path: Path, version: Version) -> bool:
        thumbnail = thumbnail_of(frame.photograph)
        with self._shots_lock:
            for shot in reversed(self._shots):
                if shot.is_twin(path, thumbnail):
                    shot.files[path] = version
                    if shot.discarded:
                        self._delete(shot)
                    return False
            self._shots.append(Shot(frame.arrived, thumbnail, {path: version}))
        return frame.arrived != BEFORE_WATCHING

    def _delete(self, shot: Shot) -> None:
        for path, version in shot.files.items():
            try:
                if version_of(path) == version:  # Otherwise the name now holds a newer photograph.
                    path.unlink()
            except OSError as error:
                self.problem = f"{path} cannot be deleted: {error.strerror}."
