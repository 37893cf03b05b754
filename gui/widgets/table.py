"""A table of any length that loads only the rows in view, in the background."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QTableView

from gui import theme
from gui.tasks import LatestTask, Tasks
from gui.theme import Tone
from gui.widgets.controls import paragraph
from gui.widgets.layout import column

Record = TypeVar("Record")
Index = QModelIndex | QPersistentModelIndex

PAGE = 300
"""Rows loaded at once, centered on the one asked for: more than two screens hold."""
ROW_HEIGHT = 36
NARROWEST = 76
DISPLAY, FOREGROUND = Qt.ItemDataRole.DisplayRole.value, Qt.ItemDataRole.ForegroundRole.value


@dataclass(frozen=True)
class Column(Generic[Record]):
    title: str
    text: Callable[[Record], str]
    width: int | None = None
    """None shares the spare room."""
    tone: Callable[[Record], Tone] | None = None
    share: int = 1


@dataclass(frozen=True)
class Query(Generic[Record]):
    count: Callable[[], int]
    rows: Callable[..., Sequence[Record]]
    """Takes `offset` and `limit`."""

    @classmethod
    def of(cls, read_all: Callable[[], Sequence[Record]]) -> "Query[Record]":
        """For a short list."""
        return cls(lambda: len(read_all()), lambda offset, limit: read_all()[offset : offset + limit])


class PagedModel(QAbstractTableModel, Generic[Record]):
    loaded = Signal()

    def __init__(self, tasks: Tasks, columns: Sequence[Column[Record]], parent: QTableView) -> None:
        super().__init__(parent)
        self._columns = columns
        self._loading, self._reading = LatestTask(tasks, self), LatestTask(tasks, self)
        self._query: Query[Record] = Query(int, lambda **_: [])
        self.total = self._offset = self._asked = 0
        self.rows: Sequence[Record] = []
        self._counting = False

    def load(self, query: Query[Record]) -> None:
        self._query = query
        self._fetch(0, recount=True)

    def reload(self) -> None:
        self._fetch(self._asked, recount=True)

    def record(self, row: int) -> Record | None:
        return self.rows[row - self._offset] if 0 <= row - self._offset < len(self.rows) else None

    def rows_by(self, key: Callable[[Record], object]) -> dict[object, int]:
        """Of the records that are loaded."""
        return {key(record): row for row, record in enumerate(self.rows, self._offset)}

    def read(self, spans: Sequence[range], done: Callable[[list[Record]], object]) -> None:
        """The records of those rows: at once if they are loaded, and otherwise from the background."""
        query, loaded, start = self._query, self.rows, self._offset
        self._reading.cancel()
        if all(start <= span.start and span.stop <= start + len(loaded) for span in spans):
            done([loaded[row - start] for span in spans for row in span])
        else:
            self._reading.follow(
                lambda: [each for span in spans for each in query.rows(offset=span.start, limit=len(span))],
                done,
            )

    def _fetch(self, offset: int, *, recount: bool) -> None:
        query, self._asked = self._query, offset
        self._counting = recount or self._counting
        count = query.count if self._counting else partial(int, self.total)
        self._loading.replace(lambda: (count(), query.rows(offset=offset, limit=PAGE)), self._take)

    def _take(self, page: tuple[int, Sequence[Record]]) -> None:
        (total, self.rows), self._offset, self._counting = page, self._asked, False
        if total > self.total:
            self.beginInsertRows(QModelIndex(), self.total, total - 1)
            self.total = total
            self.endInsertRows()
        elif total < self.total:
            self.beginResetModel()
            self.total = total
            self.endResetModel()
        self.loaded.emit()

    def bring_into_reach(self, first: int, last: int) -> None:
        if first < self._asked or last >= self._asked + PAGE:
            self._fetch(max((first + last - PAGE) // 2, 0), recount=False)

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return self.total

    def columnCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(self._columns)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role not in (DISPLAY, FOREGROUND) or (record := self.record(index.row())) is None:
            return None
        spec = self._columns[index.column()]
        return spec.text(record) if role == DISPLAY else spec.tone and theme.color(spec.tone(record))

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        is_title = role == DISPLAY and orientation == Qt.Orientation.Horizontal
        return self._columns[section].title if is_title else None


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
