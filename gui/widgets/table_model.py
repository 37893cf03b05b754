"""The rows of a table of any length. Only those near the view are loaded, in the background."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtWidgets import QTableView

from gui import theme
from gui.tasks import LatestTask, Tasks
from gui.theme import Tone

Record = TypeVar("Record")
Index = QModelIndex | QPersistentModelIndex

PAGE = 300
"""Rows loaded at once, centered on the one asked for: more than two screens hold."""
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
