"""The main window: a sidebar and one screen at a time."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QMimeData, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from gui.capture.shot import picks_in
from gui.check.screen import CheckScreen
from gui.checkpoint import enter_checkpoint, leave_checkpoint
from gui.crosscheck.screen import CrosscheckScreen
from gui.enroll.screen import EnrollScreen
from gui.history.screen import HistoryScreen
from gui.inspect.screen import InspectScreen
from gui.screen import Screen
from gui.settings.screen import SettingsScreen
from gui.sidebar import Sidebar
from gui.station import Station
from gui.subjects.screen import SubjectsScreen
from gui.upkeep import Upkeep
from gui.widgets.banner import Banner
from gui.widgets.controls import holds_photographs, label, progress_bar
from gui.widgets.form import Form
from gui.widgets.layout import boxed, column, row

SCREENS: dict[str, tuple[str, Callable[[Station], Screen]]] = {
    "Check": ("eye", CheckScreen),
    "Enroll": ("enroll", EnrollScreen),
    "Subjects": ("subjects", SubjectsScreen),
    "Inspect": ("inspect", InspectScreen),
    "History": ("history", HistoryScreen),
    "Settings": ("settings", SettingsScreen),
    "Cross-check": ("archive", CrosscheckScreen),
}
USUAL_SIZE = 1360, 820


class Window(QMainWindow):
    def __init__(self, station: Station, *, demo: bool = False) -> None:
        super().__init__()
        self.setWindowTitle("RetinaID demo, with synthetic eyes" if demo else "RetinaID")
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize().boundedTo(QSize(*USUAL_SIZE)))
        self.station = station
        station.setParent(self)
        self.screens: dict[str, Screen] = {}
        self.current: Screen | None = None
        self.banner = Banner()
        icons = {name: icon for name, (icon, _) in SCREENS.items()}
        self.sidebar = Sidebar(station, icons, self.go, partial(enter_checkpoint, self, station))
        self.upkeep = Upkeep(station, backs_up=not demo)
        self._stack = QStackedWidget()
        self._step, self._bar = label(role="small"), progress_bar("Preparation")
        self.preparation = boxed(row(self._step, (self._bar, 1)))
        self._in_checkpoint = self._may_discard = False
        page = column((self._stack, 1), self.banner, self.preparation, gap=10, margin=16)
        self.setCentralWidget(boxed(row(self.sidebar, (page, 1), gap=0)))
        station.supervision.window = self
        station.notified.connect(self.banner.tell)
        station.went.connect(self.go)
        station.settings_changed.connect(self._follow_checkpoint_mode)
        self.upkeep.progressed.connect(self._show_preparation)
        self.go("Check")
        self._follow_checkpoint_mode()
        station.feed.open(station.feed.synthetic.name if station.feed.synthetic else station.settings.source)

    def go(self, name: str, subject: str = "") -> Screen:
        """Show a screen, which is built when it is first wanted."""
        if name not in self.screens:
            self.screens[name] = SCREENS[name][1](self.station)
            self._stack.addWidget(self.screens[name])
        screen = self.screens[name]
        if screen is not self.current:
            if self.current:
                self.current.leave()
            self.current = screen
            self._stack.setCurrentWidget(screen)
            self.sidebar.entries[name].setChecked(True)
            self.station.feed.watched = screen.stage is not None
            screen.enter()
        if subject:
            screen.turn_to(subject)
        return screen

    def _show_preparation(self, step: str, fraction: float) -> None:
        self._step.setText(f"{step}…")
        self._bar.setValue(round(100 * fraction))
        self.preparation.setVisible(bool(step))

    def _follow_checkpoint_mode(self) -> None:
        wanted = self.station.settings.checkpoint_mode
        if wanted == self._in_checkpoint:
            return
        self._in_checkpoint = wanted
        self.sidebar.setVisible(not wanted)
        self.station.supervision.may_stay = not wanted
        if wanted:
            self.station.supervision.sign_out()
            self.banner.hide()
            self.go("Check")
            self.showFullScreen()
        else:
            self.showNormal()

    def _offer(self, data: QMimeData | None) -> None:
        if self.current and self.current.stage and data:
            self.current.stage.offer(picks_in(data))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self._offer(QGuiApplication.clipboard().mimeData())
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        takes_files = bool(self.current and self.current.stage) and not self._in_checkpoint
        if takes_files and holds_photographs(event.mimeData()):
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
