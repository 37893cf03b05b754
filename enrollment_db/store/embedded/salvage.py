"""Reading what can still be read of a damaged store."""

from contextlib import closing
from pathlib import Path

from sqlite_utils import Database

from enrollment_db.errors import StoreDamaged
from enrollment_db.store.embedded import cipher
from enrollment_db.store.embedded.cipher import Key, explained
from enrollment_db.store.embedded.migrations import format_of, migrate

LAST_ROW = (1 << 32) - 1
MOST_FAILURES = 400
"""Reads of one table that may fail before the rest of it is given up. Each bad page costs about 150."""
CAPTURE_TABLES = {"captures", "images", "templates", "projections", "passed", "used", "consents", "undo"}
"""Losing rows of these lets nobody in."""


def salvage(damaged: Path, key: Key, draft: Path, draft_key: Key) -> bool:
    """Make the draft anew from every row that can be read. False if a restriction or account may be lost."""
    with explained(damaged), closing(cipher.connect(damaged, key)) as db:
        found = format_of(db, damaged)
    draft.write_bytes(b"")
    with explained(draft):
        with closing(cipher.connect(draft, draft_key)) as db:
            migrate(db, draft, up_to=found)
            tables = [name for name in db.table_names() if not name.startswith("_sqlite")]
        lost = {table for table in tables if not _copy_table(damaged, key, draft, draft_key, table)}
        with closing(cipher.connect(draft, draft_key)) as db:
            migrate(db, draft)
            _drop_remnants(db)
    return lost <= CAPTURE_TABLES | {"audit"}


def _copy_table(damaged: Path, key: Key, draft: Path, draft_key: Key, table: str) -> bool:
    """A stretch of rows that cannot be read is halved, until only the bad pages are left out."""
    stretches, failures = [(0, LAST_ROW)], 0
    while stretches and failures < MOST_FAILURES:
        first, last = stretches.pop()
        try:
            with explained(damaged), closing(cipher.connect(draft, draft_key)) as db:
                db.conn.executescript("PRAGMA foreign_keys = OFF; PRAGMA synchronous = OFF")
                with cipher.attached(db, damaged, key):
                    rows = f"other.{table} NOT INDEXED WHERE rowid BETWEEN {first} AND {last}"
                    db.execute(f"REPLACE INTO main.{table} SELECT * FROM {rows}")
        except StoreDamaged:
            failures += 1
            if first < last:
                stretches += [((first + last) // 2 + 1, last), (first, (first + last) // 2)]
    return not failures


def _drop_remnants(db: Database) -> None:
    """A capture that has lost a part goes, so that a restore brings it back whole."""
    db.conn.execute("PRAGMA foreign_keys = OFF")
    with cipher.transaction(db, write=True):
        db.executescript("""
            DELETE FROM captures WHERE id NOT IN (SELECT capture FROM images)
                OR id NOT IN (SELECT capture FROM templates)
                OR unfit_for = '' AND id NOT IN (SELECT capture FROM projections);
            DELETE FROM operators WHERE name NOT IN (SELECT operator FROM credentials);
            REPLACE INTO properties SELECT 'last_capture', max(coalesce(max(id), 0),
                (SELECT CAST(value AS INTEGER) FROM properties WHERE name = 'last_capture')) FROM captures;
        """)
        while orphans := db.execute("PRAGMA foreign_key_check").fetchall():
            for table, row, *_ in orphans:
                db.execute(f"DELETE FROM {table} WHERE rowid = ?", [row])
