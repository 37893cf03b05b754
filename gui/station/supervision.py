"""Asking for a supervisor when the Registry demands one, and setting or recovering their passphrase."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from engine.errors import RetinaIDError
from enrollment_db import AccessRefused, Registry, SupervisorRequired
from gui.tasks import Failed, Result, Tasks
from gui.widgets.controls import button
from gui.widgets.form import Form
from gui.widgets.layout import STRETCH, row
from gui.widgets.passphrases import NewPassphrase, show_recovery_code

STAY_MINUTES = 5
"""Enough for a few changes in a row, and over soon after the supervisor walks away."""


class Declined(RetinaIDError):
    """The operator closed the passphrase prompt."""

    reason = "supervisor_required"


class Supervision(QObject):
    began = Signal()
    """The operator has asked for something."""
    staying_changed = Signal()

    def __init__(self, registry: Registry, tasks: Tasks) -> None:
        super().__init__()
        self.window: QWidget | None = None
        self.may_stay = True
        """Not at a checkpoint, where the next person would find the supervisor signed in."""
        self._supervisor, self._operators, self._tasks = registry.supervisor, registry.operators, tasks
        self._stay = QTimer(self, singleShot=True, interval=STAY_MINUTES * 60_000)
        self._stay.timeout.connect(self.sign_out)

    @property
    def staying(self) -> bool:
        """Whether the supervisor passphrase holds for now, in a store without named accounts."""
        return self._stay.isActive()

    def sign_out(self) -> None:
        self._stay.stop()
        self._supervisor.sign_out()
        self.staying_changed.emit()

    def stop_counting(self) -> None:
        """Once there are named accounts, the supervisor is signed in like any of them."""
        self._stay.stop()

    def run(self, work: Callable[[], Result], done: Callable[[Result], object], failed: Failed) -> None:
        """Run work in the background. If the Registry wants someone's approval, ask, and run it again."""

        def refused(error: Exception) -> None:
            if not isinstance(error, AccessRefused):
                failed(error)
                return
            ask = self._ask_passphrase if isinstance(error, SupervisorRequired) else self._ask_approval
            declined = Declined(f"Nothing was done. {error}")
            ask(str(error), work, done, failed).rejected.connect(partial(failed, declined))

        self.began.emit()
        self._tasks.run(work, done, refused)

    def set_passphrase(self, done: Callable[[], object]) -> None:
        def set_it(new: str) -> str:
            code = self._supervisor.set_passphrase(new)
            if not self._operators.in_use:
                self._tasks.post(self.sign_out)
            return code

        purpose = "It guards enrolling, unlocking, erasing, exports, settings and leaving checkpoint mode."
        form = Form(self.window, "Set the supervisor passphrase", f"{purpose} Use at least 8 characters.")
        self._ask_for_new(form, set_it, done)

    def recover(self) -> None:
        text = "The code was shown when the passphrase was set."
        form = Form(self.window, "Recover the supervisor passphrase", text)
        code = form.add_field("Recovery code")

        def recover(new: str) -> str:
            next_code = self._supervisor.recover(code.value, new)
            self._tasks.post(self.sign_out)
            return next_code

        self._ask_for_new(form, recover, lambda: None)

    def _then_sign_out(self, work: Callable[[], Result]) -> Result:
        try:
            return work()
        finally:
            self._supervisor.sign_out()

    def _ask_passphrase(
        self, why: str, work: Callable[[], Result], done: Callable[[Result], object], failed: Failed
    ) -> Form:
        form = Form(self.window, "Supervisor needed", why)
        passphrase = form.add_field("Supervisor passphrase", secret=True)
        stay = QCheckBox(f"Stay signed in for {STAY_MINUTES} minutes")
        stay.setHidden(not self.may_stay)
        form.add(row(stay, STRETCH, button("Forgot it?", self.recover, "link")))

        def accepted(_: None) -> None:
            if stay.isChecked():
                self._stay.start()
                self.staying_changed.emit()
            self._tasks.run(work if self.staying else partial(self._then_sign_out, work), done, failed)

        def submit() -> None:
            passphrase.selectAll()
            form.perform(self._tasks.run, partial(self._supervisor.sign_in, passphrase.text()), accepted)

        form.ask("Continue", submit)
        return form

    def _ask_approval(
        self, why: str, work: Callable[[], Result], done: Callable[[Result], object], failed: Failed
    ) -> Form:
        """Whoever is signed in stays so. The trail names the one who approves."""
        form = Form(
            self.window,
            "Approval needed",
            f"{why} A colleague with the right to do so can approve it, this once.",
        )
        name, passphrase = form.add_field("Account"), form.add_field("Passphrase", secret=True)

        def approve(name: str, passphrase: str) -> Callable[[], object]:
            """A wrong passphrase or role keeps the form open. Any other outcome is the caller's."""
            with self._operators.approved_by(name, passphrase):
                try:
                    return partial(done, work())
                except AccessRefused:
                    raise
                except Exception as error:
                    return partial(failed, error)

        def submit() -> None:
            if passphrase.text():
                approving = partial(approve, name.value, passphrase.text())
                form.perform(self._tasks.run, approving, lambda report: report())
            passphrase.clear()
            passphrase.setFocus()

        form.ask("Approve", submit)
        return form

    def _ask_for_new(self, form: Form, work: Callable[[str], str], done: Callable[[], object]) -> None:
        def show_code(code: object) -> None:
            show_recovery_code(self.window, str(code)).finished.connect(lambda: done())

        NewPassphrase(form, "New supervisor passphrase").ask("Set passphrase", self.run, work, show_code)
