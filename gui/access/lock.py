"""When the window is covered by the sign-in page: while nobody is signed in, and after idle time."""

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QWindow
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from gui.access.signing_in import sign_out
from gui.station import Station
from gui.widgets.form import Form

INPUT = {QEvent.Type.KeyPress, QEvent.Type.MouseButtonPress, QEvent.Type.MouseMove, QEvent.Type.Wheel}


class Lock(QObject):
    """A lock signs nobody out, so an import goes on behind it. A checkpoint is never covered."""

    changed = Signal()

    def __init__(self, window: QWidget, station: Station) -> None:
        super().__init__(window)
        self.covers = False
        self._window, self._station = window, station
        self._locked = False
        self._put_away: list[Form] = []
        self._last_operator, self._minutes = station.state.operator, 0
        self.idle = QTimer(self, singleShot=True)
        self.idle.timeout.connect(self.lock)
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.focusWindowChanged.connect(self._watch)
        station.state_changed.connect(self._follow)
        self._follow()

    def lock(self) -> None:
        if self._station.settings.checkpoint_mode:
            sign_out(self._station)
        elif self._station.state.operator:
            self._locked = True
            self._follow()

    def unlock(self) -> None:
        self._locked = False
        self._follow()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in INPUT and self.idle.isActive():
            self.idle.start()
        return False

    def _watch(self, window: QWindow | None) -> None:
        """Windows see all input. A filter on the application would also see every timer and repaint."""
        if window:
            window.installEventFilter(self)

    def _follow(self) -> None:
        state, minutes = self._station.state, self._station.settings.idle_lock_minutes
        is_open = state.settings.checkpoint_mode or not state.has_accounts
        self._locked &= not is_open
        covers = not is_open and (self._locked or state.operator is None)
        if covers or not (state.operator and minutes):
            self.idle.stop()
        elif not self.idle.isActive() or minutes != self._minutes:
            self.idle.start(minutes * 60_000)
        self._minutes = minutes
        if covers != self.covers:
            self.covers = covers
            if covers:
                self._put_dialogs_away()
            self.changed.emit()
        if not covers:
            self._bring_dialogs_back(state.operator == self._last_operator)
            self._last_operator = state.operator

    def _put_dialogs_away(self) -> None:
        if popup := QApplication.activePopupWidget():
            popup.close()
        for dialog in [each for each in self._window.findChildren(QDialog) if each.isVisible()]:
            if isinstance(dialog, Form):
                self._put_away.append(dialog)
                dialog.finished.connect(self._forget_finished)
                dialog.hide()
            else:
                dialog.reject()

    def _forget_finished(self) -> None:
        self._put_away = [form for form in self._put_away if form is not self.sender()]

    def _bring_dialogs_back(self, is_same_operator: bool) -> None:
        forms, self._put_away = self._put_away, []
        for form in forms if is_same_operator else reversed(forms):
            if is_same_operator:
                form.show()
            else:
                form.reject()
