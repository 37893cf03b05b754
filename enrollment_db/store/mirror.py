"""Making one database hold exactly what another holds: a backup, or a new site."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from enrollment_db.store.connection import Connection, Row, owner
from enrollment_db.store.entries import LINK
from enrollment_db.store.schema import TABLES
from enrollment_db.store.transaction import GENERATION

BATCH = 200
"""Rows read at a time. A check waits for a batch of images: about a tenth of a second."""
PAGE = 10_000
"""Versions read at a time."""


@dataclass(frozen=True)
class LargeTable:
    """A table of which only the rows that differ are copied."""

    key: str
    versions: str
    """A quick query for each row's key, and for whatever changes when the row does."""
    sealed: str = ""
    place: int = 0
    """Of the sealed column."""
    owners: str = "JOIN captures ON id = capture"
    keys_grow: bool = True
    """Within a generation, rows are only added, each with a higher key."""


LARGE = {
    "images": LargeTable("capture", "SELECT capture FROM images", "image", 1),
    "projections": LargeTable(
        "capture",
        "SELECT capture, engine FROM templates JOIN projections USING (capture)",
        "projection",
        1,
    ),
    "templates": LargeTable("capture", "SELECT capture, engine FROM templates", "template", 2),
    "used": LargeTable("uid", "SELECT uid FROM used", "hash", 5, owners="", keys_grow=False),
    "audit": LargeTable("number", "SELECT number, salt, link FROM audit"),
}
SMALL = [table for table in TABLES if table not in LARGE]
Reader = Callable[[], AbstractContextManager[Connection]]


def mirror(source: Connection, target: Connection, leave_out: tuple[str, ...]) -> None:
    """Fill an empty target, without the properties whose names begin with `leave_out`."""
    for table in TABLES:
        if table in LARGE:
            _catch_up(lambda: nullcontext(source), target, table, has_only_grown=False)
        else:
            _replace(target, table, _small_rows(source, target, table, leave_out))


def follow(read: Reader, target: Connection, leave_out: tuple[str, ...]) -> None:
    """`mirror` one moment of a source that is in use. The target must not enforce its references."""
    generation = copy_ahead(read, target)
    with read() as source:
        has_only_grown = source.properties.get(GENERATION) == generation
        for table in LARGE:
            _catch_up(lambda: nullcontext(source), target, table, has_only_grown=has_only_grown)
        small = {table: _small_rows(source, target, table, leave_out) for table in SMALL}
    for table, rows in small.items():
        _replace(target, table, rows)


def copy_ahead(read: Reader, target: Connection) -> str | None:
    """Do most of the work in short transactions of the source. Returns its generation at the start."""
    with read() as source:
        generation, is_earlier = source.properties.get(GENERATION), _is_earlier_state(target, source)
    has_only_grown = is_earlier and target.properties.get(GENERATION) == generation
    for table in LARGE:
        if not is_earlier:  # The same keys may stand for other rows.
            target.run(f"DELETE FROM {table}")
        _catch_up(read, target, table, has_only_grown=has_only_grown)
    return generation


def _is_earlier_state(target: Connection, source: Connection) -> bool:
    """It is not, once the source's file has been put back from a copy."""
    last = target.rows("SELECT number, link FROM audit ORDER BY number DESC LIMIT 1")
    return any(source.value(LINK, number=number) == link for number, link in last)


def _catch_up(read: Reader, target: Connection, table: str, *, has_only_grown: bool) -> None:
    """Delete the rows that are not the source's, and copy those that are missing."""
    large = LARGE[table]
    only_added = has_only_grown and large.keys_grow
    after = target.value(f"SELECT max({large.key}) FROM {table}") if only_added else None
    wanted, present = (set(_versions(each, large, after)) for each in (read, lambda: nullcontext(target)))
    for keys in _batches([row[0] for row in present - wanted]):
        target.run(f"DELETE FROM {table} WHERE {large.key} IN :keys", keys=keys)
    for keys in _batches(sorted(row[0] for row in wanted - present)):
        with read() as source:
            _copy(source, target, table, keys)


def _versions(read: Reader, large: LargeTable, after: object) -> Iterator[Row]:
    while True:
        beyond = "TRUE" if after is None else f"{large.key} > :after"
        sql = f"SELECT * FROM ({large.versions}) AS listed WHERE {beyond} ORDER BY {large.key} LIMIT {PAGE}"
        with read() as db:
            page = db.rows(sql, after=after)
        yield from page
        if len(page) < PAGE:
            return
        after = page[-1][0]


def _small_rows(source: Connection, target: Connection, table: str, leave_out: tuple[str, ...]) -> list[Row]:
    rows = source.rows(f"SELECT * FROM {table}")
    if table == "properties":
        return [row for row in rows if not row[0].startswith(leave_out)]
    if table == "subjects":
        return [
            _resealed(source, target, row, len(row) - 1, owner("pin", row[0])) if row[-1] else row
            for row in rows
        ]
    if table == "chain":
        return [_resealed(source, target, row, 1, owner("secret")) for row in rows]
    return rows


def _replace(target: Connection, table: str, rows: list[Row]) -> None:
    if set(rows) != set(target.rows(f"SELECT * FROM {table}")):
        target.run(f"DELETE FROM {table}")
        target.insert(table, rows)


def _copy(source: Connection, target: Connection, table: str, keys: list[object]) -> None:
    large = LARGE[table]
    target.run(f"DELETE FROM {table} WHERE {large.key} IN :keys", keys=keys)
    if not large.sealed:
        target.insert(table, source.rows(f"SELECT * FROM {table} WHERE {large.key} IN :keys", keys=keys))
        return
    sql = f"SELECT pseudonym, capture, {table}.* FROM {table} {large.owners} WHERE {large.key} IN :keys"
    rows = source.rows(sql, keys=keys)
    target.insert(
        table,
        [_resealed(source, target, row[2:], large.place, owner(large.sealed, *row[:2])) for row in rows],
    )


def _resealed(source: Connection, target: Connection, row: Row, place: int, whose: str) -> Row:
    return (*row[:place], target.seal(source.unseal(row[place], whose), whose), *row[place + 1 :])


def _batches(keys: list[object]) -> Iterator[list[object]]:
    return (keys[first : first + BATCH] for first in range(0, len(keys), BATCH))
