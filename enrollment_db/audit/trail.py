"""Listing, exporting and verifying the audit trail."""

from collections.abc import Iterator
from dataclasses import fields
from datetime import date
from functools import partial
from pathlib import Path

from engine.documents.tables import write_table
from enrollment_db.access.permissions import Permission
from enrollment_db.access.session import Session
from enrollment_db.audit import chain
from enrollment_db.audit.summary import CHECKS, LOCK, Summary, summarize
from enrollment_db.errors import InvalidInput, StoreDamaged
from enrollment_db.records import AuditEntry, AuditFilter
from enrollment_db.store.connection import NO_LIMIT
from enrollment_db.subjects.lookup import find_subject
from enrollment_db.support import clock, text
from enrollment_db.support.files import private_file, require_free

EVERYTHING = AuditFilter()
COLUMNS = tuple(column.name for column in fields(AuditEntry))
MOST_RECENT = 200
"""So that a guard's view of recent checks cannot be turned into the whole trail."""


class Audit:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._read = partial(session.read, Permission.READ_TRAIL)

    def entries(
        self, filter: AuditFilter = EVERYTHING, *, offset: int = 0, limit: int = 200
    ) -> list[AuditEntry]:
        """Newest first."""
        with self._read() as tx:
            return tx.entries.search(filter, offset, limit)

    def recent_checks(self, limit: int = 20) -> list[AuditEntry]:
        """This station's checks and admissions since yesterday, newest first."""
        with self._session.read(Permission.SEE_RECENT_CHECKS) as tx:
            wanted = AuditFilter(
                station=tx.station, since=clock.to_datetime(tx.now - clock.DAY).astimezone().date()
            )
            return tx.entries.search(wanted, limit=min(limit, MOST_RECENT), actions=CHECKS)

    def each(self, filter: AuditFilter = EVERYTHING) -> Iterator[AuditEntry]:
        """Newest first, in flat memory."""
        newest = NO_LIMIT
        while True:
            with self._read() as tx:
                page = tx.entries.search(filter, limit=chain.PAGE, newest=newest)
            yield from page
            if len(page) < chain.PAGE:
                return
            newest = page[-1].number - 1

    def count(self, filter: AuditFilter = EVERYTHING) -> int:
        with self._read() as tx:
            return tx.entries.count(filter)

    def operators(self) -> list[str]:
        """The names that the trail holds."""
        with self._read() as tx:
            return tx.entries.distinct("operator")

    def stations(self) -> list[str]:
        with self._read() as tx:
            return tx.entries.distinct("station")

    def summary(self, since: date, until: date) -> Summary:
        if until < since:
            raise InvalidInput(f"The period ends on {until}, before it begins on {since}.")
        with self._read() as tx:
            entries = tx.entries.outcomes(AuditFilter(since=since, until=until), (*CHECKS, LOCK))
        return summarize(since, until, entries)

    def get(self, number: int) -> AuditEntry:
        with self._read() as tx:
            found = tx.entries.search(EVERYTHING, limit=1, newest=number)
        if not found or found[0].number != number:
            raise InvalidInput(f"The audit trail has no entry {number}.")
        return found[0]

    def export(self, file: Path, filter: AuditFilter = EVERYTHING, *, replace: bool = False) -> int:
        """Write a CSV file, and return how many entries it holds. Any other file there needs `replace`."""
        self._session.require(Permission.EXPORT_TRAIL)
        self._session.store.file.require_unrelated(file)
        if not replace:
            require_free(file, _is_export)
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

    def require_writable(self, file: Path, *, replace: bool = False) -> None:
        """For an export that the caller writes: raises if it would land on the store, or on another file."""
        self._session.store.file.require_unrelated(file)
        if not replace:
            require_free(file)

    def record_export(self, what: str, subject_id: str | None = None) -> None:
        """Call before a part of the trail leaves the store."""
        with self._session.write(Permission.EXPORT_TRAIL) as tx:
            pseudonym = (
                None if subject_id is None else find_subject(tx, subject_id, set_aside_too=True).pseudonym
            )
            chain.record(tx, "export", pseudonym, detail=text.normalized(what))

    def verify(self) -> int:
        """The number of entries. Raises StoreDamaged if any is altered or missing, unless that is noted."""
        found = chain.inspect(partial(self._session.read, Permission.MAINTAIN))
        if found.problem:
            raise StoreDamaged(
                f"{found.problem} Find out who did that. Then `retinaid audit --note-damage` records it for "
                "good. Restoring a backup does so too, and adds the originals that the backup has."
            )
        return found.entries

    def damage_notes(self) -> int:
        """How many entries record that others had been altered."""
        with self._session.read(Permission.MAINTAIN) as tx:
            return tx.entries.count(AuditFilter(action=chain.DAMAGE))

    def note_damage(self) -> bool:
        """Record what has been altered, so that only later damage fails `verify`. False if nothing has."""
        with self._session.write(Permission.ADMINISTER) as tx:
            return chain.note_damage(tx).problem is not None


def as_row(entry: AuditEntry) -> dict[str, object]:
    """For JSON and CSV."""
    return vars(entry) | {"time": entry.time.isoformat(timespec="seconds")}


def _is_export(file: Path) -> bool:
    """By the columns that exports have always begun with."""
    header = ",".join(COLUMNS[: COLUMNS.index("detail")]).encode()
    with file.open("rb") as stream:
        return stream.read(len(header)) == header
