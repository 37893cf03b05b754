"""Works the real window as an operator would: by the words on its controls."""

import cv2
import numpy as np
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QLineEdit, QMenu

from engine.capture.photograph import Photograph
from engine.capture.sources.source import BackgroundSource, Frame, Kind, stamp_after
from gui.app import open_window
from gui.widgets.controls import Choice
from gui.widgets.form import Form

PASSPHRASE = "a long passphrase"
PATIENCE_MS = 20_000
"""Room for a busy computer. A passing test never waits this long."""


class Operator:
    def __init__(self, qtbot, registry, **options):
        self.qtbot = qtbot
        self.window = open_window(registry, **options)
        self.station = self.window.station
        self.window.activateWindow()

    @property
    def screen(self):
        return self.window.current

    @property
    def front(self):
        return QApplication.activeModalWidget() or self.window

    def go(self, name):
        self.window.sidebar.entries[name].click()
        return self.screen

    def resize(self, width, height):
        self.window.showNormal()
        self.window.resize(width, height)
        self.wait(lambda: self.window.centralWidget().size().toTuple() == (width, height))

    def wait(self, condition):
        try:
            self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)
        except self.qtbot.TimeoutError:
            raise AssertionError(f"Gave up waiting. The window says: {self.words()}") from None

    def words(self):
        return "\n".join(label.text() for label in self.front.findChildren(QLabel) if label.isVisible())

    def read(self, text):
        self.wait(lambda: text in self.words())

    def _find(self, kind, name):
        def matches():
            usable = [w for w in self.front.findChildren(kind) if w.isVisible() and w.isEnabled()]
            return [w for w in usable if name in (w.accessibleName(), w.text().strip())]

        self.wait(matches)
        return matches()[0]

    def press(self, name):
        self._find(QAbstractButton, name).click()

    def choose(self, menu, item):
        actions = self._find(QAbstractButton, menu).findChild(QMenu).actions()
        next(each for each in actions if each.isVisible() and each.text().startswith(item)).trigger()

    def type(self, name, text, enter=False):
        field = self._find(QLineEdit, name)
        field.selectAll()
        field.insert(text)
        if enter:
            self.qtbot.keyClick(field, Qt.Key.Key_Return)

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        held = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        self.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *held))

    def use(self, source):
        self.station.feed.open(str(source))
        self.wait(lambda: self.station.feed.source)

    def sign_in_as(self, name, passphrase):
        self.type("Account", name)
        self.type("Passphrase", passphrase, enter=True)

    def screens(self):
        return [name for name, entry in self.window.sidebar.entries.items() if entry.isVisible()]

    def type_twice(self, name, passphrase):
        self.type(name, passphrase)
        self.type("The same again", passphrase, enter=True)

    def sign_in(self, passphrase):
        self.type("Supervisor passphrase", passphrase, enter=True)

    def decision(self):
        self.wait(lambda: self.screen.check)
        return self.screen.result_card.word.text()

    def column(self, number):
        model = self.screen.table.model()
        return [model.index(row, number).data() for row in range(model.rowCount())]

    def pick(self, name, value):
        choice = next(
            w for w in self.front.findChildren(Choice) if w.isVisible() and w.accessibleName() == name
        )
        choice.select(value)
        choice.activated.emit(choice.currentIndex())

    def select(self, subject, screen="Subjects"):
        self.go(screen)
        self.wait(lambda: subject in self.column(0))
        self.screen.table.selectRow(self.column(0).index(subject))

    def leave(self):
        for form in self.window.findChildren(Form):
            form.hide()
        self.window.hide()
        self.window.shut_down()
        self.window.deleteLater()


class Camera(BackgroundSource):
    """Shows one photograph over and over, each time with fresh noise, until it is unplugged."""

    def __init__(self):
        super().__init__("Synthetic camera", Kind.CAMERA)
        self.eyes, self.presented = {}, None
        self.pixels = None
        self._thread.start()

    def film(self, path):
        self.pixels = cv2.resize(cv2.imread(str(path)), (640, 640), interpolation=cv2.INTER_AREA)

    def film_nobody(self):
        self.pixels = np.zeros((640, 640, 3), np.uint8)

    def unplug(self):
        self.pixels = None

    def _deliver(self):
        arrived = 0
        while not self._closing.wait(0.03):
            arrived, pixels = stamp_after(arrived), self.pixels
            if pixels is None:
                self.problem = "The camera is unplugged."
            else:
                noise = cv2.randu(pixels.copy(), (0, 0, 0), (5, 5, 5))
                self._publish(Frame(Photograph.from_pixels(cv2.add(pixels, noise)), self.name, arrived))
