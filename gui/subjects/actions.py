"""The questions that changes to one subject ask."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from enrollment_db import Capture, Subject
from enrollment_db.support import text
from gui.station import Station
from gui.widgets import files
from gui.widgets.consent import consent_editor
from gui.widgets.controls import button
from gui.widgets.dates import OptionalDate
from gui.widgets.form import Form
from gui.widgets.passphrases import NewPassphrase
from gui.wording.phrases import GROUPS_HINT, moment


def edit(parent: QWidget, station: Station, subject: Subject) -> None:
    form = Form(parent, "Edit subject")
    new_id, name = form.add_field("Subject id", subject.id), form.add_field("Name", subject.name)
    groups = form.add_field("Groups", ", ".join(subject.groups))
    groups.setPlaceholderText(GROUPS_HINT)
    end = OptionalDate("End date", "Deny checks after", subject.end_date)
    form.add(end)

    def save(groups: str, **typed: Any) -> None:
        station.registry.subjects.edit(subject, replace(subject, groups=text.groups(groups), **typed))

    def submit() -> None:
        work = partial(save, groups.value, id=new_id.value, name=name.value, end_date=end.value)
        station.perform(form, work, f"Saved {new_id.value}.")

    form.ask("Save", submit)


def set_pin(parent: QWidget, station: Station, subject: Subject) -> None:
    form = Form(
        parent, f"PIN of {subject.id}", "Let the subject type it. It can be replaced, but never shown."
    )
    pin, work = NewPassphrase(form, "New PIN"), partial(station.registry.subjects.set_pin, subject.id)
    if subject.has_pin:
        remove = partial(station.perform, form, partial(work, None), f"Removed the PIN of {subject.id}.")
        form.add_aside(button("Remove the PIN", remove, "link"))
    pin.ask(
        "Set PIN", station.supervision.run, work, lambda _: station.changed(f"Set the PIN of {subject.id}.")
    )


def remove_capture(parent: QWidget, station: Station, capture: Capture) -> None:
    form = Form(
        parent, "Remove this capture?", "Its image and template leave the store. This cannot be undone."
    )
    work = partial(station.registry.subjects.remove_capture, capture.id)
    form.ask(
        "Remove", partial(station.perform, form, work, f"Removed a capture of {capture.subject}."), "danger"
    )


def export(parent: QWidget, station: Station, subject: Subject) -> None:
    if file := files.choose_destination(parent, "Export the subject's data, unencrypted", "subject.zip"):
        station.change(
            partial(station.registry.subjects.export, subject.id, file, replace=True), f"Exported to {file}."
        )


def show_consent(parent: QWidget, station: Station, subject: Subject) -> None:
    consent = subject.consent
    form = Form(parent, "Consent", f"Recorded by {consent.operator} at {moment(consent.time)}.")
    wording = consent_editor(consent.text)
    wording.setReadOnly(True)
    wording.setFixedHeight(160)
    form.add(wording)
    form.dismiss.setText("Close")
    form.present()
