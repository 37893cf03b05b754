"""A table of any length that loads only the rows in view, in the background."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from gui import theme
from gui.tasks import Latest, Tasks
from gui.theme import Tone
from gui.widgets.controls import paragraph
from gui.widgets.layout import column

Record = TypeVar("Record")
Index = QModelIndex | QPersistentModelIndex

PAGE = 300
"""Rows loaded at once, centered on the one asked for: more than two screens hold."""
ROW_HEIGHT = 36
DISPLAY, FOREGROUND = Qt.ItemDataRole.DisplayRole.value, Qt.ItemDataRole.ForegroundRole.value


@dataclass(frozen=True)
class Column(Generic[Record]):
    title: str
    text: Callable[[Record], str]
    width: int | None = None
    """None shares the spare room."""
    tone: Callable[[Record], Tone] | None = None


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
        self._loading = Latest(tasks, self)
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

    def row_of(self, matches: Callable[[Record], bool]) -> int | None:
        return next((row for row, record in enumerate(self.rows, self._offset) if matches(record)), None)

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
        self.selected: Record | None = None
        self.empty = paragraph(role="muted", centered=True)
        self._key = key
        self._awaiting_selection = False
        self.setModel(self.records)
        self._arrange(columns)
        self.viewport().setLayout(column(self.empty, margin=40))
        self.records.loaded.connect(self._show_loaded)
        self.selectionModel().selectionChanged.connect(self._take_selection)
        self.verticalScrollBar().valueChanged.connect(self._load_visible)

    def load(self, query: Query[Record], when_empty: str) -> None:
        self.empty.setText(when_empty)
        self.scrollToTop()
        self.records.load(query)

    def select_first_once_loaded(self) -> None:
        self.records.loaded.connect(partial(self.selectRow, 0), Qt.ConnectionType.SingleShotConnection)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Takes the GIL once. Qt by itself would wait for it at each of some 500 calls to the model."""
        super().paintEvent(event)

    def _arrange(self, columns: Sequence[Column[Record]]) -> None:
        self.empty.hide()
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
            if spec.width:
                header.resizeSection(number, spec.width)
            else:
                header.setSectionResizeMode(number, QHeaderView.ResizeMode.Stretch)

    def _load_visible(self, first: int) -> None:
        self.records.bring_into_reach(first, first + self.height() // ROW_HEIGHT)

    def _take_selection(self) -> None:
        ranges = self.selectionModel().selection()
        self.selected = self.records.record(ranges.first().top()) if ranges.count() else None
        self._awaiting_selection = bool(ranges.count()) and self.selected is None
        self.selection_changed.emit()

    def _show_loaded(self) -> None:
        self.empty.setVisible(not self.records.total)
        if self.selected is not None:
            key = self._key(self.selected)
            row = self.records.row_of(lambda record: self._key(record) == key)
            if row is None:
                self.clearSelection()
            else:
                self._select_quietly(row)
        if self.selected is not None or self._awaiting_selection:
            self._take_selection()
        self.viewport().update()

    def _select_quietly(self, row: int) -> None:
        """Without scrolling to it."""
        self.setAutoScroll(False)
        self.selectRow(row)
        self.setAutoScroll(True)
