"""Choosing a passphrase, and the recovery code that comes with the supervisor's."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from gui.widgets.controls import Field, paragraph
from gui.widgets.form import Form, Runner
from gui.widgets.layout import captioned, card, row


class NewPassphrase:
    """A passphrase typed twice."""

    def __init__(self, form: Form, name: str, again: str = "The same again") -> None:
        self._form = form
        self.first, self.second = Field(name, secret=True), Field(again, secret=True)
        form.add(row((captioned(self.first), 1), (captioned(self.second), 1)))

    def confirmed(self) -> str | None:
        if self.first.text() == self.second.text():
            return self.first.text()
        self._form.fail("The two entries differ. Type them again.")
        self.first.setFocus()
        return None

    def ask(
        self, action: str, run: Runner, work: Callable[[str], object], done: Callable[[object], object]
    ) -> None:
        """Open the form, whose work takes the passphrase."""

        def submit() -> None:
            if (chosen := self.confirmed()) is not None:
                self._form.perform(run, partial(work, chosen), done)

        self._form.ask(action, submit)


def show_recovery_code(parent: QWidget | None, code: str) -> Form:
    advice = "It is the only way to replace a forgotten passphrase, and it is not shown again."
    form = Form(parent, "Write down the recovery code", f"{advice} Keep it away from this computer.")
    shown = paragraph(code, "heading", centered=True)
    shown.setObjectName("code")
    shown.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    form.add(card(shown))
    form.dismiss.hide()
    form.ask("I have written it down", form.accept)
    return form
