"""A long job on many files or subjects: progress, cancel, and the list of what was refused and why."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from engine.documents.tables import write_table
from gui.station import Station
from gui.tasks import explain
from gui.widgets import files
from gui.widgets.controls import button, paragraph, progress_bar
from gui.widgets.form import Form
from gui.widgets.layout import STRETCH, boxed, column, row
from gui.widgets.table import PagedTable
from gui.widgets.table_model import Column, Query
from gui.wording.phrases import with_folder

REFRESH_MS = 100
"""Progress is polled, so that a fast job cannot flood the UI thread with signals."""


@dataclass(frozen=True)
class Refusal:
    file: str
    reason: str
    subject: str = ""

    @property
    def why(self) -> str:
        """Without the folders, which a narrow column could not wrap."""
        return self.reason.replace(self.file, Path(self.file).name) if self.file else self.reason


Job = Callable[[threading.Event], Iterable[Refusal | None]]
"""Yields None for each one that went well, and stops early once the event is set."""


class BatchDialog(Form):
    def __init__(
        self, parent: QWidget, station: Station, title: str, verb: str, total: int, job: Job
    ) -> None:
        """`verb` says what became of a file that went well."""
        super().__init__(parent, title, width=860)
        self.refusals: list[Refusal] = []
        self.running = True
        self._station, self._verb, self._total, self._seen = station, verb, total, 0
        self._cancel = threading.Event()
        self.summary = paragraph()
        self._bar = progress_bar(title)
        self._bar.setRange(0, total)
        columns = [
            Column[Refusal]("Subject", lambda r: r.subject, 130),
            Column[Refusal]("From", lambda r: with_folder(r.file), 230),
            Column[Refusal]("Why", lambda r: r.why),
        ]
        self.table = PagedTable(station.tasks, "Refused", columns, id)
        self.table.setFixedHeight(min(280, parent.window().size().height() // 3))
        self.table.wrap_rows()
        self._list = boxed(column(self.table, row(STRETCH, button("Save the list…", self._save))))
        self._list.hide()
        self.add(self._bar, self.summary, self._list)
        self._timer = QTimer(self, interval=REFRESH_MS)
        self._timer.timeout.connect(self._show_progress)
        self._timer.start()
        self._show_progress()
        self.present()
        station.supervision.run(station.with_engine(partial(self._work, job)), self._end, self._end)

    def reject(self) -> None:
        """Cancel first, so that the operator sees how far the job came."""
        self._cancel.set()
        if not self.running:
            super().reject()

    def _work(self, job: Job) -> None:
        for refusal in job(self._cancel):
            if refusal:
                self.refusals.append(refusal)
            self._seen += 1
            if self._station.tasks.closing.is_set():
                self._cancel.set()

    def _show_progress(self) -> None:
        seen, refused = self._seen, len(self.refusals)
        self._bar.setValue(seen)
        text = f"{seen - refused:,} of {self._total:,} {self._verb}" + (
            f", {refused:,} refused" if refused else ""
        )
        if not self.running:
            text = f"{'Finished' if seen >= self._total else 'Stopped'}: {text}."
        self.summary.setText(text)

    def _end(self, error: Exception | None) -> None:
        self.running = False
        self._timer.stop()
        self._show_progress()
        self.fail(explain(error) if error else "")
        self.dismiss.setText("Close")
        self._list.setVisible(bool(self.refusals))
        self.table.setColumnHidden(0, not any(each.subject for each in self.refusals))
        self.table.load(Query.of(self.refusals.copy), "")
        self._station.look_for_changes()

    def _save(self) -> None:
        if file := files.choose_destination(self, "Save the list of refusals", "refused.csv"):
            rows = [(refusal.file, refusal.subject, refusal.reason) for refusal in self.refusals]
            work = self._station.writing(
                file, partial(write_table, columns=("file", "subject", "reason"), rows=rows)
            )
            self._station.tasks.run(work, lambda _: self._station.notify(f"Saved {file}."))
