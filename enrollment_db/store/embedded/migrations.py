"""The migrations that build a file's format. Never change one that has been released."""

import hashlib
import hmac
import json
import secrets
from pathlib import Path

from sqlite_utils import Database, Migrations

from enrollment_db.store import schema
from enrollment_db.store.embedded.cipher import transaction
from enrollment_db.store.entries import RECEIPT_BYTES
from enrollment_db.store.subjects import names
from enrollment_db.store.used import HashKind, StoredHash, hash_uid
from enrollment_db.support import clock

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


@migrations()
def second_format(db: Database) -> None:
    """Every table is made anew but the largest two, `images` and `projections`."""
    changed = (
        "properties",
        "subjects",
        "consents",
        "passed",
        "erased",
        "left_suspended",
        "captures",
        "templates",
        "audit",
    )
    for table in changed:
        for index in db.table(table).indexes:
            if index.origin == "c":
                db.execute(f"DROP INDEX {index.name}")
        db.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    db.executescript(schema.definition({"BYTEWISE": "BINARY", "DETAIL_KEY": "detail, outcome"}))
    db.execute(
        """CREATE INDEX subjects_listed ON subjects
           (present, id, searchable, pseudonym, last_seen_at, failures, retakes, locked_until)"""
    )
    properties = dict(db.execute("SELECT * FROM old_properties").fetchall())
    _move_subjects(db)
    _move_captures(db)
    _move_trail(db, properties)
    _move_supervisor(db, properties)
    _move_properties(db, properties)
    for table in changed:
        db.execute(f"DROP TABLE old_{table}")


def _move_subjects(db: Database) -> None:
    db.conn.create_function("named", 3, lambda column, subject_id, name: names(subject_id, name)[column])
    db.executescript("""
        INSERT INTO subjects SELECT pseudonym, 1, id, named('visible_id', id, name), name,
            named('searchable', id, name), enrolled_at, last_seen_at, matched,
            failures, retakes, locked_until, '[]', NULL
            FROM old_subjects LEFT JOIN (SELECT pseudonym, max(time) AS matched FROM old_audit
                WHERE outcome = 'match' GROUP BY pseudonym) USING (pseudonym);
        INSERT INTO consents SELECT * FROM old_consents ORDER BY rowid;
        INSERT INTO suspensions SELECT pseudonym FROM old_subjects WHERE suspended
            UNION SELECT * FROM old_left_suspended;
        INSERT INTO end_dates SELECT pseudonym, end_date, ends_at FROM old_subjects WHERE ends_at;
        INSERT INTO erased SELECT pseudonym, NULL FROM old_erased;
        INSERT INTO removals SELECT pseudonym, max(time) FROM old_audit
            WHERE action = 'remove_capture' GROUP BY pseudonym;
    """)


def _move_captures(db: Database) -> None:
    """A capture gets the same uid in the store and in each of its backups."""
    db.conn.create_function(
        "digest", -1, lambda *parts: hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
    )
    db.conn.create_function("hash_uid", 4, lambda subject, *row: hash_uid(subject, StoredHash(*row)))
    db.executescript("""
        INSERT OR IGNORE INTO captures SELECT id, digest(pseudonym, enrolled_at, fingerprint), pseudonym,
            1, eye, side, quality, enrolled_at, '' FROM old_captures JOIN old_templates ON capture = id;
        INSERT INTO templates SELECT id, engine, template, x''
            FROM old_captures JOIN old_templates ON capture = id;
    """)
    for column in ("fingerprint", "rebuilt_fingerprint"):
        db.execute(
            f"""INSERT OR IGNORE INTO used SELECT hash_uid(pseudonym, :kind, uid, {column}), pseudonym, uid,
                :kind, 0, {column} FROM captures JOIN old_templates ON capture = id WHERE {column} != x''""",
            {"kind": HashKind.ENROLLED_PHOTO},
        )
    db.execute(
        """INSERT OR IGNORE INTO used SELECT hash_uid(pseudonym, :kind, '', fingerprint), pseudonym, '',
           :kind, row_number() OVER (PARTITION BY pseudonym ORDER BY rowid), fingerprint FROM old_passed""",
        {"kind": HashKind.PASSED_PHOTO},
    )


def _move_trail(db: Database, properties: dict[str, bytes]) -> None:
    """The links stay, and with them any sign of tampering.

    Format 1 removed the details of whoever was gone, and a later restore could bring them back.
    """
    key = properties["audit_key"]
    db.conn.create_function("proof", 1, lambda link: hmac.digest(key, b"erased" + link, "sha256"))
    db.execute(
        f"""INSERT OR IGNORE INTO audit SELECT number, time, action, outcome, pseudonym, operator, station,
            score, fmr, reason, lower(hex(substr(link, 1, {RECEIPT_BYTES}))), detail,
            iif(detail = '' AND seal != x'' AND pseudonym IS NOT NULL AND (
                pseudonym NOT IN (SELECT pseudonym FROM subjects)
                OR number < (SELECT max(number) FROM old_audit WHERE action = 'restore')), proof(link), salt),
            seal, link FROM old_audit"""
    )
    db.execute(
        "INSERT INTO chain SELECT 1, ?, coalesce(max(number), 0), ? FROM audit",
        [key, properties.get("audit_end", b"")],
    )


def _move_supervisor(db: Database, properties: dict[str, bytes]) -> None:
    failed = [properties.get("supervisor_failures", 0), 0, properties.get("supervisor_locked_until", 0)]
    for kind, name in (("passphrase", "supervisor_passphrase"), ("recovery code", "supervisor_code")):
        if stored := properties.get(name):
            db.execute("INSERT OR IGNORE INTO operators VALUES ('supervisor', 'supervisor', 0)")
            db.execute(
                "INSERT INTO credentials VALUES ('supervisor', ?, 'scrypt', ?, ?, ?, ?, ?)",
                [kind, stored[:16], stored[16:], *failed],
            )


def _move_properties(db: Database, properties: dict[str, bytes]) -> None:
    shared = ("setting.threshold", "setting.retention_days", "setting.consent_text")
    moved = {
        name if name in shared else f"own.{name}": json.loads(value)
        for name, value in properties.items()
        if name.startswith("setting.")
    }
    [(last_capture, began)] = db.execute(
        "SELECT (SELECT max(seq) FROM sqlite_sequence), (SELECT time FROM audit ORDER BY number LIMIT 1)"
    )
    moved |= {
        "generation": properties["generation"],
        "last_capture": last_capture or 0,
        "began": began or clock.now(),
    }
    if properties.get("backup_secret"):
        moved["own.daily.key"] = [properties["backup_secret"].hex(), properties["backup_salt"].hex()]
        moved["own.daily.time"] = properties.get("backup_time", 0)
    db.conn.executemany(
        "INSERT INTO properties VALUES (?, ?)", [(name, json.dumps(value)) for name, value in moved.items()]
    )


def migrate(db: Database, path: Path, up_to: int = schema.FORMAT) -> None:
    """Bring an older file up to date in one transaction. A newer one is refused untouched."""
    if format_of(db, path) >= up_to:
        return
    # So that a table can be made anew under the name that others refer to.
    db.conn.executescript("PRAGMA foreign_keys = OFF; PRAGMA legacy_alter_table = ON")
    with transaction(db, write=True):
        if (found := format_of(db, path)) < up_to:
            migrations.apply(db, stop_before=[each.name for each in migrations.pending(db)[up_to - found :]])
            db.execute(f"PRAGMA user_version = {up_to}")
    db.conn.executescript("PRAGMA foreign_keys = ON; PRAGMA legacy_alter_table = OFF")


def format_of(db: Database, path: Path) -> int:
    found: int = db.conn.execute("PRAGMA user_version").fetchone()[0]
    schema.require_known(found, path)
    return found
