"""The one way in to the roster, whether it is in the station's file or on a site's server."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import TYPE_CHECKING

from enrollment_db.store.embedded.file import StoreFile
from enrollment_db.store.login import LOGIN, Login
from enrollment_db.store.transaction import OWN, Transaction

if TYPE_CHECKING:
    from enrollment_db.store.postgres.server import Server

TURN_SECONDS, PAUSE_SECONDS = 0.5, 0.11
"""A process that waits for SQLite's lock tries again every 0.1 seconds."""


class Store:
    """A read inside a transaction joins it."""

    def __init__(self, file: StoreFile) -> None:
        self.file = file
        self._thread = threading.local()
        self._server: Server | None = None
        self._changing_server = threading.Lock()
        self._seconds_written = 0.0

    def read(self) -> AbstractContextManager[Transaction]:
        """One consistent view."""
        return self._transaction(write=False)

    def write(self, *, any_engine: bool = False) -> AbstractContextManager[Transaction]:
        """Writers take turns. Everything in the block is on the disk when it ends, or nothing is."""
        return self._transaction(write=True, any_engine=any_engine)

    @contextmanager
    def local(self, *, write: bool = False) -> Iterator[Transaction]:
        """The station's own file, which needs no server. Never call it inside another transaction."""
        with self.file.transaction(write=write) as db:
            yield Transaction(db)

    @property
    def login(self) -> Login | None:
        """None unless this is a station of a site."""
        if (current := getattr(self._thread, "transaction", None)) is not None:
            return Login.of(current)
        with self.local() as tx:
            return Login.of(tx)

    @contextmanager
    def giving_way(self) -> Iterator[None]:
        """Around each of a run of writes. A file keeps no queue, so another writer needs a pause."""
        began = time.monotonic()
        yield
        self._seconds_written += time.monotonic() - began
        if self._server is None and self._seconds_written > TURN_SECONDS:
            self._seconds_written = 0
            time.sleep(PAUSE_SECONDS)

    def close(self) -> None:
        self.file.close()
        if self._server:
            self._server.close()

    @contextmanager
    def _transaction(self, *, write: bool, any_engine: bool = False) -> Iterator[Transaction]:
        if (current := getattr(self._thread, "transaction", None)) is not None:
            assert not write, "a write cannot begin inside another transaction"
            yield current
            return
        with ExitStack() as stack:
            tx = stack.enter_context(self.local(write=write and self._server is None))
            if tx.get(LOGIN):
                own = {name: value for name, value in tx.db.properties.items() if name.startswith(OWN)}
                server = self._server_for(Login(**tx.get(LOGIN)))
                stack.close()
                tx = Transaction(stack.enter_context(server.transaction(write=write)), own)
            if write and not any_engine:
                tx.require_same_engine()
            self._thread.transaction = tx
            try:
                yield tx
            finally:
                self._thread.transaction = None
        if tx.own_changes:
            with self.local(write=True) as local:
                for name, value in tx.own_changes.items():
                    local.put(name, value)

    def _server_for(self, login: Login) -> Server:
        """Another process may have joined a site, or changed its address."""
        from enrollment_db.store.postgres.server import Server

        with self._changing_server:
            if self._server is None or self._server.login != login:
                if self._server:
                    self._server.close()
                self._server = Server(login, self.file.path)
            return self._server
