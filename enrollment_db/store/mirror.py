"""Making one database hold exactly what another holds: a backup, or a new site."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass

from enrollment_db.store.connection import Connection, Row, owner
from enrollment_db.store.schema import TABLES

BATCH = 200
"""Rows read at a time. A check waits for a batch of images: about a tenth of a second."""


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


LARGE = {
    "images": LargeTable("capture", "SELECT capture FROM images", "image", 1),
    "projections": LargeTable(
        "capture",
        "SELECT capture, engine FROM templates WHERE capture IN (SELECT capture FROM projections)",
        "projection",
        1,
    ),
    "templates": LargeTable("capture", "SELECT capture, engine FROM templates", "template", 2),
    "used": LargeTable("uid", "SELECT uid FROM used", "hash", 5, owners=""),
    "audit": LargeTable("number", "SELECT number, salt, link FROM audit"),
}


def copy_ahead(read: Callable[[], AbstractContextManager[Connection]], target: Connection) -> None:
    """Do most of the work in short transactions of the source, so that its writers hardly wait."""
    for table in LARGE:
        with read() as source:
            missing = _prune(source, target, table)
        for keys in _batches(missing):
            with read() as source:
                _copy(source, target, table, keys)


def mirror(source: Connection, target: Connection, leave_out: tuple[str, ...]) -> None:
    """One consistent moment, without the properties whose names begin with `leave_out`.

    The target must be empty, or not enforce its references.
    """
    for table in TABLES:
        if table in LARGE:
            for keys in _batches(_prune(source, target, table)):
                _copy(source, target, table, keys)
            continue
        rows = source.rows(f"SELECT * FROM {table}")
        if table == "properties":
            rows = [row for row in rows if not row[0].startswith(leave_out)]
        elif table == "subjects":
            rows = [
                _resealed(source, target, row, len(row) - 1, owner("pin", row[0])) if row[-1] else row
                for row in rows
            ]
        elif table == "chain":
            rows = [_resealed(source, target, row, 1, owner("secret")) for row in rows]
        if set(rows) != set(target.rows(f"SELECT * FROM {table}")):
            target.run(f"DELETE FROM {table}")
            target.insert(table, rows)


def _prune(source: Connection, target: Connection, table: str) -> list[object]:
    """Delete the rows that are not the source's, and return the keys of those that are missing."""
    large = LARGE[table]
    wanted, present = set(source.rows(large.versions)), set(target.rows(large.versions))
    missing = sorted(row[0] for row in wanted - present)
    for keys in _batches([row[0] for row in present - wanted]):
        target.run(f"DELETE FROM {table} WHERE {large.key} IN :keys", keys=keys)
    return missing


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
