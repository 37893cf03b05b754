"""The rows and logins of a site's stations."""

import secrets

from enrollment_db.records import SiteStation, StationKind
from enrollment_db.store.connection import Connection
from enrollment_db.store.postgres.connection import ServerConnection
from enrollment_db.support import clock


def stations(db: Connection) -> list[SiteStation]:
    rows = db.rows('SELECT name, kind, last_heard_at, revoked FROM stations ORDER BY name COLLATE "C"')
    return [
        SiteStation(name, StationKind(kind), clock.to_datetime(heard) if heard else None, bool(revoked))
        for name, kind, heard, revoked in rows
    ]


def add_station(db: Connection, name: str, kind: StationKind) -> tuple[str, str]:
    """Returns the user and password of a new login, which replaces any under that name."""
    password = new_password()
    sql = "SELECT add_station(:name, :kind, :verifier)"
    return db.value(sql, name=name, kind=kind, verifier=_verifier(db, password)), password


def revoke_station(db: Connection, name: str) -> None:
    db.rows("SELECT revoke_station(:name)", name=name)


def disconnect_station(db: Connection, name: str) -> None:
    db.rows("SELECT disconnect_station(:name)", name=name)


def last_heard(db: Connection) -> float:
    """Of this station, or 0."""
    return float(db.value("SELECT last_heard_at FROM stations WHERE login = current_user") or 0)


def note_heard(db: Connection) -> None:
    db.run("UPDATE stations SET last_heard_at = :now WHERE login = current_user", now=db.now)


def new_password() -> str:
    return secrets.token_hex(24)


def change_own_password(db: Connection, password: str) -> None:
    template = "ALTER ROLE CURRENT_USER PASSWORD %L"
    statement = db.value(
        "SELECT format(:template, :verifier::text)", template=template, verifier=_verifier(db, password)
    )
    assert isinstance(db, ServerConnection)
    db.link.execute(statement, prepare=False)


def _verifier(db: Connection, password: str) -> str:
    """What the server keeps of a password. The password itself never reaches it, or its log."""
    assert isinstance(db, ServerConnection)
    return db.link.pgconn.encrypt_password(password.encode(), b"", b"scram-sha-256").decode()
