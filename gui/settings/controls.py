"""The controls that hold settings, and how each is read and written."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import Qt, SignalInstance
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit, QSpinBox, QWidget

from enrollment_db import SECURITY_LEVELS
from enrollment_db.settings.values import RANGES, describe_level
from gui.capture.source_picker import SourcePicker
from gui.widgets.controls import Choice, paragraph


@dataclass(frozen=True)
class Binding:
    read: Callable[[], Any]
    write: Callable[[Any], object]
    edited: SignalInstance


class Counter(QSpinBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling the page must not change a setting that passes under the pointer."""
        event.ignore()


def counter(name: str, setting: str, suffix: str) -> QSpinBox:
    box = Counter(suffix=suffix)
    box.setRange(*map(int, RANGES[setting]))
    box.setAccessibleName(name)
    box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    return box


class LevelChoice(Choice):
    def __init__(self) -> None:
        super().__init__("Security level (false match rate)")
        self.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.rates = paragraph(role="small")
        self.currentIndexChanged.connect(lambda: self.rates.setText(describe_level(self.value)))

    def show_level(self, fmr: float) -> None:
        """A command may have set a level between the usual ones."""
        levels = sorted({*SECURITY_LEVELS, fmr}, reverse=True)
        self.offer((f"One in {round(1 / level):,}", level) for level in levels)
        self.select(fmr)


def bind(control: QWidget) -> Binding:
    match control:
        case LevelChoice():
            return Binding(lambda: control.value, control.show_level, control.activated)
        case SourcePicker():
            return Binding(lambda: control.source, control.show_source, control.picked)
        case QSpinBox():
            return Binding(control.value, control.setValue, control.valueChanged)
        case QCheckBox():
            return Binding(control.isChecked, control.setChecked, control.toggled)
        case QPlainTextEdit():
            return Binding(control.toPlainText, control.setPlainText, control.textChanged)
    assert isinstance(control, QLineEdit)
    return Binding(control.text, control.setText, control.textChanged)
