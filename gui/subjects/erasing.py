"""Erasing subjects, and the receipts by which those entries can be found."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from engine.documents.tables import write_table
from enrollment_db import AuditEntry, Status, Subject
from enrollment_db.support.text import listed
from gui.station import Station
from gui.widgets import files
from gui.widgets.controls import button
from gui.widgets.form import Form
from gui.wording.phrases import counted, moment

FOR_GOOD = "This cannot be undone. The audit trail keeps its entries, but no longer says whose they are."
NAMED = 12
"""The ids that a question lists: about two lines of the dialog."""
Receipt = tuple[str, AuditEntry]
"""The id that was erased, and the erasure's entry."""


def erase(parent: QWidget, station: Station, subject: Subject) -> None:
    text = f"Their name, consent and {counted(subject.captures, 'capture')} leave the store. {FOR_GOOD}"
    form = Form(parent, f"Erase {subject.id}?", text)

    def erased(entry: AuditEntry) -> None:
        station.changed(f"Erased {subject.id}.")
        ReceiptsDialog(parent, station, [(subject.id, entry)])

    work = partial(station.registry.subjects.erase, subject.id)
    form.ask("Erase", partial(form.perform, station.supervision.run, work, erased), "danger")


def purge_expired(parent: QWidget, station: Station) -> None:
    subjects = station.registry.subjects

    def ask(expired: list[Subject], warning: str) -> None:
        if not expired:
            station.notify("No subject has expired.")
            return
        names = listed([subject.id for subject in expired], NAMED)
        form = Form(parent, f"Erase {counted(len(expired), 'expired subject')}?", f"{names}. {FOR_GOOD}")
        form.fail(warning)
        news = "Erased the expired subjects."
        form.ask("Erase them", partial(station.perform, form, subjects.purge_expired, news), "danger")

    station.tasks.run(
        lambda: (subjects.search(status=Status.EXPIRED, limit=-1), subjects.clock_warning()),
        lambda found: ask(*found),
    )


class ReceiptsDialog(Form):
    def __init__(self, parent: QWidget, station: Station, receipts: Sequence[Receipt]) -> None:
        advice = (
            "The store no longer knows whom it erased. Keep this with the request: typed into History, "
            "the receipt finds who erased them, and when."
        )
        super().__init__(parent, "Receipt" + "s" * (len(receipts) > 1), advice, 600)
        self._station = station
        self._rows = [(id, each.receipt, moment(each.time), each.operator) for id, each in receipts]
        lines = (f"{id}: receipt {receipt}, {time}, by {by}" for id, receipt, time, by in self._rows)
        self.text = QPlainTextEdit("\n".join(lines), readOnly=True, tabChangesFocus=True)
        self.text.setAccessibleName("Receipts")
        self.text.setFixedHeight(64 if len(receipts) == 1 else 200)
        self.add(self.text)
        self.add_aside(button("Save…", self._save))
        self.add_aside(button("Copy", lambda: QGuiApplication.clipboard().setText(self.text.toPlainText())))
        self.dismiss.hide()
        self.ask("Done", self.accept)

    def _save(self) -> None:
        if file := files.choose_destination(self, "Save the receipts", "erasure-receipts.csv"):
            write = partial(write_table, columns=("subject", "receipt", "time", "operator"), rows=self._rows)
            work = self._station.writing(file, write)
            self.perform(self._station.tasks.run, work, lambda _: self._station.notify(f"Saved {file}."))
