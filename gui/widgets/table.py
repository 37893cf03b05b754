"""A table whose selection follows its records, however long it is and however they change."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Generic

from PySide6.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    Qt,
    Signal,
)
from PySide6.QtGui import QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QTableView

from gui.tasks import Tasks
from gui.widgets.controls import paragraph
from gui.widgets.layout import column
from gui.widgets.table_model import Column, PagedModel, Query, Record

ROW_HEIGHT = 36
NARROWEST = 76


class PagedTable(QTableView, Generic[Record]):
    """The selection follows a record's key, never a row number that a change could give to another."""

    selection_changed = Signal()

    def __init__(
        self, tasks: Tasks, name: str, columns: Sequence[Column[Record]], key: Callable[[Record], object]
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.records = PagedModel(tasks, columns, self)
        self.chosen: list[Record] = []
        """All that are selected, which may be several once the selection mode allows it."""
        self.empty = paragraph(role="muted", centered=True)
        self._key, self._columns = key, columns
        self._awaiting_selection = self._is_reselecting = False
        self.setModel(self.records)
        self._arrange(columns)
        self.viewport().setLayout(column(self.empty, margin=40))
        self.records.loaded.connect(self._show_loaded)
        self.selectionModel().selectionChanged.connect(self._take_selection)
        self.verticalScrollBar().valueChanged.connect(self._load_visible)

    @property
    def selected(self) -> Record | None:
        """The one that is selected, unless there are several."""
        return self.chosen[0] if len(self.chosen) == 1 else None

    def wrap_rows(self) -> None:
        """Each row gets the height that its whole text needs."""
        self.setWordWrap(True)
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.records.loaded.connect(self._fit_rows)

    def load(self, query: Query[Record], when_empty: str) -> None:
        self.empty.setText(when_empty)
        self.scrollToTop()
        self.records.load(query)

    def select_first_once_loaded(self) -> None:
        self.records.loaded.connect(partial(self.selectRow, 0), Qt.ConnectionType.SingleShotConnection)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Takes the GIL once. Qt by itself would wait for it at each of some 500 calls to the model."""
        super().paintEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _share_width(self) -> None:
        shown = {number: spec for number, spec in enumerate(self._columns) if not self.isColumnHidden(number)}
        shares = {number: spec.share for number, spec in shown.items() if not spec.width}
        spare = self.viewport().width() - sum(spec.width or 0 for spec in shown.values())
        for number, share in shares.items():
            self.setColumnWidth(number, max(spare * share // sum(shares.values()), NARROWEST))

    def _arrange(self, columns: Sequence[Column[Record]]) -> None:
        self.empty.hide()
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        header.setSectionsClickable(False)
        for number, spec in enumerate(columns):
            header.resizeSection(number, spec.width or NARROWEST)

    def _load_visible(self, first: int) -> None:
        self.records.bring_into_reach(first, first + self.height() // ROW_HEIGHT)

    def _fit_rows(self) -> None:
        self._share_width()
        for row in self.records.rows_by(id).values():
            self.setRowHeight(row, self.sizeHintForRow(row) + ROW_HEIGHT // 2)

    def _selected_rows(self) -> list[range]:
        selection = self.selectionModel().selection()
        spans = (selection.at(number) for number in range(selection.count()))
        return sorted((range(each.top(), each.bottom() + 1) for each in spans), key=lambda span: span.start)

    def _take_selection(self) -> None:
        """Until its records are read, a selection offers nothing to act on."""
        if not self._is_reselecting:
            self._awaiting_selection = True
            self.records.read(self._selected_rows(), self._choose)
            if self._awaiting_selection:
                self.chosen = []
                self.selection_changed.emit()

    def _choose(self, records: Sequence[Record]) -> None:
        self._awaiting_selection = False
        self.chosen = list({self._key(record): record for record in records}.values())
        self.selection_changed.emit()

    def _show_loaded(self) -> None:
        self.empty.setVisible(not self.records.total)
        if self.chosen:
            self.records.read(self._selected_rows(), self._follow_keys)
        self.viewport().update()

    def _follow_keys(self, in_selected_rows: Sequence[Record]) -> None:
        """Where the rows now hold other records, the selection moves to those of its own that are loaded."""
        keys = set(map(self._key, self.chosen))
        if set(map(self._key, in_selected_rows)) == keys:
            self._choose(in_selected_rows)
            return
        rows = [row for key, row in self.records.rows_by(self._key).items() if key in keys]
        selection, flags = QItemSelection(), QItemSelectionModel.SelectionFlag
        for row in rows:
            selection.select(self.records.index(row, 0), self.records.index(row, 0))
        self._is_reselecting = True
        self.setAutoScroll(False)
        self.selectionModel().select(selection, flags.ClearAndSelect | flags.Rows)
        if rows:
            self.selectionModel().setCurrentIndex(self.records.index(rows[0], 0), flags.NoUpdate)
        self.setAutoScroll(True)
        self._is_reselecting = False
        self._take_selection()
