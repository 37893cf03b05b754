"""The questions that changes to a subject ask."""

from collections.abc import Callable
from datetime import date
from functools import partial

from PySide6.QtWidgets import QWidget

from enrollment_db import Capture, Status, Subject
from gui.enroll.consent import consent_editor
from gui.station import Station
from gui.theme import Tone
from gui.widgets import files
from gui.widgets.dates import OptionalDate
from gui.widgets.form import Form
from gui.wording import counted, moment

NAMED_IN_PURGE = 12
FOR_GOOD = "This cannot be undone. The audit trail keeps its entries, but no longer says whose they are."


def _confirm(form: Form, station: Station, action: str, work: Callable[[], object], news: str) -> None:
    form.ask(
        action,
        partial(form.perform, station.supervision.run, work, lambda _: station.changed(news)),
        "danger",
    )


def edit(parent: QWidget, station: Station, subject: Subject) -> None:
    form = Form(parent, "Edit subject")
    new_id, name = form.add_field("Subject id", subject.id), form.add_field("Name", subject.name)
    end = OptionalDate("End date", "Deny checks after", subject.end_date)
    form.add(end)
    subjects = station.registry.subjects

    def save(new_id: str, name: str, end_date: date | None) -> None:
        if end_date != subject.end_date:
            subjects.set_end_date(subject.id, end_date)
        if (new_id, name) != (subject.id, subject.name):
            subjects.rename(subject.id, new_id=new_id, name=name)

    def submit() -> None:
        work, news = partial(save, new_id.value, name.value, end.value), f"Saved {new_id.value}."
        form.perform(station.supervision.run, work, lambda _: station.changed(news))

    form.ask("Save", submit)


def erase(parent: QWidget, station: Station, subject: Subject) -> None:
    text = f"Their name, consent and {counted(subject.captures, 'capture')} leave the store. {FOR_GOOD}"
    form = Form(parent, f"Erase {subject.id}?", text)
    _confirm(
        form, station, "Erase", partial(station.registry.subjects.erase, subject.id), f"Erased {subject.id}."
    )


def remove_capture(parent: QWidget, station: Station, capture: Capture) -> None:
    form = Form(
        parent, "Remove this capture?", "Its image and template leave the store. This cannot be undone."
    )
    work = partial(station.registry.subjects.remove_capture, capture.id)
    _confirm(form, station, "Remove", work, f"Removed a capture of {capture.subject}.")


def export(parent: QWidget, station: Station, subject: Subject) -> None:
    if file := files.choose_destination(parent, "Export the subject's data, unencrypted", "subject.zip"):
        station.change(
            partial(station.registry.subjects.export, subject.id, file, replace=True), f"Exported to {file}."
        )


def purge_expired(parent: QWidget, station: Station) -> None:
    subjects = station.registry.subjects

    def ask(count: int, first: list[Subject]) -> None:
        if not count:
            station.notify("No subject has expired.", Tone.GOOD)
            return
        names = ", ".join(subject.id for subject in first) + (" and others" if count > len(first) else "")
        form = Form(parent, f"Erase {counted(count, 'expired subject')}?", f"{names}. {FOR_GOOD}")
        _confirm(form, station, "Erase them", subjects.purge_expired, "Erased the expired subjects.")

    station.tasks.run(
        lambda: (
            subjects.count(status=Status.EXPIRED),
            subjects.search(status=Status.EXPIRED, limit=NAMED_IN_PURGE),
        ),
        lambda found: ask(*found),
    )


def show_consent(parent: QWidget, station: Station, subject: Subject) -> None:
    consent = subject.consent
    form = Form(parent, "Consent", f"Recorded by {consent.operator} at {moment(consent.time)}.")
    text = consent_editor(consent.text)
    text.setReadOnly(True)
    text.setFixedHeight(160)
    form.add(text)
    form.dismiss.setText("Close")
    form.present()
