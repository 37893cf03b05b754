"""A transaction on a server, as the queries see it."""

import functools
import math
import re
import secrets
import time
from collections.abc import Generator, Sequence
from enum import Enum
from typing import Any

import psycopg
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from enrollment_db.errors import StoreDamaged
from enrollment_db.store.connection import Connection, Row

NONCE_BYTES = 12
"""The length that AES-GCM is made for."""


class NoAnswer(psycopg.OperationalError):
    """The connection is open, and the server is silent."""


class TimedConnection(psycopg.Connection[Row]):
    """A connection that gives up on a silent server, which libpq would wait for without end."""

    timeout_seconds = math.inf
    """Seconds for each statement."""

    def wait(self, gen: Any, *arguments: Any, **options: Any) -> Any:
        return super().wait(self._until(gen, time.monotonic() + self.timeout_seconds), *arguments, **options)

    def _until(self, steps: Generator[Any, Any, Any], deadline: float) -> Generator[Any, Any, Any]:
        try:
            awaited = next(steps)
            while True:
                ready = yield awaited
                if not ready and time.monotonic() > deadline:
                    raise NoAnswer("it does not answer")
                awaited = steps.send(ready)
        except StopIteration as end:
            return end.value


class ServerConnection(Connection):
    """What could show an eye is sealed here, under a key that the server never sees."""

    is_hash = "is_hash(:operator, :kind, :hash)"

    def __init__(self, link: TimedConnection, cipher: AESGCM, now: float, properties: dict[str, str]) -> None:
        self.link, self._cipher = link, cipher
        self.now, self.properties = now, properties

    def rows(self, sql: str, **values: object) -> list[Row]:
        return self._execute(sql, values).fetchall()

    def run(self, sql: str, **values: object) -> int:
        return self._execute(sql, values).rowcount

    def insert(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        sql = f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(rows[0]))})" if rows else ""
        if len(rows) == 1:
            self.link.execute(sql, [_plain(value) for value in rows[0]])
        elif rows and table != "audit":  # COPY would pass by that table's policies, so it is refused there.
            with self.link.cursor().copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row([_plain(value) for value in row])
        elif rows:
            self.link.cursor().executemany(sql, ([_plain(value) for value in row] for row in rows))

    def seal(self, value: bytes, owner: str) -> bytes:
        nonce = secrets.token_bytes(NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, value, owner.encode())

    def unseal(self, stored: bytes, owner: str) -> bytes:
        try:
            return self._cipher.decrypt(stored[:NONCE_BYTES], stored[NONCE_BYTES:], owner.encode())
        except (InvalidTag, ValueError) as error:
            raise StoreDamaged(
                f"The server holds an altered or misplaced value ({owner.strip()}). Find out who changed it."
            ) from error

    def _execute(self, sql: str, values: dict[str, object]) -> psycopg.Cursor[Row]:
        return self.link.execute(
            _in_dialect(sql), {name: _plain(value) for name, value in values.items()}, binary=True
        )


def _plain(value: object) -> object:
    """psycopg would send an enum's name."""
    return value.value if isinstance(value, Enum) else value


@functools.lru_cache(maxsize=512)
def _in_dialect(sql: str) -> str:
    return re.sub(r"(?<!:):(\w+)", r"%(\1)s", re.sub(r"\bIN (:\w+)", r"= ANY(\1)", sql))
