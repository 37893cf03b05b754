"""Recording that the operator let someone in without a match."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from enrollment_db import Admission
from gui.station import Station
from gui.widgets.form import Form


def ask_admission(
    parent: QWidget, station: Station, subject: str, done: Callable[[Admission], object]
) -> None:
    form = Form(
        parent, "Admit manually", "The audit trail records this as your decision, and never as a match."
    )
    who = form.add_field("Subject id, if enrolled", subject)
    reason = form.add_field("Reason")

    def submit() -> None:
        form.perform(
            station.supervision.run,
            partial(station.registry.checks.admit, who.value or None, reason.value),
            done,
        )

    form.ask("Record admission", submit)
    reason.setFocus()
