"""A cross-check in the background, with its progress."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from engine.crosscheck.filing import SubjectSource, read_filing

if TYPE_CHECKING:
    from engine.crosscheck.findings import Finding

Item = TypeVar("Item")


class Stopped(Exception):
    """The operator stopped the job, or closed the window."""


class Job:
    def __init__(
        self, archive: Path, out: Path, subjects: SubjectSource | None, closing: threading.Event
    ) -> None:
        self.archive, self.out, self.subjects = archive, out, subjects
        self.stop = threading.Event()
        self.status = "Listing the photographs", 0, 0
        """The step, and how many of its items are done, of how many."""
        self._closing = closing

    def run(self) -> tuple[list[Finding], str, Path]:
        """The findings, a line that sums them up, and the report."""
        from engine.crosscheck.run import REPORT, crosscheck

        filing = read_filing(self.archive, self.subjects)
        findings = crosscheck(filing, self.out, self._track)
        return findings, filing.summary(len(findings)), self.out / REPORT

    def _track(self, items: Iterable[Item], description: str, total: int) -> Iterator[Item]:
        for done, item in enumerate(items, 1):
            if self.stop.is_set() or self._closing.is_set():
                raise Stopped
            self.status = description, done, total
            yield item
