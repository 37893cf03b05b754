"""The main window: a sidebar and one screen at a time, or the sign-in page, or a checkpoint."""

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QResizeEvent,
)
from PySide6.QtWidgets import QMainWindow

from enrollment_db import Permission
from gui import theme
from gui.access.lock import Lock
from gui.access.signing_in import SignInPage, sign_out
from gui.capture.shot import photos_in
from gui.door.mode import leave_checkpoint
from gui.door.screen import DoorScreen
from gui.screen import Screen
from gui.screens import SCREENS, offered
from gui.sidebar import Sidebar
from gui.station import Station
from gui.station.maintenance import Maintenance
from gui.status_bar import StatusBar
from gui.widgets.controls import holds_photographs
from gui.widgets.form import Form
from gui.widgets.layout import Pages, boxed, column, row, scrolling

DOOR = "Checkpoint"
NARROW = 1150
"""Below this width, the sidebar shows only icons."""
RESTORED_SHARE = 0.9
"""Of the display, for a window that is not maximized."""


class Window(QMainWindow):
    def __init__(self, station: Station, *, demo: bool = False) -> None:
        super().__init__()
        self.setWindowTitle("RetinaID demo, with synthetic eyes" if demo else "RetinaID")
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize() * RESTORED_SHARE)
        self.setWindowState(Qt.WindowState.WindowMaximized)
        self.station = station
        station.setParent(self)
        self.screens: dict[str, Screen] = {}
        self.current: Screen | None = None
        """None while the sign-in page covers the window."""
        self.lock = Lock(self, station)
        self.sidebar = Sidebar(station, self.go, self.lock.lock)
        self.sign_in = SignInPage(station)
        self.status = StatusBar(station)
        self.maintenance = Maintenance(station, backs_up=not demo)
        self._pages = Pages(self.sign_in)
        self._name = ""
        self._in_checkpoint = self._may_discard = False
        self._sidebar_area = scrolling(self.sidebar)
        self._sidebar_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        bars = self._pages.area.verticalScrollBar(), self._pages.area.horizontalScrollBar()
        for part in self._sidebar_area, self.sign_in, self.status, *bars:
            theme.apply_to(part)
        page = column((self._pages.area, 1), self.status, gap=0)
        self.setCentralWidget(boxed(row(self._sidebar_area, (page, 1), gap=0)))
        station.supervision.window = self
        station.screen_requested.connect(self.go)
        station.state_changed.connect(self._follow)
        self.lock.changed.connect(self._follow)
        self.sign_in.signed_in.connect(self.lock.unlock)
        self.maintenance.progressed.connect(self.status.show_preparation)
        self._follow()
        if self.lock.covers:
            self.sign_in.ask()
        station.feed.open(station.feed.synthetic.name if station.feed.synthetic else station.settings.source)

    def go(self, name: str, subject: str = "") -> Screen:
        """Show a screen, which is built when it is first wanted."""
        if name not in self.screens:
            self.screens[name] = (DoorScreen if name == DOOR else SCREENS[name].build)(self.station)
            self._pages.addWidget(self.screens[name])
            theme.apply_to(self.screens[name])
        if name != self._name:
            self.station.messages.forget_news()
        if name != DOOR:
            self.sidebar.entries[name].setChecked(True)
        self._name, screen = name, self.screens[name]
        self._show(screen)
        if subject:
            screen.turn_to(subject)
        return screen

    def _show(self, screen: Screen | None) -> None:
        if screen is self.current:
            return
        if self.current:
            self.current.leave()
        self.current = screen
        self._pages.setCurrentWidget(screen or self.sign_in)
        self.station.feed.watched = screen is not None and screen.photo_area is not None
        if screen:
            screen.enter()
        else:
            self.station.messages.forget_news()
            self.sign_in.ask()

    def _follow(self) -> None:
        """Show what the mode, the lock and the operator's role allow."""
        station = self.station
        self._follow_checkpoint_mode(station.settings.checkpoint_mode and not station.state.shut_out)
        self._sidebar_area.setVisible(not (self._in_checkpoint or self.lock.covers))
        self.status.server.setVisible(station.site is not None and not self._in_checkpoint)
        if self.lock.covers:
            self._show(None)
        else:
            names = [DOOR] if self._in_checkpoint else offered(station)
            self.go(self._name if self._name in names else names[0])

    def _follow_checkpoint_mode(self, wanted: bool) -> None:
        if wanted == self._in_checkpoint:
            return
        self._in_checkpoint = wanted
        self.station.supervision.may_stay = not wanted
        # The other flags stay, so that the window goes back to the size that it had.
        full, state = Qt.WindowState.WindowFullScreen, self.windowState()
        self.setWindowState(state | full if wanted else state & ~full)
        if wanted and self.station.offers(Permission.SET_UP_STATION):
            sign_out(self.station)

    def _offer(self, data: QMimeData | None) -> None:
        if self.current and data:
            self.current.offer(photos_in(data))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._sidebar_area.setFixedWidth(self.sidebar.set_compact(self.width() < NARROW))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self._offer(QGuiApplication.clipboard().mimeData())
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if self.current and self.current.takes_files and holds_photographs(event.mimeData()):
            # Never a move, after which the file manager would delete the photograph.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self._offer(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        unsaved = next(filter(None, (screen.unsaved_work() for screen in self.screens.values())), None)
        application = QGuiApplication.instance()
        is_logging_out = isinstance(application, QGuiApplication) and application.isSavingSession()
        if self._in_checkpoint and not is_logging_out:
            event.ignore()
            leave_checkpoint(self.station)
        elif unsaved and not self._may_discard:
            event.ignore()
            Form(self, "Close without saving?", unsaved).ask("Discard and close", self._discard, "danger")
        else:
            self.hide()
            self.shut_down()

    def shut_down(self) -> None:
        """Stop the source and wait for the work in hand."""
        if self.current:
            self.current.leave()
        self.station.close()

    def _discard(self) -> None:
        self._may_discard = True
        for form in self.findChildren(Form):
            form.accept()
        self.close()
