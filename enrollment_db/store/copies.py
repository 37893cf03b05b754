"""Copying a store's rows to or from another encrypted file, attached as `other`."""

from sqlite_utils import Database

from enrollment_db.store.cipher import transaction

LARGE_TABLES = ("images", "templates")
KEPT_BY_RESTORE = ("erased", "left_suspended", "subjects", "passed", "properties", "audit")
SMALL_TABLES = (*KEPT_BY_RESTORE, "consents", "captures", "projections")
BATCH_CAPTURES = 200
"""A check waits for a batch to be copied: about a tenth of a second."""


def copy_out(db: Database) -> None:
    """Fill an empty `other` with one consistent moment, while checks go on between batches.

    The large tables only grow within a generation, so the last transaction has little left to copy.
    """
    db.conn.executescript("PRAGMA foreign_keys = OFF; PRAGMA other.journal_mode = OFF")
    db.execute("PRAGMA other.synchronous = OFF")
    generation = _generation(db)
    copied = BATCH_CAPTURES
    while copied == BATCH_CAPTURES and generation == _generation(db):
        with transaction(db, write=False):
            copied = _copy_large(db, BATCH_CAPTURES)
    with transaction(db, write=False):
        if generation != _generation(db):
            for table in LARGE_TABLES:
                db.execute(f"DELETE FROM other.{table}")
        _copy_large(db, -1)
        for table in SMALL_TABLES:
            db.execute(f"REPLACE INTO other.{table} SELECT * FROM main.{table}")


def copy_in(db: Database, trail_is_sound: bool) -> None:
    """Replace the subjects with `other`'s. Whatever has barred a subject since, and the settings, stay."""
    db.execute("INSERT OR IGNORE INTO main.erased SELECT * FROM other.erased")
    db.execute("CREATE TEMP TABLE replaced AS SELECT * FROM main.subjects")
    db.execute("CREATE TEMP TABLE replaced_passed AS SELECT * FROM main.passed")
    db.execute("DELETE FROM main.subjects")
    _copy_subjects_in(db)
    _keep_bars(db)
    _keep_suspensions_of_the_absent(db)
    _choose_trail(db, trail_is_sound)
    db.execute("INSERT OR IGNORE INTO main.properties SELECT * FROM other.properties")
    db.execute("DROP TABLE temp.replaced")
    db.execute("DROP TABLE temp.replaced_passed")


def copy_table_in(db: Database, table: str) -> None:
    db.execute("PRAGMA foreign_keys = OFF")
    db.execute(f"REPLACE INTO main.{table} SELECT * FROM other.{table}")


def _generation(db: Database) -> object:
    return db.execute("SELECT value FROM main.properties WHERE name = 'generation'").fetchall()


def _copy_large(db: Database, limit: int) -> int:
    (after,) = db.execute("SELECT coalesce(max(capture), 0) FROM other.images").fetchone()
    rows = "WHERE capture > ? ORDER BY capture LIMIT ?"
    return min(
        db.execute(f"INSERT INTO other.{table} SELECT * FROM main.{table} {rows}", [after, limit]).rowcount
        for table in LARGE_TABLES
    )


def _copy_subjects_in(db: Database) -> None:
    """Captures get ids that the store has never used, so one that is held elsewhere cannot change owner."""
    (used,) = db.execute("SELECT coalesce(max(seq), 0) FROM main.sqlite_sequence").fetchone()
    (first,) = db.execute("SELECT coalesce(min(id), 1) FROM other.captures").fetchone()
    shift = max(0, used + 1 - first)
    not_erased = "pseudonym NOT IN main.erased"
    for table in ("subjects", "consents", "passed"):
        db.execute(f"INSERT INTO main.{table} SELECT * FROM other.{table} WHERE {not_erased}")
    db.execute(
        f"""INSERT INTO main.captures SELECT id + ?, pseudonym, eye, side, quality, enrolled_at, engine
            FROM other.captures WHERE {not_erased}""",
        [shift],
    )
    contents = {
        "images": "image",
        "templates": "template, fingerprint, rebuilt_fingerprint",
        "projections": "projection",
    }
    for table, columns in contents.items():
        db.execute(
            f"""INSERT INTO main.{table} SELECT capture + :shift, {columns} FROM other.{table}
                WHERE capture + :shift IN (SELECT id FROM main.captures)""",
            {"shift": shift},
        )


def _keep_bars(db: Database) -> None:
    for same in ("pseudonym", "id"):
        db.execute(
            f"""UPDATE main.subjects AS new SET
                    suspended = max(new.suspended, old.suspended),
                    failures = old.failures, retakes = old.retakes, locked_until = old.locked_until,
                    last_seen_at = max(new.last_seen_at, old.last_seen_at),
                    end_date = iif(old.ends_at < coalesce(new.ends_at, 1e18), old.end_date, new.end_date),
                    ends_at = iif(old.ends_at < coalesce(new.ends_at, 1e18), old.ends_at, new.ends_at)
                FROM temp.replaced AS old WHERE old.{same} = new.{same}"""
        )
    db.execute(
        """INSERT INTO main.passed SELECT * FROM temp.replaced_passed
           WHERE pseudonym IN (SELECT pseudonym FROM main.subjects) EXCEPT SELECT * FROM main.passed"""
    )


def _keep_suspensions_of_the_absent(db: Database) -> None:
    """A suspended subject whom one restore drops is still suspended when a later one brings them back."""
    db.execute(
        "INSERT OR IGNORE INTO main.left_suspended SELECT pseudonym FROM temp.replaced WHERE suspended"
    )
    db.execute("UPDATE main.subjects SET suspended = TRUE WHERE pseudonym IN main.left_suspended")
    db.execute("DELETE FROM main.left_suspended WHERE pseudonym IN (SELECT pseudonym FROM main.subjects)")


def _choose_trail(db: Database, is_sound: bool) -> None:
    """A trail that continues the backup's stays, so that a restore does not hide what happened since."""
    continues = db.execute(
        """SELECT 1 FROM main.audit JOIN other.audit AS theirs USING (number, link)
           WHERE number = (SELECT max(number) FROM other.audit)"""
    ).fetchall()
    if not (continues and is_sound):
        db.execute("DELETE FROM main.audit")
        db.execute("INSERT INTO main.audit SELECT * FROM other.audit")
        db.execute("REPLACE INTO main.properties SELECT * FROM other.properties WHERE name GLOB 'audit_*'")
    db.execute(
        """UPDATE main.audit SET detail = '', salt = x''
           WHERE detail != '' AND pseudonym IS NOT NULL
               AND pseudonym NOT IN (SELECT pseudonym FROM main.subjects)"""
    )
