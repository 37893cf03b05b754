"""One change to many subjects, who are selected or listed in a CSV file."""

import threading
from collections.abc import Iterator, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from engine.errors import RetinaIDError
from enrollment_db import AccessRefused, Change, ChangeRow, StoreError, read_changes
from enrollment_db.support.text import listed
from gui.dialogs.batch import BatchDialog, Refusal
from gui.station import Station
from gui.subjects.erasing import FOR_GOOD, NAMED, Receipt, ReceiptsDialog
from gui.widgets import files
from gui.widgets.controls import Choice, paragraph
from gui.widgets.form import Form
from gui.widgets.layout import captioned
from gui.wording.phrases import counted

WORDS = {
    Change.SUSPEND: ("Suspend", "suspended", "subject"),
    Change.RESUME: ("Resume", "resumed", "subject"),
    Change.UNLOCK: ("Unlock", "unlocked", "subject"),
    Change.RENAME: ("Rename", "renamed", "subject, and new_id or name"),
    Change.END_DATE: ("Set the end date of", "changed", "subject and end_date (2031-12-31, or none)"),
    Change.GROUPS: ("Set the groups of", "changed", "subject and groups (with commas, or none)"),
    Change.ERASE: ("Erase", "erased", "subject"),
}
"""What is done, what has then become of a subject, and the columns of its CSV file."""


def from_csv(parent: QWidget, station: Station) -> None:
    form = Form(
        parent, "Changes from a CSV file", "You will see whom the file lists before anything changes."
    )
    offered = [change for change in Change if station.offers(change.permission)]
    choice = Choice("Change", [(f"{WORDS[change][0]} subjects", change) for change in offered])
    columns = paragraph(role="small")

    def show_columns() -> None:
        columns.setText(f"Columns: {WORDS[choice.value][2]}.")

    def choose() -> None:
        if path := files.choose_file(form, "Choose the CSV file", files.TABLES):
            read = partial(read_changes, path, choice.value)
            form.perform(station.tasks.run, read, partial(confirm, parent, station, choice.value))

    choice.currentIndexChanged.connect(show_columns)
    show_columns()
    form.add(captioned(choice), columns)
    form.ask("Choose the file…", choose)


def question(parent: QWidget, change: Change, ids: Sequence[str]) -> Form:
    text = f"{listed(ids, NAMED)}. {FOR_GOOD * (change is Change.ERASE)}"
    return Form(parent, f"{WORDS[change][0]} {counted(len(ids), 'subject')}?", text)


def confirm(parent: QWidget, station: Station, change: Change, rows: Sequence[ChangeRow]) -> None:
    form = question(parent, change, [row.subject for row in rows])
    form.accepted.connect(partial(apply, parent, station, change, rows))
    if change is Change.ERASE:
        form.ask("Erase them", form.accept, "danger")
    else:
        form.ask("Change them", form.accept)


def apply(parent: QWidget, station: Station, change: Change, rows: Sequence[ChangeRow]) -> None:
    receipts: list[Receipt] = []

    def job(cancel: threading.Event) -> Iterator[Refusal | None]:
        """A bad row is refused. A fault of the store, or a lack of rights, stops it all."""
        for row in rows:
            if cancel.is_set():
                return
            try:
                if entry := station.registry.subjects.apply(change, row):
                    receipts.append((row.subject, entry))
            except (AccessRefused, StoreError):
                raise
            except RetinaIDError as error:
                yield Refusal(f"Line {row.line}" if row.line else "", str(error), row.subject)
            else:
                yield None

    verb, done, _ = WORDS[change]
    batch = BatchDialog(parent, station, f"{verb} {counted(len(rows), 'subject')}", done, len(rows), job)
    batch.finished.connect(lambda: ReceiptsDialog(parent, station, receipts) if receipts else None)
