"""One subject: who they are, their captures, and what can be done to them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from enrollment_db import Permission, Status, Subject
from gui.station import Station
from gui.subjects import actions, erasing
from gui.subjects.capture_viewer import CaptureViewer
from gui.theme import Tone
from gui.widgets.controls import button, label, menu_button, paragraph, set_tone
from gui.widgets.layout import column, row
from gui.wording.phrases import day, moment, phrase

STATUS_TONES = {
    Status.ACTIVE: Tone.GOOD,
    Status.LOCKED: Tone.WARN,
    Status.SUSPENDED: Tone.BAD,
    Status.EXPIRED: Tone.BAD,
    Status.SET_ASIDE: Tone.MUTED,
}


class SubjectPanel(QWidget):
    def __init__(self, station: Station) -> None:
        super().__init__()
        self.subject: Subject | None = None
        self._station = station
        self.name, self.status = paragraph(role="heading"), label(role="strong")
        self.facts = paragraph(role="small")
        self.viewer = CaptureViewer(station)
        self.edit = button("Edit…", partial(self._ask, actions.edit))
        self.suspend = button("Suspend", self._suspend_or_resume)
        self.unlock = button("Unlock", self._unlock)
        more: dict[str, tuple[Permission, Callable[[], object]]] = {
            "Add a capture": (Permission.ENROLL, partial(self._go, "Enroll")),
            "Set a PIN…": (Permission.EDIT, partial(self._ask, actions.set_pin)),
            "Show history": (Permission.READ_TRAIL, partial(self._go, "History")),
            "Show consent": (Permission.LIST_SUBJECTS, partial(self._ask, actions.show_consent)),
            "Export their data…": (Permission.EXPORT_SUBJECT, partial(self._ask, actions.export)),
            "Erase…": (Permission.ERASE, partial(self._ask, erasing.erase)),
        }
        self.more = menu_button("More", {text: run for text, (_, run) in more.items()})
        self._needs = dict(
            zip(self.more.menu().actions(), (needs for needs, _ in more.values()), strict=True)
        )
        self._no_pictures = paragraph(
            "A door holds no pictures. See and edit them at a desk.", "muted", centered=True
        )
        buttons = row(*((widget, 1) for widget in (self.edit, self.suspend, self.unlock, self.more)), gap=6)
        self.setLayout(
            column(
                column(row((self.name, 1), self.status), self.facts, gap=4),
                (self.viewer, 1),
                (self._no_pictures, 1),
                buttons,
            )
        )

    def show_subject(self, subject: Subject | None) -> None:
        self.subject = subject
        offers = self._station.offers
        shows_pictures = offers(Permission.SEE_PICTURES)
        self.viewer.show_subject(subject.id if subject and shows_pictures else "")
        self.viewer.setVisible(shows_pictures)
        self._no_pictures.setVisible(not shows_pictures)
        self.edit.setVisible(offers(Permission.EDIT))
        for entry, permission in self._needs.items():
            entry.setVisible(offers(permission))
        if subject is None:
            return
        self.name.setText(subject.name or subject.id)
        self.status.setText(phrase(subject.status))
        set_tone(self.status, STATUS_TONES[subject.status])
        groups = f"Groups: {', '.join(subject.groups)}" if subject.groups else "In no group"
        facts = [
            f"Id {subject.id} · enrolled {day(subject.enrolled_at)}",
            f"{groups} · {'PIN set' if subject.has_pin else 'no PIN'}",
            f"Kept until {day(subject.expires_at)}"
            + (f" · end date {day(subject.end_date)}" if subject.end_date else ""),
        ]
        if subject.status is Status.LOCKED and subject.locked_until:
            facts.append(f"Locked until {moment(subject.locked_until)}")
        self.facts.setText("\n".join(facts))
        action = "Resume" if subject.status is Status.SUSPENDED else "Suspend"
        self.suspend.setText(action)
        self.suspend.setAccessibleName(action)
        self.suspend.setEnabled(subject.status is not Status.SUSPENDED or offers(Permission.EDIT))
        self.unlock.setEnabled(subject.status is Status.LOCKED)

    def _ask(self, question: Callable[[QWidget, Station, Subject], None]) -> None:
        if self.subject:
            question(self, self._station, self.subject)

    def _go(self, screen: str) -> None:
        if self.subject:
            self._station.screen_requested.emit(screen, self.subject.id)

    def _change(self, change: Callable[[str], object], verb: str) -> None:
        if self.subject:
            self._station.change(partial(change, self.subject.id), f"{verb} {self.subject.id}.")

    def _suspend_or_resume(self) -> None:
        subjects = self._station.registry.subjects
        if self.subject and self.subject.status is Status.SUSPENDED:
            self._change(subjects.resume, "Resumed")
        else:
            self._change(subjects.suspend, "Suspended")

    def _unlock(self) -> None:
        self._change(self._station.registry.subjects.unlock, "Unlocked")
