"""The store's format, as the migrations that build it. Never change one that has been released."""

import secrets
from pathlib import Path

from sqlite_utils import Database, Migrations

from enrollment_db.errors import StoreError
from enrollment_db.store.cipher import transaction

FORMAT = 1
"""How many migrations there are."""

SUBJECT = "TEXT NOT NULL REFERENCES subjects ON DELETE CASCADE"
CAPTURE = "INTEGER PRIMARY KEY REFERENCES captures ON DELETE CASCADE"

migrations = Migrations("retinaid")


@migrations()
def first_format(db: Database) -> None:
    """Large values have tables of their own, so that listing and searching never decrypt them."""
    db.executescript(f"""
        CREATE TABLE properties (name TEXT PRIMARY KEY, value NOT NULL);

        CREATE TABLE subjects (
            pseudonym TEXT NOT NULL PRIMARY KEY, id TEXT NOT NULL UNIQUE, name TEXT NOT NULL,
            searchable TEXT NOT NULL, enrolled_at REAL NOT NULL, last_seen_at REAL NOT NULL,
            end_date TEXT, ends_at REAL, suspended INTEGER NOT NULL DEFAULT 0,
            failures INTEGER NOT NULL DEFAULT 0, retakes INTEGER NOT NULL DEFAULT 0,
            locked_until REAL NOT NULL DEFAULT 0);
        CREATE INDEX subjects_listed
            ON subjects (id, searchable, last_seen_at, ends_at, suspended, locked_until);
        CREATE TABLE consents (
            pseudonym {SUBJECT}, text TEXT NOT NULL, time REAL NOT NULL, operator TEXT NOT NULL);
        CREATE INDEX consents_by_subject ON consents (pseudonym);
        CREATE TABLE passed (pseudonym {SUBJECT}, fingerprint BLOB NOT NULL);
        CREATE INDEX passed_by_subject ON passed (pseudonym);
        CREATE TABLE erased (pseudonym TEXT NOT NULL PRIMARY KEY);
        CREATE TABLE left_suspended (pseudonym TEXT NOT NULL PRIMARY KEY);

        CREATE TABLE captures (
            id INTEGER PRIMARY KEY AUTOINCREMENT, pseudonym {SUBJECT}, eye INTEGER NOT NULL,
            side TEXT NOT NULL, quality INTEGER NOT NULL, enrolled_at REAL NOT NULL, engine TEXT NOT NULL);
        CREATE INDEX captures_by_subject ON captures (pseudonym);
        CREATE INDEX captures_by_engine ON captures (engine);
        CREATE TABLE images (capture {CAPTURE}, image BLOB NOT NULL);
        CREATE TABLE templates (
            capture {CAPTURE}, template BLOB NOT NULL,
            fingerprint BLOB NOT NULL, rebuilt_fingerprint BLOB NOT NULL);
        CREATE TABLE projections (capture {CAPTURE}, projection BLOB NOT NULL);

        CREATE TABLE audit (
            number INTEGER PRIMARY KEY, time REAL NOT NULL, action TEXT NOT NULL, outcome TEXT NOT NULL,
            pseudonym TEXT, operator TEXT NOT NULL, station TEXT NOT NULL, score REAL, fmr REAL,
            reason TEXT, detail TEXT NOT NULL, salt BLOB NOT NULL, seal BLOB NOT NULL, link BLOB NOT NULL);
        CREATE INDEX audit_by_subject ON audit (pseudonym);
    """)
    db.execute("INSERT INTO properties VALUES ('audit_key', ?)", [secrets.token_bytes(32)])
    db.execute("INSERT INTO properties VALUES ('generation', random())")


def migrate(db: Database, path: Path) -> None:
    """Bring an older file up to date in one transaction. A newer one is refused untouched."""
    if known_format(db, path) < FORMAT:
        with transaction(db, write=True):
            if known_format(db, path) < FORMAT:
                migrations.apply(db)
                db.execute(f"PRAGMA user_version = {FORMAT}")


def known_format(db: Database, path: Path) -> int:
    found: int = db.execute("PRAGMA user_version").fetchone()[0]
    if found > FORMAT:
        raise StoreError(f"{path} was made by a newer RetinaID, and is left untouched. Upgrade RetinaID.")
    return found
