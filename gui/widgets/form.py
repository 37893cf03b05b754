"""A dialog that stays open, with what was typed, until its work succeeds."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QDialog, QLayout, QWidget

from gui import theme
from gui.tasks import Failed, explain
from gui.theme import Tone
from gui.widgets.controls import Field, button, message, paragraph, progress_bar, say
from gui.widgets.layout import STRETCH, Item, captioned, column, keep_room, row

Runner = Callable[[Callable[[], Any], Callable[[Any], object], Failed], None]
WIDTH = 480


class Form(QDialog):
    def __init__(self, parent: QWidget | None, title: str, text: str = "", width: int = WIDTH) -> None:
        super().__init__(QApplication.activeModalWidget() or parent)
        theme.apply_to(self)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setModal(True)
        self.error = message()
        self.dismiss = button("Cancel", self.reject)
        self.busy = False
        self._progress = progress_bar("Working")
        self._progress.setRange(0, 0)
        keep_room(self._progress)
        self._progress.hide()
        heading = paragraph(title, "heading")
        heading.setFixedWidth(width - 48)
        self._body = column(heading, *([paragraph(text, "muted")] if text else []), gap=12)
        self._buttons = row(STRETCH, self.dismiss)

    def add(self, *items: Item) -> None:
        self._body.addLayout(column(*items))

    def add_aside(self, control: QWidget) -> None:
        """At the left of the buttons."""
        self._buttons.insertWidget(0, control)

    def add_field(self, name: str, text: str = "", *, secret: bool = False) -> Field:
        field = Field(name, secret=secret)
        field.setText(text)
        self.add(captioned(field))
        return field

    def ask(self, action: str, submit: Callable[[], object], role: str = "primary") -> None:
        """Open the dialog. Enter submits it, unless its role is "danger"."""
        self.action = button(action, submit, role)
        self.action.setDefault(role != "danger")
        self._buttons.addWidget(self.action)
        self.present()

    def present(self) -> None:
        """Open the dialog. Only now does it get its layout, so that Tab follows that."""
        layout = column(self._body, self.error, self._progress, self._buttons, gap=10, margin=24)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        self.show()

    def fail(self, text: str) -> None:
        say(self.error, text, Tone.BAD)

    def perform(
        self, run: Runner, work: Callable[[], Any], done: Callable[[Any], object] | None = None
    ) -> None:
        """Do the work in the background, then close, or say what went wrong."""

        def succeeded(result: object) -> None:
            self._set_busy(False)
            self.accept()
            if done:
                done(result)

        def failed(error: Exception) -> None:
            self._set_busy(False)
            self.fail(explain(error))

        self.fail("")
        self._set_busy(True)
        run(work, succeeded, failed)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Grow upward, so that a message moves no button."""
        if event.oldSize().isValid():
            self.move(self.x(), max(self.y() - event.size().height() + event.oldSize().height(), 0))

    def reject(self) -> None:
        if not self.busy:
            super().reject()

    def _set_busy(self, busy: bool) -> None:
        self.busy = busy
        self._progress.setVisible(busy)
        self.action.setEnabled(not busy)
        self.dismiss.setEnabled(not busy)
