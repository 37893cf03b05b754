"""Work that runs off the UI thread and reports back on it."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from engine.errors import RetinaIDError

Result = TypeVar("Result")
Failed = Callable[[Exception], object]

# Enough that long jobs (compiling, a rebuild, a backup, an import) never keep a check waiting.
THREADS = 10


def explain(error: Exception) -> str:
    """What to tell the operator."""
    if isinstance(error, RetinaIDError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error}."
    logging.getLogger(__name__).error("Unexpected failure", exc_info=error)
    return f"Something unexpected went wrong ({type(error).__name__}: {error})."


class Tasks(QObject):
    _posted = Signal(object)

    def __init__(self, report: Failed) -> None:
        super().__init__()
        self.report = report
        self.closing = threading.Event()
        self._pool = ThreadPoolExecutor(THREADS, "task")
        # All start now: Python 3.11 miscounts idle threads, and would queue work behind a long job.
        all_started = threading.Barrier(THREADS)
        for _ in range(THREADS):
            self._pool.submit(all_started.wait)
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def run(
        self,
        work: Callable[[], Result],
        done: Callable[[Result], object] | None = None,
        failed: Failed | None = None,
    ) -> None:
        """Run `work` in the background, then `done` or `failed` on the UI thread."""

        def perform() -> None:
            try:
                result = work()
            except Exception as error:
                self.post(failed or self.report, error)
            else:
                if done:
                    self.post(done, result)

        if not self.closing.is_set():
            self._pool.submit(perform)

    def post(self, call: Callable[..., object], *arguments: object) -> None:
        """From any thread, have the UI thread make a call."""
        if not self.closing.is_set():
            self._posted.emit(partial(call, *arguments))

    def close(self) -> None:
        """Let the work in hand finish, so that no write is cut short, and report nothing more."""
        self.closing.set()
        self._pool.shutdown()

    def _deliver(self, call: Callable[[], object]) -> None:
        if not self.closing.is_set():
            call()


class LatestTask:
    """Runs one request at a time. Of those that wait, only the newest is kept."""

    def __init__(self, tasks: Tasks, owner: QObject | None = None) -> None:
        """An `owner` that is deleted gets no more results."""
        if owner:
            owner.destroyed.connect(lambda: self.cancel())
        self._tasks = tasks
        self._running = False
        self._wanted = False
        self._waiting: tuple[Callable[[], Any], Callable[[Any], object], Failed | None] | None = None

    @property
    def busy(self) -> bool:
        """Whether a result is still to come."""
        return (self._running and self._wanted) or self._waiting is not None

    def follow(
        self, work: Callable[[], Result], done: Callable[[Result], object], failed: Failed | None = None
    ) -> None:
        """Run after the request in hand, whose result still counts."""
        self._waiting = work, done, failed
        self._start()

    def replace(
        self, work: Callable[[], Result], done: Callable[[Result], object], failed: Failed | None = None
    ) -> None:
        """Run instead of the request in hand, whose result is dropped."""
        self.cancel()
        self.follow(work, done, failed)

    def cancel(self) -> None:
        self._wanted, self._waiting = False, None

    def _start(self) -> None:
        if self._running or self._waiting is None:
            return
        (work, done, failed), self._waiting = self._waiting, None
        self._running = self._wanted = True
        self._tasks.run(work, partial(self._end, done), partial(self._end, failed or self._tasks.report))

    def _end(self, report: Callable[[Any], object], outcome: object) -> None:
        self._running = False
        if self._wanted:
            report(outcome)
        self._start()
