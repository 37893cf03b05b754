"""Enrolling many subjects from a CSV file, or from a folder for each."""

import threading
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from enrollment_db import ImportRow, read_import_csv, read_import_folders
from enrollment_db.support import text
from gui.dialogs.batch import BatchDialog, Refusal
from gui.station import Station
from gui.theme import Tone
from gui.widgets import files
from gui.widgets.consent import ConsentBox
from gui.widgets.controls import Field, paragraph
from gui.widgets.form import Form
from gui.widgets.layout import captioned
from gui.wording.phrases import GROUPS_HINT, counted


def import_csv(parent: QWidget, station: Station) -> None:
    if path := files.choose_file(parent, "Choose a CSV file with the columns file and subject", files.TABLES):
        _read(parent, station, read_import_csv, path)


def import_folders(parent: QWidget, station: Station) -> None:
    if path := files.choose_folder(parent, "Choose the folder that holds a folder for each subject"):
        _read(parent, station, read_import_folders, path)


def _read(parent: QWidget, station: Station, read: Callable[[Path], list[ImportRow]], path: Path) -> None:
    station.tasks.run(partial(read, path), partial(_confirm, parent, station, path))


def _confirm(parent: QWidget, station: Station, path: Path, rows: list[ImportRow]) -> None:
    if not rows:
        station.notify(f"{path} lists no photographs.", Tone.WARN)
        return
    size = f"{counted(len(rows), 'photograph')} of {counted(len({row.subject for row in rows}), 'subject')}"
    form = Form(parent, "Import", f"{path.name} has {size}. Running an import again adds no duplicates.")
    consent = ConsentBox(station.settings.consent_text, "Every one of them has agreed")
    groups = Field("Groups for all of them, besides those in the file", GROUPS_HINT)
    other_eyes = QCheckBox("Add other eyes to subjects who are already enrolled")
    caution = "A new subject's two eyes enroll without this. With it, a mistyped id adds a stranger's eye."
    form.add(captioned(groups), consent, other_eyes, paragraph(caution, "small"))

    def job(wording: str, groups: str, new_eye: bool, cancel: threading.Event) -> Iterator[Refusal | None]:
        for result in station.registry.enrollment.import_rows(
            rows, consent=wording, groups=text.groups(groups), new_eye=new_eye, cancel=cancel
        ):
            yield None if result.enrolled else Refusal(result.source, result.message, result.subject)

    def submit() -> None:
        if consent.given.isChecked():
            form.accept()
            work = partial(job, consent.text, groups.value, other_eyes.isChecked())
            BatchDialog(parent, station, f"Importing {size}", "enrolled", len(rows), work)
        else:
            form.fail("Confirm their consent first.")

    form.ask("Import", submit)
