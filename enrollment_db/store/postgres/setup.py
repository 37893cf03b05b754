"""Making a site in an empty database."""

import hashlib
import json
import secrets
import time
from pathlib import Path

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from psycopg import sql

import engine
from enrollment_db.errors import InvalidInput
from enrollment_db.records import StationKind
from enrollment_db.store import mirror, schema
from enrollment_db.store.connection import Connection
from enrollment_db.store.postgres.connection import ServerConnection, TimedConnection
from enrollment_db.store.postgres.server import SCHEMA, WRITER_LOCK, connect, explained
from enrollment_db.store.postgres.stations import add_station
from enrollment_db.store.transaction import ENGINE, FORMAT, OWN, SITE_ID

OLDEST_SERVER = 15
"""Debian 12's, which is the oldest that has been tried."""
DIALECT = {"BLOB": "BYTEA", "BYTEWISE": '"C"', "DETAIL_KEY": "number"}
"""A detail may be too long for the server's indexes."""


def site_id(site_key: str) -> str:
    return hashlib.sha256(f"site {site_key}".encode()).hexdigest()[:16]


def create_site(owner: dict[str, str], source: Connection, site_key: str, desk: str) -> tuple[str, str]:
    """Copy a store into the database in one transaction, and return its first desk's user and password."""
    with explained(owner), connect(owner) as link, link.transaction():
        link.execute(f"SET LOCAL lock_timeout = 0; SELECT pg_advisory_xact_lock({WRITER_LOCK})")
        if _is_unfinished(link, site_key):
            link.execute(f"TRUNCATE {', '.join(schema.TABLES)}")
        else:
            _require_suitable(link)
            _define(link)
        db = ServerConnection(link, AESGCM(bytes.fromhex(site_key)), time.time(), {})
        mirror.mirror(source, db, leave_out=(OWN,))
        facts = {FORMAT: schema.FORMAT, ENGINE: engine.engine_version(), SITE_ID: site_id(site_key)}
        db.insert("properties", [(name, json.dumps(value)) for name, value in facts.items()])
        link.execute(f"ANALYZE {', '.join(schema.TABLES)}")
        return add_station(db, desk, StationKind.DESK)


def _is_unfinished(link: TimedConnection, site_key: str) -> bool:
    """An earlier try made the site, and was stopped before any station used it."""
    if not link.execute("SELECT 1 WHERE to_regclass('stations') IS NOT NULL").fetchall():
        return False
    sql = """SELECT 1 FROM properties WHERE name = %s AND value = %s
             AND NOT EXISTS (SELECT FROM stations WHERE last_heard_at IS NOT NULL)"""
    return bool(link.execute(sql, [SITE_ID, json.dumps(site_id(site_key))]).fetchall())


def _require_suitable(link: TimedConnection) -> None:
    [(is_empty, may_create, encoding)] = link.execute(
        """SELECT NOT EXISTS (SELECT FROM pg_tables WHERE schemaname !~ '^(pg_|information_schema$)'),
               (rolcreaterole OR rolsuper) AND has_database_privilege(current_database(), 'CREATE'),
               current_setting('server_encoding')
           FROM pg_roles WHERE rolname = current_user"""
    )
    if link.info.server_version // 10_000 < OLDEST_SERVER:
        raise InvalidInput(f"A site needs PostgreSQL {OLDEST_SERVER} or later. Upgrade the server.")
    if not is_empty:
        raise InvalidInput(f"The database {link.info.dbname} is not empty. Make a new one for the site.")
    if not may_create:
        raise InvalidInput(f"The user {link.info.user} must own the database, and have CREATEROLE.")
    if encoding not in ("UTF8", "SQL_ASCII"):
        raise InvalidInput(f"The database is in {encoding}, which cannot hold every name. Make it with UTF8.")


def _define(link: TimedConnection) -> None:
    """Roles belong to the whole server, so each site's have a prefix of their own."""
    prefix = f"retinaid_{secrets.token_hex(4)}_"
    link.execute(f"CREATE SCHEMA {SCHEMA}; {schema.definition(DIALECT)}")
    link.execute(
        sql.SQL(Path(__file__).with_name("site.sql").read_text("utf-8")).format(
            prefix=sql.Literal(prefix),
            doors=sql.Identifier(f"{prefix}doors"),
            desks=sql.Identifier(f"{prefix}desks"),
            database=sql.Identifier(link.info.dbname),
        )
    )
