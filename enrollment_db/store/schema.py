"""The store's format, for both back ends. Once released, it changes only by a new migration."""

from pathlib import Path

from enrollment_db.errors import StoreError

FORMAT = 2

SUBJECT = "TEXT NOT NULL REFERENCES subjects ON DELETE CASCADE"
CAPTURE = "INTEGER PRIMARY KEY REFERENCES captures ON DELETE CASCADE"
REAL = "DOUBLE PRECISION NOT NULL"
FAILURES = f"failures INTEGER NOT NULL, retakes INTEGER NOT NULL, locked_until {REAL}"

TABLES = {
    # Each value is JSON.
    "properties": "name TEXT NOT NULL PRIMARY KEY, value TEXT NOT NULL",
    # `present` is 0 for what a restore has set aside.
    "subjects": f"""pseudonym TEXT NOT NULL PRIMARY KEY, present INTEGER NOT NULL,
        id TEXT COLLATE BYTEWISE NOT NULL, visible_id TEXT NOT NULL, name TEXT NOT NULL,
        searchable TEXT NOT NULL, enrolled_at {REAL}, last_seen_at {REAL}, last_match_at DOUBLE PRECISION,
        {FAILURES}, member_of TEXT NOT NULL, pin BLOB""",
    "consents": f"pseudonym {SUBJECT}, text TEXT NOT NULL, time {REAL}, operator TEXT NOT NULL",
    # `unfit_for` names an engine that could make no template of the image.
    "captures": f"""id INTEGER PRIMARY KEY, uid TEXT NOT NULL UNIQUE, pseudonym {SUBJECT},
        present INTEGER NOT NULL, eye INTEGER NOT NULL, side TEXT NOT NULL, quality INTEGER NOT NULL,
        enrolled_at {REAL}, unfit_for TEXT NOT NULL""",
    # Large values have tables of their own, so that listing and searching never decrypt them.
    "images": f"capture {CAPTURE}, image BLOB NOT NULL",
    "projections": f"capture {CAPTURE}, projection BLOB NOT NULL",
    "templates": f"""capture {CAPTURE}, engine TEXT NOT NULL, template BLOB NOT NULL,
        placement BLOB NOT NULL""",
    # How a used photograph is recognized: an aligned hash under a capture's uid, or with '', a photo hash.
    "used": f"""uid TEXT NOT NULL PRIMARY KEY, pseudonym {SUBJECT}, capture TEXT NOT NULL,
        kind TEXT NOT NULL, turn INTEGER NOT NULL, hash BLOB NOT NULL""",
    # Restrictions hold whether or not the store has their subject, so they refer to no other table.
    "suspensions": "pseudonym TEXT NOT NULL PRIMARY KEY",
    "end_dates": f"pseudonym TEXT NOT NULL PRIMARY KEY, end_date TEXT NOT NULL, ends_at {REAL}",
    "erased": "pseudonym TEXT NOT NULL PRIMARY KEY, merged_into TEXT",
    "erased_ids": "digest INTEGER PRIMARY KEY",
    "removed": "uid TEXT NOT NULL PRIMARY KEY",
    # Format 1 did not say which capture was removed, only when.
    "removals": f"pseudonym TEXT NOT NULL PRIMARY KEY, time {REAL}",
    "undo": f"restore INTEGER NOT NULL, pseudonym {SUBJECT}, state TEXT NOT NULL",
    "searches": f"station TEXT NOT NULL PRIMARY KEY, {FAILURES}",
    "operators": "name TEXT NOT NULL PRIMARY KEY, role TEXT NOT NULL, disabled INTEGER NOT NULL",
    "credentials": f"""operator TEXT NOT NULL REFERENCES operators, kind TEXT NOT NULL, scheme TEXT NOT NULL,
        salt BLOB NOT NULL, hash BLOB NOT NULL, {FAILURES}, PRIMARY KEY (operator, kind)""",
    "audit": f"""number INTEGER PRIMARY KEY, time {REAL}, action TEXT NOT NULL, outcome TEXT NOT NULL,
        pseudonym TEXT, operator TEXT NOT NULL, station TEXT NOT NULL, score DOUBLE PRECISION,
        fmr DOUBLE PRECISION, reason TEXT, receipt TEXT NOT NULL UNIQUE,
        detail TEXT NOT NULL, salt BLOB NOT NULL, seal BLOB NOT NULL, link BLOB NOT NULL""",
    # One row: the chain's key, and the mark of its end.
    "chain": "one INTEGER PRIMARY KEY, secret BLOB NOT NULL, number INTEGER NOT NULL, mark BLOB NOT NULL",
}
"""In an order that their references allow."""

MAY_NAME_OTHERS = "outcome NOT IN ('match', 'done')"
"""The entries whose detail may be about someone else than their subject."""

INDEXES = f"""
    CREATE UNIQUE INDEX subjects_by_id ON subjects (id) WHERE present = 1;
    CREATE INDEX subjects_by_visible_id ON subjects (visible_id);
    CREATE INDEX consents_by_subject ON consents (pseudonym, time);
    CREATE INDEX captures_by_subject ON captures (pseudonym);
    CREATE INDEX captures_set_aside ON captures (id) WHERE present = 0;
    CREATE INDEX images_listed ON images (capture);
    CREATE INDEX templates_by_engine ON templates (engine, capture);
    CREATE INDEX used_by_subject ON used (pseudonym, turn);
    CREATE INDEX undo_by_subject ON undo (pseudonym);
    CREATE INDEX erased_by_merge ON erased (merged_into) WHERE merged_into IS NOT NULL;
    CREATE INDEX audit_by_subject ON audit (pseudonym);
    CREATE INDEX audit_by_time ON audit (time);
    CREATE INDEX audit_by_station ON audit (station, number);
    CREATE INDEX audit_by_operator ON audit (operator, number);
    CREATE INDEX audit_unproven ON audit (DETAIL_KEY) WHERE {MAY_NAME_OTHERS};
"""


def definition(dialect: dict[str, str]) -> str:
    """The statements that make the tables, with the back end's own words in them."""
    script = "".join(f"CREATE TABLE IF NOT EXISTS {name} ({columns});\n" for name, columns in TABLES.items())
    script += INDEXES
    for word, own in dialect.items():
        script = script.replace(word, own)
    return script


def require_known(found: int, where: Path | str) -> None:
    if found > FORMAT:
        raise StoreError(f"{where} was made by a newer RetinaID, and is left untouched. Upgrade RetinaID.")
