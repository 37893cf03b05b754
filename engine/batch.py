"""Batch work on all cores. Decoders and kernels release the GIL, so threads are mostly enough."""

import multiprocessing
import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent import futures
from typing import Protocol, TypeVar

from engine.errors import RetinaIDError

Item = TypeVar("Item")
Result = TypeVar("Result")

AHEAD_PER_WORKER = 4
"""Enough queued work to ride out one slow item, and few enough results to keep memory flat."""


class Progress(Protocol):
    """Passes items on, and shows the progress. It may raise, to stop the run."""

    def __call__(self, items: Iterable[Item], description: str, total: int) -> Iterator[Item]: ...


def core_count() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def keep_opencv_to_one_thread() -> None:
    """Photographs are spread over the cores, and not the steps of one."""
    import cv2

    cv2.setNumThreads(1)


def in_order(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    workers: int | None = None,
    processes: bool = False,
) -> Generator[Result, None, None]:
    """Each item's result, in the items' order. Closing the generator cancels the work not yet begun.

    `processes` is for long work that holds the GIL: each takes a second to start.
    """
    workers = workers or core_count()
    pool: futures.Executor = (
        futures.ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), keep_opencv_to_one_thread)
        if processes and workers > 1
        else futures.ThreadPoolExecutor(workers, "batch", keep_opencv_to_one_thread)
    )
    running: deque[futures.Future[Result]] = deque()
    try:
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) >= AHEAD_PER_WORKER * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def attempt_each(
    function: Callable[[Item], Result], items: Iterable[Item], workers: int | None = None
) -> Generator[tuple[Item, Result | RetinaIDError], None, None]:
    """Like `in_order`, but a bad input yields its error and the others go on."""

    def attempt(item: Item) -> tuple[Item, Result | RetinaIDError]:
        try:
            return item, function(item)
        except RetinaIDError as error:
            return item, error

    return in_order(attempt, items, workers)
