"""CSV files: read as spreadsheets save them, and written so that text never becomes a formula."""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path
from typing import TextIO

from engine.errors import RetinaIDError

DELIMITERS = ",;\t|"
HEADER_SEARCH_ROWS = 30
"""How far down a header may stand, below titles and notes."""
FORMULA_START = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")

BYTE_ORDER_MARK = "\ufeff"

NumberedRows = Iterator[tuple[int, list[str]]]


class TableError(RetinaIDError):
    """A CSV file cannot be read."""

    reason = "bad_table"


@dataclass(frozen=True)
class Row:
    """One row's cells as stripped text, by the column names that were asked for."""

    cells: Mapping[str, str]
    line: int
    folder: Path

    def __getitem__(self, column: str) -> str:
        return self.cells[column]

    def path(self, column: str) -> Path:
        """The file that a cell names, absolute or relative to the CSV, with either kind of slash."""
        return self.folder / self[column].strip('"').replace("\\", "/")


@dataclass(frozen=True)
class _Layout:
    delimiter: str
    top: list[list[str]]
    """Any titles and notes, and last the header."""
    rows: NumberedRows

    @property
    def header(self) -> list[str]:
        return list(map(_column_key, self.top[-1]))


def read_table(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> list[Row]:
    """The rows below the first one that names every required column. Blank rows are skipped."""
    with _explained(path):
        layout = _find_layout(path, _read_text(path), required)
        header, table = layout.header, []
        places = _column_places(path, header, [*required, *optional])
        for line, cells in layout.rows:
            if any(cells[len(header) :]):
                raise TableError(
                    f"{path} line {line} has more cells than the header. Put quotes around commas."
                )
            if any(cells) and list(map(_column_key, cells)) != header:
                found = {name: "".join(cells[place]) for name, place in places.items()}
                table.append(Row(found, line, path.parent))
    return table


def write_table(target: Path | TextIO, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Numbers are written as they are. Text that a spreadsheet would run gets a leading apostrophe."""
    if isinstance(target, Path):
        with target.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream:
            write_table(stream, columns, rows)
        return
    writer = csv.writer(target)
    writer.writerow(columns)
    writer.writerows(map(_inert, row) for row in rows)


def update_table(path: Path, key: str, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """Set these columns in the rows that have the same `key`, and add the other rows. The file may be new.

    Whatever else a user has put in it stays where it is: columns, rows, titles and the delimiter.
    """
    text = _read_text(path) if path.exists() else ",".join(columns)
    with _explained(path):
        layout = _find_layout(path, text, [key])
        table: list[list[object]] = [[*cells] for _, cells in layout.rows]
    titles = layout.top[-1]
    titles += [""] * (max(map(len, table), default=0) - len(titles))
    titles += [name for name in columns if _column_key(name) not in layout.header]
    places = {name: place.start for name, place in _column_places(path, layout.header, columns).items()}
    by_key = defaultdict(list)
    for cells in table:
        cells += [""] * (len(titles) - len(cells))
        by_key[cells[places[key]]].append(cells)
    for row in rows:
        if not (found := by_key[_inert(row[key])]):
            found.append([""] * len(titles))
            table += found
        for cells, name in product(found, columns):
            cells[places[name]] = _inert(row.get(name))
    draft = path.with_name(f".{path.name}")
    encoding = "utf-8-sig" if text.startswith(BYTE_ORDER_MARK) else "utf-8"
    with draft.open("w", encoding=encoding, errors="backslashreplace", newline="") as stream:
        csv.writer(stream, delimiter=layout.delimiter).writerows([*layout.top, *table])
    draft.replace(path)


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and FORMULA_START.match(cell) else cell


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except csv.Error as error:
        raise TableError(f"{path} is not valid CSV: {error}.") from error


def _read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8")
    except OSError as error:
        raise TableError(f"{path} cannot be opened: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise TableError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".') from error


def _numbered_rows(text: str, delimiter: str) -> NumberedRows:
    """Strict, since a lenient reader takes all that lies between two stray quotes for one cell."""
    padded = re.sub(rf'(?<=") +(?={re.escape(delimiter)}|$)', "", text, flags=re.MULTILINE)
    reader = csv.reader(io.StringIO(padded), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(f"a quote on line {line} is not closed where its cell ends ({error})") from error


def _whole_rows(rows: NumberedRows, delimiter: str, columns: int) -> NumberedRows:
    """Two stray quotes can make valid CSV: a cell with the end of one row and the start of another."""
    for line, cells in rows:
        for place, cell in enumerate(cells):
            first, *inner = cell.split("\n")
            ends_row = first.count(delimiter) >= columns - 1 - place
            if inner and ends_row and inner[-1].count(delimiter) >= place:
                raise csv.Error(f"a quote on line {line} takes the rows below it into one cell")
        yield line, cells


def _column_key(name: str) -> str:
    """`Eye ID`, `eye-id` and `eyeId` are all `eye_id`."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def _find_layout(path: Path, text: str, required: Sequence[str]) -> _Layout:
    text, missing, broken = text.removeprefix(BYTE_ORDER_MARK), list(required), None
    for delimiter in DELIMITERS:
        rows, top = _numbered_rows(text, delimiter), []
        try:
            for _, cells in islice(rows, HEADER_SEARCH_ROWS):
                top.append(cells)
                header = [_column_key(cell) for cell in cells]
                absent = [name for name in required if _column_key(name) not in header]
                if not absent:
                    return _Layout(delimiter, top, _whole_rows(rows, delimiter, len(header)))
                missing = min(missing, absent, key=len)
        except csv.Error as error:  # Quoted cells look broken under any delimiter but their own.
            broken = broken or error
    if broken and len(missing) == len(required):
        raise broken
    if not text.strip():
        raise TableError(f"{path} is empty.")
    raise TableError(
        f"{path} has no column {' or '.join(missing)}. Its header must name {', '.join(required)}."
    )


def _column_places(path: Path, header: list[str], names: Sequence[str]) -> dict[str, slice]:
    """Slices, so that a short row or an absent column gives an empty cell."""
    places = {}
    for name in names:
        found = [place for place, key in enumerate(header) if key == _column_key(name)]
        if len(found) > 1:
            raise TableError(f"{path} has {len(found)} columns named {name}. Keep one.")
        places[name] = slice(found[0], found[0] + 1) if found else slice(0)
    return places
