"""Scheduling, making and restoring backups."""

from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from enrollment_db import RestoreChanges
from enrollment_db.backup.daily import SUFFIX
from gui.station import Station
from gui.widgets import files
from gui.widgets.controls import paragraph
from gui.widgets.form import Form
from gui.widgets.layout import card
from gui.widgets.passphrases import NewPassphrase

KEEP_IT = "A backup cannot be restored without its passphrase, so keep that somewhere safe."


def choose_backup_folder(parent: QWidget) -> Path | None:
    return files.choose_folder(parent, "Choose a folder for daily backups, best on another disk")


def stop_backups(parent: QWidget, station: Station) -> None:
    text = f"The backups in {station.settings.backup_folder} stay, and later erasures no longer reach them."
    form = Form(parent, "Stop daily backups?", text)
    stop = partial(station.registry.backups.schedule, None)
    form.ask("Stop them", partial(station.perform, form, stop, "Daily backups are off."), "danger")


def schedule_backups(parent: QWidget, station: Station) -> None:
    if folder := choose_backup_folder(parent):

        def schedule(passphrase: str) -> None:
            station.registry.backups.schedule(folder, passphrase)
            station.registry.backups.run_daily()

        form = Form(parent, "Back up daily", f"A backup in {folder} follows each day's changes. {KEEP_IT}")
        _ask_passphrase(form, station, "Start daily backups", schedule, f"Daily backups now go to {folder}.")


def back_up(parent: QWidget, station: Station) -> None:
    if file := files.choose_destination(parent, "Save a backup", f"retinaid-{date.today()}{SUFFIX}"):
        form = Form(parent, "Back up now", KEEP_IT)
        create = partial(station.registry.backups.create, file, replace=True)
        _ask_passphrase(form, station, "Back up", create, f"Backed up to {file}.")


def choose_backup(parent: QWidget | None) -> Path | None:
    return files.choose_file(parent, "Restore a backup", f"Backups (*{SUFFIX})")


def restore(parent: QWidget, station: Station) -> None:
    if file := choose_backup(parent):
        form = Form(parent, f"Restore {file.name}", "You will see what it changes before anything does.")
        passphrase = form.add_field("The backup's passphrase", secret=True)
        backups = station.registry.backups

        def submit() -> None:
            work = partial(backups.restore, file, passphrase.text())
            confirm = partial(_confirm, parent, station, "Restore", work, f"Restored {file.name}.")
            form.perform(station.supervision.run, partial(backups.preview, file, passphrase.text()), confirm)

        form.ask("Show the changes", submit)


def undo_restore(parent: QWidget, station: Station) -> None:
    backups = station.registry.backups
    confirm = partial(_confirm, parent, station, "Undo the restore", backups.undo, "Undid the restore.")
    station.supervision.run(backups.preview_undo, confirm, station.report)


def _confirm(
    parent: QWidget,
    station: Station,
    action: str,
    work: Callable[[], object],
    news: str,
    changes: RestoreChanges,
) -> None:
    form = Form(parent, f"{action}?", "No erasure, suspension, end date or audit entry is lost.")
    form.add(card(*map(paragraph, changes.sentences()), gap=8))
    form.ask(action, partial(station.perform, form, work, news), "danger")


def _ask_passphrase(
    form: Form, station: Station, action: str, work: Callable[[str], object], news: str
) -> None:
    passphrase = NewPassphrase(form, "Backup passphrase")
    passphrase.ask(action, station.supervision.run, work, lambda _: station.changed(news))
