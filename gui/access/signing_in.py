"""Signing in: on the page that covers a locked window, and as a change of shift."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from enrollment_db import Registry
from enrollment_db.access.session import SUPERVISOR
from gui.station import Station
from gui.station.state import State
from gui.tasks import LatestTask, explain
from gui.theme import Tone
from gui.widgets.controls import Field, button, label, logo, paragraph, set_tone
from gui.widgets.form import Form
from gui.widgets.layout import STRETCH, captioned, card, column, row
from gui.widgets.passphrases import NewPassphrase

CARD_WIDTH = 420


def _sign_in(registry: Registry, name: str, passphrase: str) -> State:
    registry.operators.sign_in(name, passphrase, record=True)
    return State.read(registry)


def sign_out(station: Station) -> None:
    station.supervision.sign_out()
    station.take_state(station.state.signed_out())


class SignInPage(QWidget):
    signed_in = Signal()

    def __init__(self, station: Station) -> None:
        super().__init__()
        self._station, self._work = station, LatestTask(station.tasks)
        self.name, self.passphrase = Field("Account"), Field("Passphrase", secret=True)
        self._why, self._problem = paragraph(role="muted"), paragraph()
        self._problem.setFixedHeight(54)
        set_tone(self._problem, Tone.BAD)
        self._submit = button("Sign in", self._sign_in, "primary")
        self._forgot = button("Forgot the supervisor passphrase?", station.supervision.recover, "link")
        form = card(
            row(logo(40), label("RetinaID", "title"), STRETCH),
            self._why,
            captioned(self.name),
            captioned(self.passphrase),
            self._submit,
            self._problem,
            row(self._forgot, STRETCH),
            width=CARD_WIDTH,
        )
        self.setLayout(column(STRETCH, row(STRETCH, form, STRETCH), STRETCH))
        self.name.returnPressed.connect(self.passphrase.setFocus)
        self.passphrase.returnPressed.connect(self._sign_in)

    def ask(self) -> None:
        state = self._station.state
        name = state.operator.name if state.operator else ""
        locked = "Locked. Sign in to go on where you stopped, or under another account."
        self._why.setText(locked if name else f"Sign in at {state.settings.station}.")
        self._forgot.setVisible(state.has_supervisor)
        self._problem.clear()
        self.name.setText(name)
        self.passphrase.clear()
        (self.passphrase if name else self.name).setFocus()

    def _sign_in(self) -> None:
        if self.passphrase.text() and not self._work.busy:
            work = partial(_sign_in, self._station.registry, self.name.value, self.passphrase.text())
            self._problem.clear()
            self._submit.setEnabled(False)
            self._work.follow(work, self._succeed, self._fail)
            self.passphrase.clear()

    def _succeed(self, state: State) -> None:
        self._submit.setEnabled(True)
        self._station.take_state(state)
        self.signed_in.emit()

    def _fail(self, error: Exception) -> None:
        self._submit.setEnabled(True)
        self._problem.setText(explain(error))
        self.passphrase.setFocus()


def change_shift(parent: QWidget, station: Station) -> None:
    """Checks go on meanwhile, and until it succeeds, the operator before stays signed in."""
    form = Form(parent, "Change shift", "From now on, the audit trail names you.")
    has_accounts, registry = station.state.has_accounts, station.registry
    name = form.add_field("Account" if has_accounts else "Your name")
    passphrase = form.add_field("Passphrase", secret=True) if has_accounts else None

    def rename(name: str) -> State:
        registry.settings.update(operator=name)
        return State.read(registry)

    def submit() -> None:
        if not name.value:
            form.fail("Enter your name.")
        elif passphrase is None:
            form.perform(station.tasks.run, partial(rename, name.value), station.take_state)
        else:
            if passphrase.text():
                work = partial(_sign_in, registry, name.value, passphrase.text())
                form.perform(station.tasks.run, work, station.take_state)
            passphrase.clear()
            passphrase.setFocus()

    form.ask("Start my shift", submit)


def change_passphrase(parent: QWidget, station: Station, name: str) -> None:
    if name == SUPERVISOR:
        station.supervision.set_passphrase(station.look_for_changes)
        return
    form = Form(parent, f"New passphrase for {name}", "Use at least 8 characters.")
    NewPassphrase(form, "New passphrase").ask(
        "Set passphrase",
        station.supervision.run,
        partial(station.registry.operators.set_passphrase, name),
        lambda _: station.changed(f"{name} has a new passphrase."),
    )
