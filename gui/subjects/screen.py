"""Subjects: search the list, and open one."""

from functools import partial
from operator import attrgetter

from PySide6.QtGui import QKeySequence, QShortcut

from enrollment_db import Permission, Status, Subject
from gui.screen import Screen
from gui.station import Station
from gui.subjects import changes, erasing
from gui.subjects.selection_panel import SelectionPanel
from gui.subjects.subject_panel import STATUS_TONES, SubjectPanel
from gui.widgets.controls import Choice, Field, button, label, paragraph
from gui.widgets.layout import PANEL_WIDTH, beside, card, column, row
from gui.widgets.table import PagedTable
from gui.widgets.table_model import Column, Query
from gui.wording.phrases import counted, day, phrase

COLUMNS = [
    Column[Subject]("Id", attrgetter("id"), share=3),
    Column[Subject]("Name", attrgetter("name"), share=5),
    Column[Subject]("Groups", lambda subject: ", ".join(subject.groups), share=3),
    Column[Subject]("Captures", lambda subject: str(subject.captures), 90),
    Column[Subject]("Status", lambda subject: phrase(subject.status), 105, lambda s: STATUS_TONES[s.status]),
    Column[Subject]("Last seen", lambda subject: day(subject.last_match_at), 112),
]


class SubjectsScreen(Screen):
    def __init__(self, station: Station) -> None:
        super().__init__(station)
        self.search = Field("Search", "Search by id, name or group")
        self.search.setClearButtonEnabled(True)
        self.status = Choice(
            "Status", [("Any status", None), *((phrase(status), status) for status in Status)]
        )
        self.table = PagedTable(station.tasks, "Subjects", COLUMNS, attrgetter("pseudonym"))
        self.total = label(role="muted")
        self.table.setSelectionMode(PagedTable.SelectionMode.ExtendedSelection)
        self.subject_panel, self.selection_panel = SubjectPanel(station), SelectionPanel(station)
        self.from_csv = button("Changes from a CSV file…", partial(changes.from_csv, self, station))
        self.purge = button("Erase expired…", partial(erasing.purge_expired, self, station))
        self._placeholder = paragraph(
            "Select a subject. With Ctrl or Shift, select several.", "muted", centered=True
        )
        listing = column(row((self.search, 1), self.status), (self.table, 1))
        panel = card((self._placeholder, 1), (self.subject_panel, 1), (self.selection_panel, 1))
        self.arrange(
            "Subjects", beside(listing, panel, PANEL_WIDTH + 40), self.total, self.from_csv, self.purge
        )
        station.state_changed.connect(self._show_selected)
        self.search.textChanged.connect(self._load)
        self.search.returnPressed.connect(self._select_first)
        self.status.currentIndexChanged.connect(self._load)
        self.table.selection_changed.connect(self._show_selected)
        self.table.records.loaded.connect(
            lambda: self.total.setText(counted(self.table.records.total, "subject"))
        )
        QShortcut(QKeySequence.StandardKey.Find, self).activated.connect(self.search.setFocus)
        self._load()
        self._show_selected()

    def enter(self) -> None:
        super().enter()
        self.search.setFocus()

    def refresh(self) -> None:
        self.table.records.reload()

    def _load(self) -> None:
        subjects, text, status = self.registry.subjects, self.search.value, self.status.value
        query = Query(
            partial(subjects.count, text, status=status), partial(subjects.search, text, status=status)
        )
        nobody = "Nobody is enrolled yet. Go to Enroll to add a subject, or to import many."
        self.table.load(
            query, "No subject fits. Try fewer letters, or any status." if text or status else nobody
        )

    def _select_first(self) -> None:
        """Of the list that this text gives: a scanner's Enter comes before that is loaded."""
        self.table.select_first_once_loaded()
        self._load()
        self.table.setFocus()

    def _show_selected(self) -> None:
        subject, chosen = self.table.selected, self.table.chosen
        self.subject_panel.show_subject(subject)
        self.subject_panel.setVisible(subject is not None)
        self.selection_panel.setVisible(len(chosen) > 1)
        self.selection_panel.show_subjects(chosen)
        self._placeholder.setVisible(not chosen)
        self.purge.setVisible(self.station.offers(Permission.ERASE))
