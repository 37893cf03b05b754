"""The consent that enrollment records."""

from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QWidget

from gui.widgets.layout import captioned, column


class ConsentBox(QWidget):
    def __init__(self, wording: str, confirmation: str) -> None:
        super().__init__()
        self.wording = consent_editor(wording)
        self.given = QCheckBox(confirmation)
        self.setLayout(column(captioned(self.wording), self.given, gap=4))

    @property
    def text(self) -> str:
        return self.wording.toPlainText().strip()


def consent_editor(wording: str) -> QPlainTextEdit:
    editor = QPlainTextEdit(wording)
    editor.setAccessibleName("Consent")
    editor.setTabChangesFocus(True)
    editor.setAcceptDrops(False)
    editor.viewport().setAcceptDrops(False)
    editor.setFixedHeight(80)
    return editor
