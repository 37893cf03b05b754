"""History: the audit trail, filtered, exported and verified."""

from functools import partial
from operator import attrgetter

from enrollment_db import AuditEntry, AuditFilter, Decision
from gui.history import words
from gui.history.record import CHECKS, write_record
from gui.screen import Screen
from gui.station import Station
from gui.theme import Tone
from gui.widgets import files
from gui.widgets.controls import Choice, Field, button, label
from gui.widgets.dates import OptionalDate
from gui.widgets.layout import column, row
from gui.widgets.table import Column, PagedTable, Query
from gui.wording import counted, moment, phrase

OUTCOME_TONES = {
    Decision.MATCH: Tone.GOOD,
    Decision.NO_MATCH: Tone.BAD,
    Decision.RETAKE: Tone.WARN,
    Decision.DENIED: Tone.BAD,
    Decision.ERROR: Tone.WARN,
    "manual_admission": Tone.INFO,
    "refused": Tone.WARN,
    "done": Tone.MUTED,
}
COLUMNS = [
    Column[AuditEntry]("Time", lambda entry: moment(entry.time), 175),
    Column[AuditEntry]("Action", lambda entry: phrase(entry.action), 135),
    Column[AuditEntry]("Subject", words.subject, 150),
    Column[AuditEntry](
        "Outcome", lambda e: phrase(e.outcome), 150, lambda e: OUTCOME_TONES.get(e.outcome, Tone.PLAIN)
    ),
    Column[AuditEntry]("Score", lambda entry: "" if entry.score is None else f"{entry.score:.1f}", 70),
    Column[AuditEntry](
        "Detail", lambda entry: " · ".join(filter(None, [phrase(entry.reason), entry.detail]))
    ),
    Column[AuditEntry]("Operator", attrgetter("operator"), 130),
]


class HistoryScreen(Screen):
    def __init__(self, station: Station) -> None:
        super().__init__(station)
        self.subject = Field("Subject id", "Subject id")
        self.subject.setClearButtonEnabled(True)
        self.outcome = Choice(
            "Outcome", [("Any outcome", None), *((phrase(name), str(name)) for name in OUTCOME_TONES)]
        )
        self.since, self.until = OptionalDate("First day", "From"), OptionalDate("Last day", "To")
        self.table = PagedTable(station.tasks, "Audit trail", COLUMNS, attrgetter("number"))
        self.total = label(role="muted")
        self.verify = button("Verify the trail", self._verify)
        self.record = button("Record as PDF…", self._write_record)
        self.record.setToolTip("One page about the selected check")
        self.export = button("Export CSV…", self._export, icon="export")
        filters = row((self.subject, 1), self.outcome, self.since, self.until)
        self.arrange(
            "History", column(filters, (self.table, 1)), self.total, self.verify, self.record, self.export
        )
        for changed in (
            self.subject.textChanged,
            self.outcome.currentIndexChanged,
            self.since.changed,
            self.until.changed,
        ):
            changed.connect(self._load)
        self.table.selection_changed.connect(self._show_selected)
        self.table.records.loaded.connect(self._show_total)
        self._load()
        self._show_selected()

    def enter(self) -> None:
        super().enter()
        self.subject.setFocus()

    def refresh(self) -> None:
        self.table.records.reload()

    def turn_to(self, subject: str) -> None:
        self.subject.setText(subject)

    @property
    def _filter(self) -> AuditFilter:
        return AuditFilter(self.subject.value or None, self.since.value, self.until.value, self.outcome.value)

    def _load(self) -> None:
        audit, wanted = self.registry.audit, self._filter
        unfiltered = "Nothing has happened yet. Every enrollment, check and change will be listed here."
        filtered = "No entry fits. Type a subject's whole id, or widen the filters."
        query = Query(partial(audit.count, wanted), partial(audit.entries, wanted))
        self.table.load(query, unfiltered if wanted == AuditFilter() else filtered)

    def _show_total(self) -> None:
        self.total.setText(counted(self.table.records.total, "entry", "entries"))

    def _show_selected(self) -> None:
        self.record.setEnabled(self.table.selected is not None and self.table.selected.action in CHECKS)

    def _verify(self) -> None:
        self.station.tasks.run(
            self.registry.audit.verify,
            lambda count: self.station.notify(
                f"The audit trail is intact: {counted(count, 'entry', 'entries')}."
            ),
        )

    def _export(self) -> None:
        if file := files.choose_destination(self, "Export the entries that fit the filters", "history.csv"):
            self.station.change(
                partial(self.registry.audit.export, file, self._filter, replace=True), f"Exported {file}."
            )

    def _write_record(self) -> None:
        entry = self.table.selected
        if entry and (file := files.choose_destination(self, "Save the record", f"check-{entry.number}.pdf")):
            self.station.change(partial(write_record, self.registry, entry, file), f"Saved {file}.")
