"""A station's connections to its site's server."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from psycopg import errors

from enrollment_db.errors import AccessRefused, SiteUnavailable, StationRevoked, StoreError
from enrollment_db.store import schema
from enrollment_db.store.embedded.cipher import BUSY_SECONDS
from enrollment_db.store.login import Login
from enrollment_db.store.postgres import address
from enrollment_db.store.postgres.connection import NoAnswer, ServerConnection, TimedConnection
from enrollment_db.store.transaction import FORMAT
from enrollment_db.support.files import beside, private_file

SCHEMA = "retinaid"
WRITER_LOCK = 0x5245_5449_4E41
"""The advisory lock that writers take turns on, as they do on a file."""
PROMPT_SECONDS = 2
"""For an answer that needs no work: the least that libpq allows for connecting."""
COMMIT_SECONDS = 10
"""Longer, since a commit also waits for the disk and the standby."""
READING_SECONDS, WORKING_SECONDS = 20, 120
"""For one statement. A station cannot recover until a read that got no answer has given up."""
IDLE_CONNECTIONS = 2
"""One for a check and one for the window's polling. More would use up the server's connections."""

SESSION = {
    "connect_timeout": str(PROMPT_SECONDS),
    "tcp_user_timeout": str(3_000),
    "keepalives_idle": "2",
    "keepalives_interval": "1",
    "target_session_attrs": "read-write",
    "application_name": "RetinaID",
    "client_encoding": "UTF8",
    # A station that is cut off in a write must not keep the others waiting: the server notices in 5 seconds.
    "options": f"""-c search_path={SCHEMA} -c lock_timeout=1s -c jit=off -c tcp_user_timeout=5s
        -c tcp_keepalives_idle=2 -c tcp_keepalives_interval=1 -c tcp_keepalives_count=3""",
}
STATE = "SELECT extract(epoch FROM clock_timestamp())::float8, json_object_agg(name, value) FROM properties"
BEGIN_READ = f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {STATE}"
BEGIN_WRITE = f"BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock({WRITER_LOCK}); {STATE}"


class Server:
    """Each transaction has a connection to itself, so a slow one holds up no other thread."""

    def __init__(self, login: Login, station_file: Path) -> None:
        self.login = login
        self._cipher = AESGCM(bytes.fromhex(login.site_key))
        self._idle: list[TimedConnection] = []
        self._closed = False
        self._silence: tuple[float, psycopg.OperationalError] | None = None
        """Until when to repeat the last timeout at once, so that one operation waits for only one."""
        self._parameters = address.secured(login.address) | {"user": login.user, "password": login.password}
        if login.authority:
            self._parameters[address.AUTHORITY] = str(_authority_file(login.authority, station_file))

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[ServerConnection]:
        """A write that is cut off is never tried again, since its commit may have arrived."""
        with explained(self.login.address):
            link, db = self._begin_unless_silent(write)
            try:
                schema.require_known(json.loads(db.properties[FORMAT]), "The site")
                link.timeout_seconds = WORKING_SECONDS if write else READING_SECONDS
                yield db
                link.timeout_seconds = COMMIT_SECONDS if write else PROMPT_SECONDS
                link.execute("COMMIT", prepare=False)
            except BaseException as error:
                self._abandon(link, error)
                raise
            self._keep(link)

    def close(self) -> None:
        self._closed = True
        self._drop_idle()

    def _begin_unless_silent(self, write: bool) -> tuple[TimedConnection, ServerConnection]:
        started, silence = time.monotonic(), self._silence
        if silence and started < silence[0]:
            raise type(silence[1])(str(silence[1]))
        try:
            return self._begin(write)
        except psycopg.OperationalError as error:
            if time.monotonic() - started >= PROMPT_SECONDS:
                self._silence = time.monotonic() + PROMPT_SECONDS / 2, error
            raise

    def _begin(self, write: bool) -> tuple[TimedConnection, ServerConnection]:
        deadline = time.monotonic() + BUSY_SECONDS
        while True:
            try:
                link, is_old = self._idle.pop(), True
            except IndexError:
                link, is_old = connect(self._parameters), False
            try:
                link.timeout_seconds = PROMPT_SECONDS
                cursor = link.execute(BEGIN_WRITE if write else BEGIN_READ, prepare=False)
                [(now, properties)] = cursor.set_result(-1).fetchall()
                return link, ServerConnection(link, self._cipher, server_time(now), properties)
            except (errors.UndefinedTable, errors.InsufficientPrivilege) as error:
                link.close()
                raise _revoked() from error
            except errors.LockNotAvailable as error:
                self._abandon(link, error)
                if time.monotonic() > deadline:
                    raise SiteUnavailable(
                        "The site is busy with a long job, or is waiting for its standby."
                    ) from error
            except psycopg.OperationalError as error:
                link.close()
                self._drop_idle()
                if not is_old or isinstance(error, NoAnswer):  # An old connection may just have gone stale.
                    raise

    def _abandon(self, link: TimedConnection, error: BaseException) -> None:
        if not isinstance(error, NoAnswer) and isinstance(error, Exception):
            with suppress(psycopg.Error):
                link.timeout_seconds = PROMPT_SECONDS
                link.execute("ROLLBACK", prepare=False)
                self._keep(link)
                return
        link.close()

    def _keep(self, link: TimedConnection) -> None:
        if self._closed or len(self._idle) >= IDLE_CONNECTIONS:
            link.close()
        else:
            self._idle.append(link)

    def _drop_idle(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().close()


def connect(parameters: dict[str, str]) -> TimedConnection:
    return TimedConnection.connect(
        psycopg.conninfo.make_conninfo(**parameters | SESSION), autocommit=True, prepare_threshold=1
    )


def server_time(seconds: float) -> float:
    """The one place where the server's clock enters."""
    return seconds


@contextmanager
def explained(where: dict[str, str]) -> Iterator[None]:
    """Turn PostgreSQL's errors into ones that say what to do."""
    try:
        yield
    except errors.InsufficientPrivilege as error:
        raise AccessRefused(f"The site's server refuses that: {_cause(error)}.") from error
    except (psycopg.OperationalError, errors.ReadOnlySqlTransaction) as error:
        if "not permitted to log in" in str(error):
            raise _revoked() from error
        cause = "only a standby answers" if "read-only" in _cause(error) else _cause(error)
        raise SiteUnavailable(
            f"The site's database, {address.described(where)}, is out of reach: {cause}."
        ) from error
    except psycopg.Error as error:
        raise StoreError(f"The site's server reports an error: {_cause(error)}.") from error


def _cause(error: psycopg.Error) -> str:
    """The last words of the first line: libpq begins with the host, which the message has named."""
    return (
        str(error)
        .strip()
        .splitlines()[0]
        .rpartition("failed: ")[2]
        .removeprefix("FATAL:")
        .strip()
        .rstrip(".")
    )


def _revoked() -> StationRevoked:
    return StationRevoked("This station has been shut out of its site. Ask a supervisor to invite it again.")


def _authority_file(certificate: str, station_file: Path) -> Path:
    """libpq reads a certificate only from a file."""
    file = beside(station_file, ".site-authority.pem")
    if not file.is_file() or file.read_text("ascii", "ignore") != certificate:
        with private_file(file) as draft:
            draft.write_text(certificate, "ascii")
    return file
