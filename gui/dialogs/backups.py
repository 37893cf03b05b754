"""Scheduling, making and restoring backups."""

from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from enrollment_db.backups import SUFFIX
from gui.dialogs.supervisor import NewPassphrase
from gui.station import Station
from gui.widgets import files
from gui.widgets.controls import paragraph
from gui.widgets.form import Form

KEEP_IT = "A backup cannot be restored without its passphrase, so keep that somewhere safe."


def schedule_backups(parent: QWidget, station: Station) -> None:
    if folder := files.choose_folder(parent, "Choose a folder for daily backups, best on another disk"):

        def schedule(passphrase: str) -> None:
            station.registry.backups.schedule(folder, passphrase)
            station.registry.backups.run_daily()

        form = Form(parent, "Back up daily", f"Each day a verified backup goes to {folder}. {KEEP_IT}")
        _ask_passphrase(form, station, "Start daily backups", schedule, f"Daily backups now go to {folder}.")


def back_up(parent: QWidget, station: Station) -> None:
    if file := files.choose_destination(parent, "Save a backup", f"retinaid-{date.today()}{SUFFIX}"):
        form = Form(parent, "Back up now", KEEP_IT)
        create = partial(station.registry.backups.create, file)
        _ask_passphrase(form, station, "Back up", create, f"Backed up to {file}.")


def choose_backup(parent: QWidget | None) -> Path | None:
    return files.choose_file(parent, "Restore a backup", f"Backups (*{SUFFIX})")


def restore(parent: QWidget, station: Station) -> None:
    if file := choose_backup(parent):
        _confirm_restore(parent, station, file)


def _confirm_restore(parent: QWidget, station: Station, file: Path) -> None:
    form = Form(parent, "Replace this store with the backup?")
    loss = "Whoever was enrolled after it was made is lost. Erased and suspended subjects stay so."
    form.add(paragraph(f"{file.name} replaces the subjects that are stored now. {loss}"))
    passphrase = form.add_field("The backup's passphrase", secret=True)

    def submit() -> None:
        work = partial(station.registry.backups.restore, file, passphrase.text())
        form.perform(station.supervision.run, work, lambda _: station.changed(f"Restored {file.name}."))

    form.ask("Replace the store", submit, "danger")


def _ask_passphrase(
    form: Form, station: Station, action: str, work: Callable[[str], object], news: str
) -> None:
    passphrase = NewPassphrase(form, "Backup passphrase")

    def submit() -> None:
        if (chosen := passphrase.confirmed()) is not None:
            form.perform(station.supervision.run, partial(work, chosen), lambda _: station.changed(news))

    form.ask(action, submit)
