"""Asking for the supervisor passphrase when the Registry demands it, and setting or recovering it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from engine.errors import RetinaIDError
from enrollment_db import Registry, SupervisorRequired
from gui.tasks import Failed, Result, Tasks
from gui.widgets.controls import button, paragraph
from gui.widgets.form import Form
from gui.widgets.layout import STRETCH, card, row

STAY_MINUTES = 5


class NotSignedIn(RetinaIDError):
    """The operator closed the passphrase prompt."""

    reason = "supervisor_required"


class NewPassphrase:
    """A passphrase typed twice."""

    def __init__(self, form: Form, name: str) -> None:
        self._form = form
        self.first = form.add_field(name, secret=True)
        self.second = form.add_field("The same again", secret=True)

    def confirmed(self) -> str | None:
        if self.first.text() == self.second.text():
            return self.first.text()
        self._form.fail("The two passphrases differ. Type them again.")
        return None


class Supervision(QObject):
    staying_changed = Signal()

    def __init__(self, registry: Registry, tasks: Tasks) -> None:
        super().__init__()
        self.window: QWidget | None = None
        self.may_stay = True
        """Not at a checkpoint, where the next person would find the supervisor signed in."""
        self._supervisor, self._tasks = registry.supervisor, tasks
        self._stay = QTimer(self, singleShot=True, interval=STAY_MINUTES * 60_000)
        self._stay.timeout.connect(self.sign_out)

    @property
    def staying(self) -> bool:
        return self._stay.isActive()

    def sign_out(self) -> None:
        self._stay.stop()
        self._supervisor.sign_out()
        self.staying_changed.emit()

    def run(self, work: Callable[[], Result], done: Callable[[Result], object], failed: Failed) -> None:
        """Run work in the background. If the Registry wants the supervisor, ask, and run it again."""

        def run_signed_in() -> None:
            self._tasks.run(work if self.staying else partial(self._then_sign_out, work), done, failed)

        def refused(error: Exception) -> None:
            if isinstance(error, SupervisorRequired):
                self._ask(
                    str(error),
                    run_signed_in,
                    partial(failed, NotSignedIn("Nothing was done: this needs the supervisor.")),
                )
            else:
                failed(error)

        self._tasks.run(work, done, refused)

    def set_passphrase(self, done: Callable[[], object]) -> None:
        purpose = "It guards enrolling, unlocking, erasing, exports, settings and leaving checkpoint mode."
        form = Form(self.window, "Set the supervisor passphrase", f"{purpose} Use at least 8 characters.")
        self._ask_for_new(form, lambda new: partial(self._supervisor.set_passphrase, new), done)

    def _then_sign_out(self, work: Callable[[], Result]) -> Result:
        try:
            return work()
        finally:
            self._supervisor.sign_out()

    def _ask(self, why: str, signed_in: Callable[[], None], declined: Callable[[], object]) -> None:
        form = Form(self.window, "Supervisor needed", why)
        passphrase = form.add_field("Supervisor passphrase", secret=True)
        stay = QCheckBox(f"Stay signed in for {STAY_MINUTES} minutes")
        stay.setHidden(not self.may_stay)
        form.add(row(stay, STRETCH, button("Forgot it?", self._recover, "link")))

        def accepted(_: None) -> None:
            if stay.isChecked():
                self._stay.start()
                self.staying_changed.emit()
            signed_in()

        def submit() -> None:
            passphrase.selectAll()
            form.perform(self._tasks.run, partial(self._supervisor.sign_in, passphrase.text()), accepted)

        form.rejected.connect(declined)
        form.ask("Continue", submit)

    def _recover(self) -> None:
        form = Form(self.window, "Recover the passphrase", "The code was shown when the passphrase was set.")
        code = form.add_field("Recovery code")
        self._ask_for_new(form, lambda new: partial(self._supervisor.recover, code.value, new), lambda: None)

    def _ask_for_new(
        self, form: Form, setter: Callable[[str], Callable[[], str]], done: Callable[[], object]
    ) -> None:
        passphrase = NewPassphrase(form, "New supervisor passphrase")

        def show_code(code: str) -> None:
            self.sign_out()
            _recovery_notice(self.window, code).finished.connect(lambda: done())

        def submit() -> None:
            if (new := passphrase.confirmed()) is not None:
                form.perform(self.run, setter(new), show_code)

        form.ask("Set passphrase", submit)


def _recovery_notice(parent: QWidget | None, code: str) -> Form:
    advice = "It is the only way to replace a forgotten passphrase, and it is not shown again."
    form = Form(parent, "Write down the recovery code", f"{advice} Keep it away from this computer.")
    shown = paragraph(code, "heading", centered=True)
    shown.setObjectName("code")
    shown.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    form.add(card(shown))
    form.dismiss.hide()
    form.ask("I have written it down", form.accept)
    return form
