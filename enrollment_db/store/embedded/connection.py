"""A transaction on a file, as the queries see it."""

import functools
import json
import re
from collections.abc import Sequence
from typing import Any

from sqlite_utils import Database

from enrollment_db.store.connection import Connection, Row
from enrollment_db.support import clock


class FileConnection(Connection):
    """Nothing is sealed, since every page is encrypted."""

    is_hash = (
        "EXISTS (SELECT 1 FROM credentials WHERE operator = :operator AND kind = :kind AND hash = :hash)"
    )

    def __init__(self, db: Database) -> None:
        self._sqlite = db.conn
        self.now = clock.now()
        self.properties = dict(self.rows("SELECT * FROM properties"))

    def rows(self, sql: str, **values: object) -> list[Row]:
        return list(self._execute(sql, values).fetchall())

    def run(self, sql: str, **values: object) -> int:
        return int(self._execute(sql, values).rowcount)

    def insert(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        if rows:
            self._sqlite.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)

    def seal(self, value: bytes, owner: str) -> bytes:
        return value

    def unseal(self, stored: bytes, owner: str) -> bytes:
        return stored

    def _execute(self, sql: str, values: dict[str, object]) -> Any:
        bound = {
            name: json.dumps(value) if isinstance(value, list) else value for name, value in values.items()
        }
        return self._sqlite.execute(_in_dialect(sql), bound)


@functools.lru_cache(maxsize=512)
def _in_dialect(sql: str) -> str:
    return re.sub(r"\bIN (:\w+)", r"IN (SELECT value FROM json_each(\1))", sql)
