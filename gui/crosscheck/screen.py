"""Cross-check: choose an archive, and step through what is filed wrongly in it."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, QUrl
from PySide6.QtGui import QDesktopServices

import engine
from engine.capture.files import read_photograph
from engine.crosscheck.filing import FiledPhoto, SubjectSource
from engine.crosscheck.findings import Finding, Kind
from gui.capture.shot import ChosenPhoto
from gui.crosscheck.job import Job, Stopped
from gui.dialogs.batch import REFRESH_MS
from gui.screen import Screen
from gui.station import Station
from gui.tasks import LatestTask, explain
from gui.theme import Tone
from gui.widgets import files
from gui.widgets.controls import Choice, Glyph, button, message, paragraph, progress_bar, say
from gui.widgets.layout import STRETCH, boxed, card, column, row
from gui.widgets.pair_view import PairView
from gui.widgets.picture import Picture
from gui.widgets.stepper import Stepper
from gui.widgets.table import ROW_HEIGHT, PagedTable
from gui.widgets.table_model import Column, Query

if TYPE_CHECKING:
    from engine.evidence import Evidence

INTRODUCTION = (
    "Drop or choose a folder with a subfolder for each subject, a folder of DICOM files, or a CSV file with "
    "the columns file and subject. Nobody is enrolled, and nothing in the archive is changed."
)
SOURCES = {
    None: "Subjects: detect",
    SubjectSource.FOLDERS: "Subjects: subfolders",
    SubjectSource.TAGS: "Subjects: DICOM tags",
}
COLUMNS = [
    Column[Finding]("Finding", lambda each: each.kind.heading, 120),
    Column[Finding]("File", lambda each: each.photo.name),
    Column[Finding]("Subject", lambda each: each.photo.subject, 130),
    Column[Finding]("Other file", lambda each: each.other.name if each.other else ""),
    Column[Finding]("Other subject", lambda each: each.other.subject if each.other else "", 130),
    Column[Finding](
        "Evidence",
        lambda each: "Certain" if each.certain else "Undecided",
        110,
        lambda each: Tone.MUTED if each.certain else Tone.WARN,
    ),
]
ROWS_IN_VIEW = 4
"""Few, so that the pictures get most of a small display."""


def _evidence(photo: FiledPhoto, other: FiledPhoto) -> Evidence:
    """Two different eyes have no alignment to show."""
    from engine.evidence import Evidence

    first, second = engine.extract_file(photo.path), engine.extract_file(other.path)
    probe = engine.Probe(second.template)
    comparison = probe.compare(first.template)
    shown = comparison if comparison.score >= engine.passing_score() else engine.Comparison(0.0)
    return Evidence.of((second.field.image, first.field.image), probe, first.template, shown)


class CrosscheckScreen(Screen):
    def __init__(self, station: Station) -> None:
        super().__init__(station)
        self.findings: list[Finding] = []
        self._job: Job | None = None
        self._report: Path | None = None
        self._opening = LatestTask(station.tasks)
        self._timer = QTimer(self, interval=REFRESH_MS)
        self._build()
        self._timer.timeout.connect(self._show_progress)
        self.table.selection_changed.connect(self._show_finding)
        self.stepper.stepped.connect(self.table.selectRow)
        self._show_state("")

    @property
    def takes_files(self) -> bool:
        return not self._timer.isActive()

    def offer(self, chosen: list[ChosenPhoto]) -> None:
        if self.takes_files and len(chosen) == 1 and isinstance(chosen[0], Path):
            self._start(chosen[0])

    def _build(self) -> None:
        self.subjects = Choice(
            "Where the subjects' ids are", [(text, each) for each, text in SOURCES.items()]
        )
        self._choosers = [
            self.subjects,
            button("Choose a CSV…", self._choose_table),
            button("Choose a folder…", self._choose_folder, icon="folder"),
        ]
        self.status, self._bar = paragraph(), progress_bar("Cross-check")
        self.stop, self._go_on = button("Stop", self._ask_to_stop), button("Go on", self._start_again)
        self._open_report = button("Open the report", self._show_report, icon="export")
        self.table = PagedTable(self.station.tasks, "Findings", COLUMNS, id)
        self.table.setFixedHeight((ROWS_IN_VIEW + 1) * ROW_HEIGHT + 12)
        self.message, self.action, self._problem = paragraph(), paragraph(role="muted"), message()
        self.stepper, self.pair = Stepper("finding"), PairView(self.station.tasks)
        self.stepper.setFixedWidth(220)
        words = row((column(self.message, self.action, self._problem, gap=2), 1), self.stepper)
        self._results = boxed(column(self.table, words, (self.pair, 1)))
        status = row((self.status, 1), self.stop, self._go_on, self._open_report)
        heading = paragraph("Find the photographs that are filed wrongly", "heading", centered=True)
        explanation = paragraph(INTRODUCTION, "muted", centered=True)
        self._introduction = card(
            STRETCH, row(Glyph("archive", 56)), heading, row(STRETCH, (explanation, 2), STRETCH), STRETCH
        )
        self._progress = boxed(column(status, self._bar))
        body = column(self._progress, (self._introduction, 1), (self._results, 1))
        self.arrange("Cross-check", body, *self._choosers)

    def _choose_folder(self) -> None:
        self._start(files.choose_folder(self, "Choose the archive"))

    def _choose_table(self) -> None:
        self._start(files.choose_file(self, "Choose a list of files and subjects", files.TABLES))

    def _start(self, archive: Path | None) -> None:
        if archive and (out := files.choose_folder(self, "Choose where the report goes")):
            self._run(archive, out, self.subjects.value)

    def _start_again(self) -> None:
        if self._job:
            self._run(self._job.archive, self._job.out, self._job.subjects)

    def _run(self, archive: Path, out: Path, subjects: SubjectSource | None) -> None:
        self.setFocus()  # Or disabling the button that has it would send it to the sidebar.
        self._job = Job(archive, out, subjects, self.station.tasks.closing)
        self.findings, self._report = [], None
        self._timer.start()
        self._show_state("")
        self._show_progress()
        self.station.tasks.run(
            self.station.with_engine(self._job.run), lambda done: self._end(*done), self._fail
        )

    def _ask_to_stop(self) -> None:
        if self._job:
            self._job.stop.set()

    def _show_progress(self) -> None:
        if self._job:
            step, done, total = self._job.status
            self.status.setText(f"{step}: {done:,} of {total:,}" if total else f"{step}…")
            self._bar.setRange(0, total)
            self._bar.setValue(done)

    def _end(self, findings: list[Finding], summary: str, report: Path) -> None:
        self._timer.stop()
        self._job, self.findings, self._report = None, findings, report
        self.table.clearSelection()
        self.table.select_first_once_loaded()
        self.table.load(Query(findings.__len__, lambda offset, limit: findings[offset : offset + limit]), "")
        self._show_state(summary, Tone.PLAIN if findings else Tone.GOOD)
        if self.hasFocus():
            self.table.setFocus()

    def _fail(self, error: Exception) -> None:
        self._timer.stop()
        if isinstance(error, Stopped):
            self._show_state("Stopped. With the same folder for the report, it goes on where it stopped.")
        else:
            self._show_state(explain(error), Tone.BAD)

    def _show_state(self, text: str, tone: Tone = Tone.PLAIN) -> None:
        running = self._timer.isActive()
        say(self.status, text or " ", tone)
        for chooser in self._choosers:
            chooser.setEnabled(not running)
        for part in self._bar, self.stop:
            part.setVisible(running)
        self._go_on.setVisible(self._job is not None and not running)
        self._open_report.setVisible(self._report is not None)
        self._progress.setVisible(running or bool(text))
        self._introduction.setVisible(not self.findings)
        self._results.setVisible(bool(self.findings))

    def _show_report(self) -> None:
        if self._report and not QDesktopServices.openUrl(QUrl.fromLocalFile(self._report.absolute())):
            self.station.notify(f"No browser was found. The report is {self._report}.", Tone.WARN)

    def _show_finding(self) -> None:
        if (finding := self.table.selected) is None:
            return
        photo, other = finding.photo, finding.other
        self.stepper.show_place(self.table.currentIndex().row(), len(self.findings))
        self.message.setText(finding.message)
        self.action.setText(f"What to do: {finding.action}")
        say(self._problem, "")
        self.pair.show_alone(None, photo.name)
        if other:
            self._opening.replace(
                partial(_evidence, photo, other), partial(self._show_pair, photo, other), self._miss
            )
        else:
            self._opening.replace(
                lambda: Picture.of(read_photograph(photo.path)),
                lambda picture: self.pair.show_alone(picture, photo.name),
                lambda error: None if finding.kind is Kind.UNFIT else self._miss(error),
            )

    def _show_pair(self, photo: FiledPhoto, other: FiledPhoto, evidence: Evidence) -> None:
        self.pair.show_pair(evidence, photo.name, other.name + ", aligned on it" * evidence.is_aligned)

    def _miss(self, error: Exception) -> None:
        say(self._problem, explain(error), Tone.WARN)
