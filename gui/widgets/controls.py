"""Controls with the window's look, an accessible name, and users' text kept as plain text."""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import QMimeData, QRectF, QSize, Qt
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
)
from PySide6.QtSvgWidgets import QSvgWidget
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QLabel,
    QLineEdit,
    QMenu,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QStyledItemDelegate,
    QWidget,
)

from gui import theme
from gui.theme import Tone


def set_tone(widget: QWidget, tone: Tone) -> None:
    if widget.property("tone") != tone.value:
        widget.setProperty("tone", tone.value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def announce(widget: QWidget, text: str) -> None:
    """Have a screen reader speak."""
    if QAccessible.isActive():
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(widget, text))


def label(text: str = "", role: str = "") -> QLabel:
    """`role` names a rule of the style sheet."""
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setProperty("role", role)
    return widget


def paragraph(text: str = "", role: str = "", *, centered: bool = False) -> QLabel:
    """A label that wraps, and that no long word can widen."""
    widget = label(text, role)
    widget.setWordWrap(True)
    widget.setMinimumWidth(1)
    if centered:
        widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return widget


class ElidedLabel(QLabel):
    """One line of text, which ends in "…" where it does not fit."""

    def __init__(self, role: str = "", text: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setProperty("role", role)
        self.setMinimumWidth(1)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


def say(widget: QLabel, text: str, tone: Tone = Tone.PLAIN) -> None:
    """Set a label's text. An empty label takes no room."""
    widget.setText(text)
    widget.setVisible(bool(text))
    set_tone(widget, tone)


def message() -> QLabel:
    """A paragraph that stays hidden until `say` gives it text."""
    widget = paragraph()
    widget.hide()
    return widget


class Button(QPushButton):
    """Enter presses the button that has the focus, as it does in a dialog."""

    def setText(self, text: str) -> None:
        """Qt would drop the shortcut with the old text."""
        shortcut = self.shortcut()
        super().setText(text)
        self.setShortcut(shortcut)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)


def button(text: str, clicked: Callable[[], object], role: str = "", icon: str = "") -> QPushButton:
    widget = Button(f"  {text}" if icon and text else text)
    widget.setAccessibleName(text)
    widget.setProperty("role", role)
    widget.setAutoDefault(False)
    # A click leaves the focus in the field where the operator types or scans.
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if icon:
        widget.setIcon(theme.icon(icon))
        widget.setIconSize(QSize(18, 18))
    widget.clicked.connect(lambda: clicked())
    return widget


def icon_button(name: str, clicked: Callable[[], object], icon: str, role: str = "flat") -> QPushButton:
    widget = button("", clicked, role, icon)
    widget.setAccessibleName(name)
    widget.setToolTip(name)
    return widget


def menu_of(owner: QWidget, actions: dict[str, Callable[[], object]]) -> QMenu:
    menu = QMenu(owner)
    for name, action in actions.items():
        menu.addAction(name).triggered.connect(lambda _=False, action=action: action())
    return menu


def menu_button(text: str, actions: dict[str, Callable[[], object]], icon: str = "") -> QPushButton:
    widget = button(text, lambda: None, "menu", icon)
    widget.setMenu(menu_of(widget, actions))
    return widget


def checkbox(text: str, checked: bool = False) -> QCheckBox:
    widget = QCheckBox(text)
    widget.setChecked(checked)
    return widget


def holds_photographs(data: QMimeData | None) -> bool:
    return data is not None and (data.hasImage() or any(url.isLocalFile() for url in data.urls()))


class Field(QLineEdit):
    """A line of text. Photographs that are pasted or dropped on it go to the window."""

    def __init__(self, name: str, placeholder: str = "", *, secret: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setPlaceholderText(placeholder)
        self.setAcceptDrops(False)
        if secret:
            self.setEchoMode(QLineEdit.EchoMode.Password)

    @property
    def value(self) -> str:
        return self.text().strip()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        pasting = event.matches(QKeySequence.StandardKey.Paste)
        if pasting and holds_photographs(QGuiApplication.clipboard().mimeData()):
            event.ignore()
        else:
            super().keyPressEvent(event)


class Choice(QComboBox):
    """A drop-down list of Python values."""

    def __init__(self, name: str, options: Iterable[tuple[str, Any]] = ()) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setItemDelegate(QStyledItemDelegate(self))
        self.view().setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.offer(options)

    def offer(self, options: Iterable[tuple[str, Any]]) -> None:
        pairs = list(options)
        self._values = [value for _, value in pairs]
        self.clear()
        self.addItems([text for text, _ in pairs])

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()]

    def select(self, value: object) -> None:
        self.setCurrentIndex(self._values.index(value))

    def wheelEvent(self, event: Any) -> None:
        """Scrolling a page must not change a setting that passes under the pointer."""
        event.ignore()


def progress_bar(name: str) -> QProgressBar:
    bar = QProgressBar()
    bar.setAccessibleName(name)
    bar.setTextVisible(False)
    return bar


def logo(side: int) -> QWidget:
    widget = QSvgWidget(str(theme.ASSETS / "icon.svg"))
    widget.setFixedSize(side, side)
    return widget


class Glyph(QWidget):
    """An icon in one of the theme's tones."""

    def __init__(self, name: str, side: int, tone: Tone = Tone.MUTED) -> None:
        super().__init__()
        self.setFixedSize(side, side)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.change(name, tone)

    def change(self, name: str, tone: Tone) -> None:
        self.name, self._tone = name, tone
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            theme.icon_drawing(self.name, theme.color(self._tone)).render(painter, QRectF(self.rect()))
