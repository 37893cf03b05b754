"""A PostgreSQL server of the tests' own, on loopback.

Python under Wine cannot control Linux programs, so this runs a command whose tests borrow their servers:

python -m tests.enrollment_db.postgres COMMAND...
"""

import atexit
import functools
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from multiprocessing.managers import BaseManager
from pathlib import Path

import psycopg
import pytest

OWNER, PASSWORD = "owner", "the-owners-password"
LENDER = os.environ.get("TEST_POSTGRES_LENDER")
"""The port and key of the process that lends servers."""


def programs():
    """The folder of the newest server's programs, or None."""
    debians = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    found = debians[-1] if debians else shutil.which("initdb")
    return found and Path(found).parent


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Postgres:
    """With `primary`, a standby of that server. The programs refuse to run as root."""

    def __init__(self, primary=None, **settings):
        if not programs():
            pytest.skip("needs PostgreSQL: install Debian's postgresql, or put its initdb on the path")
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="retinaid-postgres-")), free_port()
        self.data, self._process = self.folder / "data", None
        self._as = {"user": "nobody"} if hasattr(os, "geteuid") and os.geteuid() == 0 else {}
        self.own(self.folder)
        if primary:
            self.run(
                "pg_basebackup", "-d", primary.url("postgres", "admin"), "-D", self.data, "-R", "-c", "fast"
            )
        else:
            (password := self.folder / "password").write_text(PASSWORD)
            options = "--no-sync", "--locale=C", "-E", "UTF8", "-A", "scram-sha-256", "--pwfile", password
            self.run("initdb", "-D", self.data, "-U", "admin", *options)
        self.configure(port=self.port, listen_addresses="127.0.0.1", unix_socket_directories="", **settings)
        self.start()
        if not primary:
            self.execute(f"CREATE ROLE {OWNER} LOGIN CREATEROLE PASSWORD '{PASSWORD}'")

    def own(self, path):
        if self._as:
            shutil.chown(path, "nobody")

    def run(self, program, *arguments):
        command = [programs() / program, *arguments]
        return subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.PIPE, **self._as).stdout

    def configure(self, **settings):
        with (self.data / "postgresql.conf").open("a") as file:
            file.writelines(f"{name} = '{value}'\n" for name, value in settings.items())

    def start(self):
        """After a kill, it starts only once the old server's last process has gone."""
        deadline = time.monotonic() + 60
        while True:
            if self._process is None or self._process.poll() is not None:
                with (self.folder / "log").open("a") as log:
                    command = [programs() / "postgres", "-D", self.data]
                    self._process = subprocess.Popen(command, cwd=self.folder, stderr=log, **self._as)
            with suppress(psycopg.OperationalError):
                return self.execute("SELECT 1")
            assert time.monotonic() < deadline, (self.folder / "log").read_text()
            time.sleep(0.05)

    def stop(self):
        if self._process.poll() is None:
            self.run("pg_ctl", "stop", "-D", self.data, "-m", "fast", "-W")
            self._process.wait()

    def processes(self):
        """The server's own, and its children's. Linux only."""
        pid = self._process.pid
        return [pid, *map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]

    def send(self, number):
        os.kill(self._process.pid, signal.SIGSTOP)  # So that it starts no more children meanwhile.
        for pid in reversed(self.processes()):
            with suppress(ProcessLookupError):
                os.kill(pid, number)

    def freeze(self):
        self.send(signal.SIGSTOP)

    def thaw(self):
        self.send(signal.SIGCONT)

    def kill(self):
        self.send(signal.SIGKILL)
        self._process.wait()

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)

    def listening_port(self):
        return self.port

    def url(self, database, user=OWNER, ports=None):
        hosts = ",".join(f"127.0.0.1:{port}" for port in ports or [self.port])
        return f"postgresql://{user}:{PASSWORD}@{hosts}/{database}"

    def execute(self, statement, database="postgres"):
        """As the server's administrator."""
        with psycopg.connect(
            self.url(database, "admin"), autocommit=True, options="-c search_path=retinaid"
        ) as db:
            cursor = db.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def empty_database(self, name):
        if self.execute(f"SELECT 1 FROM pg_database WHERE datname = '{name}'"):
            self.execute("DROP SCHEMA IF EXISTS retinaid CASCADE", name)
        else:
            self.execute(f"CREATE DATABASE {name} OWNER {OWNER}")
        return self.url(name)

    def dump(self, database):
        return self.run("pg_dump", self.url(database, "admin"))


class Lender(BaseManager):
    pass


Lender.register("Postgres", Postgres)


def borrowed(**settings):
    port, key = LENDER.split()
    lender = Lender(("127.0.0.1", int(port)), key.encode())
    lender.connect()
    server = lender.Postgres(**settings)
    server.port = server.listening_port()
    return server


@functools.cache
def shared_server():
    """One for each process of the run. It does not wait for the disk, so the trials start their own."""
    server = (borrowed if LENDER else Postgres)(fsync="off", max_connections=200)
    atexit.register(server.close)
    return server


if __name__ == "__main__":
    key = secrets.token_hex()
    with Lender(("127.0.0.1", 0), key.encode()) as lender:
        lent = {"TEST_POSTGRES_LENDER": f"{lender.address[1]} {key}"}
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | lent))
