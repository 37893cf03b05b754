"""Which files have come into a folder, when each began to, and whether it has stopped growing."""

import math
import os
import threading
import time
from dataclasses import dataclass, replace
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

from engine.capture.sources.listing import Listing
from engine.capture.sources.source import now
from engine.capture.sources.twins import Version, version_of

SETTLE_SECONDS = 0.06
"""How long a file must rest before it is read. One that then proves incomplete is waited for."""
FORGET_SECONDS = 600
"""A file that changes after resting this long is a new one."""
RECENT_SECONDS, MOST_RECENT_FILES = 60, 4
"""The last files written before watching began may be unfinished, or have a twin still to come."""
CHANGES = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
]
EVENT_SECONDS = 0.02
"""How long watchdog may hold an event back on Windows, where by default it does for a second."""
LOOK_SECONDS, LOOK_PAUSES = 0.25, 4
"""Between looks at the folder pass at least this many seconds, and this many times as long as a look took."""
BEFORE_WATCHING = -math.inf
FILE_CLOCK_TICK = 0.02
"""A file's time can lag the clock by one tick of the system, which is 16 ms on Windows."""
MOST_LATENESS = 1
"""Events can come this many seconds late. A larger gap means that the folder's clock is not ours."""


@dataclass(frozen=True)
class Arrival:
    began: float
    changed: float
    rest: float = SETTLE_SECONDS


class Arrivals(events.FileSystemEventHandler):
    """A file keeps the time at which it first appeared, through renames and however slowly it is written.

    The system's events tell of a change at once. Regular looks find those that bring no event: another
    computer's on a network share, and any that the system loses.
    """

    def __init__(self, folder: Path) -> None:
        self._lock = threading.Lock()
        self._latest = now()
        self._pending: dict[Path, Arrival] = {}
        self._unfinished: dict[Path, Arrival] = {}
        """Files that were no photograph when last looked at. They are pending again once they change."""
        self._known: dict[str, Version | None] = {}
        self._observer = Observer(timeout=EVENT_SECONDS)
        self._observer.schedule(self, str(folder), recursive=True, event_filter=CHANGES)
        with self._lock:
            self._observer.start()
            self._take_stock(listing := Listing(str(folder)))
        self._closing = threading.Event()
        threading.Thread(
            target=self._keep_looking, args=[listing], name="folder listing", daemon=True
        ).start()

    def _take_stock(self, listing: Listing) -> None:
        self._known.update(listing.versions())
        since = time.time_ns() - RECENT_SECONDS * 10**9
        recent = sorted((seen[1], name) for name, seen in self._known.items() if seen and seen[1] > since)
        for _, name in recent[-MOST_RECENT_FILES:]:
            self._pending[Path(name)] = Arrival(BEFORE_WATCHING, now() - SETTLE_SECONDS)

    @property
    def watching(self) -> bool:
        """False once the folder has been deleted, even if another has taken its place."""
        return any(emitter.is_alive() for emitter in self._observer.emitters)

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if event.is_directory:
            return
        name, renamed = os.fsdecode(event.src_path), os.fsdecode(event.dest_path)
        with self._lock:
            if event.event_type == events.EVENT_TYPE_DELETED:
                self._forget(name)
            elif renamed:
                self._rename(name, renamed)
            else:
                self._change(name)

    def _keep_looking(self, listing: Listing) -> None:
        last_look, pause = now(), LOOK_SECONDS
        while not self._closing.wait(pause):
            this_look = now()
            for change in listing.changes():
                exists = version_of(change.name) is not None
                with self._lock:
                    if change.renamed:
                        self._rename(change.name, change.renamed, now() - last_look)
                    elif exists:
                        self._change(change.name, now() - last_look)
                    else:
                        self._forget(change.name)
            last_look, pause = this_look, max(LOOK_SECONDS, LOOK_PAUSES * (now() - this_look))

    def _take(self, path: Path) -> Arrival | None:
        arrival = self._pending.pop(path, None) or self._unfinished.pop(path, None)
        return arrival if arrival and now() - arrival.changed < FORGET_SECONDS else None

    def _forget(self, name: str) -> None:
        self._take(Path(name))
        self._known.pop(name, None)

    def _change(self, name: str, most_late: float = MOST_LATENESS) -> None:
        if arrival := self._take(Path(name)):
            self._pending[Path(name)] = Arrival(arrival.began, now())
        elif name not in self._known or self._known[name] != version_of(Path(name)):
            began = now() - min(_lateness(Path(name)), most_late)
            self._latest = max(began, math.nextafter(self._latest, math.inf))
            self._pending[Path(name)] = Arrival(self._latest, now())

    def _rename(self, name: str, renamed: str, most_late: float = MOST_LATENESS) -> None:
        if arrival := self._take(Path(name)):
            self._take(Path(renamed))
            self._pending[Path(renamed)] = arrival
        elif name in self._known:
            self._known[renamed] = self._known.pop(name)
        else:
            self._change(renamed, most_late)

    def settled(self) -> list[tuple[Path, Arrival]]:
        """The files that are waiting to be read and are at rest, oldest first."""
        with self._lock:
            resting = [entry for entry in self._pending.items() if now() - entry[1].changed > entry[1].rest]
        return sorted(resting, key=lambda entry: entry[1].began)

    def finish(self, path: Path, version: Version) -> bool:
        """Take a file as delivered. False if it has changed or moved since it had this version."""
        with self._lock:
            if version_of(path) != version or self._pending.pop(path, None) is None:
                return False
            self._known[str(path)] = version
            return True

    def set_aside(self, path: Path, arrival: Arrival) -> None:
        """Stop looking at a file until it changes or is renamed."""
        with self._lock:
            if self._pending.get(path) is arrival:
                self._unfinished[path] = self._pending.pop(path)

    def await_rest(self, path: Path, arrival: Arrival, seconds: float) -> None:
        """Stop looking at a file until it has rested for this long, or has changed."""
        with self._lock:
            if self._pending.get(path) is arrival:
                self._pending[path] = replace(arrival, rest=seconds)

    def close(self) -> None:
        self._closing.set()
        self._observer.stop()
        self._observer.join()


def _lateness(path: Path) -> float:
    """How long ago the change that is only now being reported took place."""
    try:
        status = path.stat()
    except OSError:
        return 0
    # On Windows, st_ctime is when the file was made, however lately it was rewritten.
    return max(time.time() - max(status.st_ctime, status.st_mtime) - FILE_CLOCK_TICK, 0)
