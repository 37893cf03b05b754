"""A field where a subject's id is typed, scanned from a badge, or picked from suggestions."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QCompleter, QListView, QStyledItemDelegate

from enrollment_db import Subject
from gui import theme
from gui.tasks import LatestTask, Tasks
from gui.widgets.controls import Field

SUGGESTIONS = 7
"""As many as Qt's list shows without scrolling."""
PAUSE_MS = 200
"""A badge scanner never pauses this long, so it never sees suggestions."""


class SubjectField(Field):
    def __init__(self, tasks: Tasks, search: Callable[..., Sequence[Subject]], placeholder: str) -> None:
        super().__init__("Subject id", placeholder)
        self.suggests = True
        self._search = search
        self._searching = LatestTask(tasks)
        self._model = QStandardItemModel(self)
        self.suggestions = QCompleter(self._model, self)
        self.suggestions.setWidget(self)
        self.suggestions.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.suggestions.setCompletionRole(Qt.ItemDataRole.UserRole)
        self.suggestions.activated.connect(self.setText)
        self._popup = QListView()
        self.suggestions.setPopup(self._popup)
        self._popup.setObjectName("suggestions")
        theme.apply_to(self._popup)
        self._popup.setItemDelegate(QStyledItemDelegate(self))
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._suggest)
        self.textEdited.connect(self._wait_for_pause)
        self.returnPressed.connect(self._stop_suggesting)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._popup.isVisible():
            if picked := self._popup.selectionModel().selectedIndexes():
                self.setText(picked[0].data(Qt.ItemDataRole.UserRole))
            self._stop_suggesting()
            super().keyPressEvent(event)
            event.accept()
        elif event.key() == Qt.Key.Key_Down and not self._popup.isVisible():
            self._suggest()
        else:
            super().keyPressEvent(event)

    def _wait_for_pause(self) -> None:
        self._stop_suggesting()
        if self.value:
            self._pause.start()

    def _stop_suggesting(self) -> None:
        self._pause.stop()
        self._searching.cancel()
        self._popup.hide()

    def _suggest(self) -> None:
        if self.suggests:
            self._searching.replace(partial(self._search, self.value, limit=SUGGESTIONS), self._show)

    def _show(self, subjects: Sequence[Subject]) -> None:
        self._model.clear()
        for subject in subjects:
            item = QStandardItem(f"{subject.id}   {subject.name}")
            item.setData(subject.id, Qt.ItemDataRole.UserRole)
            self._model.appendRow(item)
        if self.hasFocus() and [subject.id for subject in subjects] not in ([], [self.value]):
            self.suggestions.complete()
            self._popup.selectionModel().clear()
