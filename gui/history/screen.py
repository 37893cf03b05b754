"""History: the audit trail, filtered, exported and verified."""

import re
from functools import partial
from operator import attrgetter

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut

from enrollment_db import AuditEntry, AuditFilter
from gui.history.record import write_record
from gui.screen import Screen
from gui.station import Station
from gui.tasks import LatestTask
from gui.widgets import files
from gui.widgets.controls import Choice, Field, button, label, paragraph
from gui.widgets.layout import column, row
from gui.widgets.period import ANY_TIME, Period
from gui.widgets.table import PagedTable
from gui.widgets.table_model import Column, Query
from gui.wording import trail
from gui.wording.phrases import counted, moment

LET_IN = "let_in"
RECEIPT = re.compile(r"[0-9a-f]{20}")
NOTHING_YET = "Nothing has happened yet. Every enrollment, check and change will be listed here."
NONE_FITS = "No entry fits. Widen the filters."
IF_ERASED = (
    " The trail no longer knows an erased subject's id or name: type the erasure's receipt, "
    "or choose the action Erasure and the day."
)
COLUMNS = [
    Column[AuditEntry]("Time", lambda entry: moment(entry.time), 166),
    Column[AuditEntry]("Subject", trail.subject, share=9),
    Column[AuditEntry]("Name", attrgetter("name"), share=13),
    Column[AuditEntry]("Action", trail.action, 142),
    Column[AuditEntry]("Outcome", trail.outcome, 138, trail.tone),
    Column[AuditEntry]("Station", attrgetter("station"), share=8),
    Column[AuditEntry]("Operator", attrgetter("operator"), share=8),
    Column[AuditEntry]("Detail", trail.detail, share=15),
]


def _filter_choice(name: str, options: dict[str, str]) -> Choice:
    choice = Choice(
        name, [(f"Any {name.lower()}", None), *((text, value) for value, text in options.items())]
    )
    choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    choice.setMinimumContentsLength(8)
    choice.setMaxVisibleItems(16)
    return choice


class HistoryScreen(Screen):
    def __init__(self, station: Station) -> None:
        super().__init__(station)
        self.search = Field("Search", "Name, id, group or receipt")
        self.search.setClearButtonEnabled(True)
        self.period = Period(ANY_TIME)
        outcomes = {LET_IN: "Let in: matched or admitted"} | {k: v[0] for k, v in trail.OUTCOMES.items()}
        self.outcome, self.action = (
            _filter_choice("Outcome", outcomes),
            _filter_choice("Action", trail.ACTIONS),
        )
        self.place, self.operator = _filter_choice("Station", {}), _filter_choice("Operator", {})
        self._choices = self.outcome, self.action, self.place, self.operator
        self._naming = LatestTask(station.tasks)
        self.table = PagedTable(station.tasks, "Audit trail", COLUMNS, attrgetter("number"))
        self.total, self.entry = label(role="muted"), paragraph(role="status")
        self.entry.setFixedHeight(52)
        self.entry.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.verify = button("Verify the trail", self._verify)
        self.record = button("Record as PDF…", self._write_record)
        self.record.setToolTip("One page about the selected entry")
        self.export = button("Export CSV…", self._export, icon="export")
        first = row((self.search, 1), self.period, gap=6)
        second = row(
            *((each, 1) for each in self._choices), button("Clear filters", self._clear, "link"), gap=6
        )
        body = column(first, second, (self.table, 1), row((self.entry, 1), self.record), gap=6)
        self.arrange("History", body, self.total, self.verify, self.export)
        for changed in self.search.textChanged, self.period.changed, *(c.activated for c in self._choices):
            changed.connect(self._load)
        self.table.selection_changed.connect(self._show_selected)
        self.table.records.loaded.connect(self._show_total)
        QShortcut(QKeySequence.StandardKey.Find, self).activated.connect(self.search.setFocus)
        self._show_selected()

    def enter(self) -> None:
        self.period.show_period(self.period.choice.value)
        self._load()
        audit = self.registry.audit
        self._naming.replace(lambda: (audit.stations(), audit.operators()), self._offer_names)
        self.search.setFocus()

    def refresh(self) -> None:
        self.table.records.reload()

    def turn_to(self, subject: str) -> None:
        self._clear()
        self.search.setText(subject)

    @property
    def _filter(self) -> AuditFilter:
        since, until = self.period.days or (None, None)
        typed, outcome = self.search.value, self.outcome.value
        receipt = RECEIPT.search(typed.lower()) if "receipt" in typed or len(typed) == 20 else None
        return AuditFilter(
            since=since,
            until=until,
            outcome=None if outcome == LET_IN else outcome,
            let_in=outcome == LET_IN,
            action=self.action.value,
            operator=self.operator.value,
            station=self.place.value,
            receipt=receipt[0] if receipt else None,
            who=None if receipt else typed or None,
        )

    def _offer_names(self, names: tuple[list[str], list[str]]) -> None:
        for choice, found in zip((self.place, self.operator), names, strict=True):
            chosen = choice.value
            choice.offer([(choice.itemText(0), None), *((name, name) for name in found)])
            choice.select(chosen if chosen in found else None)

    def _clear(self) -> None:
        for choice in self._choices:
            choice.select(None)
        self.period.show_period(ANY_TIME)
        self.search.clear()
        self._load()

    def _load(self) -> None:
        audit, wanted = self.registry.audit, self._filter
        empty = NOTHING_YET if wanted == AuditFilter() else NONE_FITS + IF_ERASED * bool(wanted.who)
        self.table.load(Query(partial(audit.count, wanted), partial(audit.entries, wanted)), empty)

    def _show_total(self) -> None:
        self.total.setText(counted(self.table.records.total, "entry", "entries"))

    def _show_selected(self) -> None:
        entry = self.table.selected
        self.record.setEnabled(entry is not None)
        self.entry.setText(trail.in_full(entry) if entry else "Select an entry to read all of it.")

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
        if entry and (file := files.choose_destination(self, "Save the record", f"entry-{entry.number}.pdf")):
            work = self.station.writing(file, partial(write_record, self.registry, entry))
            self.station.change(work, f"Saved {file}.")
