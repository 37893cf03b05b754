"""Listing, exporting and verifying the audit trail."""

from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path

from engine.tables import write_table
from enrollment_db import chain, text
from enrollment_db.errors import InvalidInput
from enrollment_db.files import private_file
from enrollment_db.lookup import find_subject
from enrollment_db.records import AuditEntry, AuditFilter
from enrollment_db.store import Store
from enrollment_db.store.entries import LAST_NUMBER
from enrollment_db.supervisor import Supervisor

EVERYTHING = AuditFilter()
COLUMNS = tuple(column.name for column in fields(AuditEntry))


class Audit:
    def __init__(self, store: Store, supervisor: Supervisor) -> None:
        self._store = store
        self._supervisor = supervisor

    def entries(
        self, filter: AuditFilter = EVERYTHING, *, offset: int = 0, limit: int = 200
    ) -> list[AuditEntry]:
        """Newest first."""
        with self._store.read() as tx:
            return tx.entries.search(filter, offset, limit)

    def each(self, filter: AuditFilter = EVERYTHING) -> Iterator[AuditEntry]:
        """Newest first, in flat memory."""
        newest = LAST_NUMBER
        while True:
            with self._store.read() as tx:
                page = tx.entries.search(filter, limit=chain.PAGE, newest=newest)
            yield from page
            if len(page) < chain.PAGE:
                return
            newest = page[-1].number - 1

    def count(self, filter: AuditFilter = EVERYTHING) -> int:
        with self._store.read() as tx:
            return tx.entries.count(filter)

    def get(self, number: int) -> AuditEntry:
        with self._store.read() as tx:
            found = tx.entries.search(EVERYTHING, limit=1, newest=number)
        if not found or found[0].number != number:
            raise InvalidInput(f"The audit trail has no entry {number}.")
        return found[0]

    def export(self, file: Path, filter: AuditFilter = EVERYTHING) -> int:
        """Write a CSV file, and return how many entries it holds. Takes the supervisor."""
        self._store.require_unrelated(file)
        self.record_export("audit trail")
        written = 0

        def rows() -> Iterator[list[object]]:
            nonlocal written
            for entry in self.each(filter):
                written += 1
                yield list(as_row(entry).values())

        with private_file(file) as draft:
            write_table(draft, COLUMNS, rows())
        return written

    def record_export(self, what: str, subject_id: str | None = None) -> None:
        """Call before stored data leaves the store. Takes the supervisor."""
        with self._store.write() as tx:
            self._supervisor.require()
            pseudonym = None if subject_id is None else find_subject(tx, subject_id).pseudonym
            chain.record(tx, "export", pseudonym, detail=text.normalized(what))

    def verify(self) -> int:
        """The number of entries. Raises StoreError at the first that is altered or missing."""
        return chain.verify_chain(self._store)


def as_row(entry: AuditEntry) -> dict[str, object]:
    """For JSON and CSV."""
    return vars(entry) | {"time": entry.time.isoformat(timespec="seconds")}
