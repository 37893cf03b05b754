"""What a guard decides without the camera: to let someone in, to suspend them, or to end a lock."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from enrollment_db import Admission
from gui.station import Station
from gui.widgets.form import Form


def ask_admission(
    parent: QWidget, station: Station, subject: str, done: Callable[[Admission], object]
) -> None:
    text = "The audit trail records this as your decision, and never as a match."
    if station.outage:
        text += " Without the server, this station cannot tell whether they are suspended."
    form = Form(parent, "Admit manually", text)
    who = form.add_field("Subject id, if enrolled", subject)
    reason = form.add_field("Reason")

    def submit() -> None:
        admit = partial(station.registry.checks.admit, who.value or None, reason.value)
        form.perform(station.supervision.run, admit, done)

    form.ask("Record admission", submit)
    reason.setFocus()


def ask_suspension(parent: QWidget, station: Station, subject: str) -> None:
    text = "Every station denies them from their next check, until an enroller or a supervisor resumes them."
    form = Form(parent, "Suspend a subject", text)
    who, suspend = form.add_field("Subject id", subject), station.registry.subjects.suspend
    form.ask(
        "Suspend",
        lambda: station.perform(form, partial(suspend, who.value), f"Suspended {who.value}."),
        "danger",
    )


def ask_unlock(parent: QWidget, station: Station, subject: str) -> None:
    """Without a subject, it is this station's Identify that is locked."""
    registry, locked = station.registry, subject or "Identify"
    work = partial(registry.subjects.unlock, subject) if subject else registry.checks.unlock_searches
    form = Form(parent, f"Unlock {locked}?", "The failed attempts behind the lock are forgotten.")
    form.ask("Unlock", partial(station.perform, form, work, f"Unlocked {locked}."))
