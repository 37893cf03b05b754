"""The site's own command, which hears of each attempt: to open a door, say."""

import json
import os
import re
import subprocess
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress

from enrollment_db.checking.process_family import ProcessFamily
from enrollment_db.settings.values import command_words

TIMEOUT_SECONDS = 10
"""Long enough to hold a door open and lock it again."""
POLL_SECONDS = 0.02
SECRET = re.compile(r"RETINAID_.*(PASSPHRASE|CODE|PIN)|PGPASSWORD")


class SiteCommand:
    """Each event has its own thread, so a command that hangs delays neither a result nor the next event."""

    def __init__(self, on_failure: Callable[[str], None]) -> None:
        self._on_failure = on_failure
        self._running: set[threading.Thread] = set()

    def send(self, command: str, event: Mapping[str, object]) -> None:
        if command.strip():
            thread = threading.Thread(target=self._run, args=(command, event), name="site command")
            thread.start()
            self._running = {thread, *(other for other in self._running if other.is_alive())}

    def wait(self) -> None:
        for thread in self._running:
            thread.join()

    def _run(self, command: str, event: Mapping[str, object]) -> None:
        try:
            code = _run_with_limit(command, f"{json.dumps(event)}\n".encode())
        except OSError as error:
            self._on_failure(f"The site command cannot be run: {error.strerror}.")
            return
        if code is None:
            self._on_failure(f"The site command was stopped after {TIMEOUT_SECONDS} seconds.")
        elif code:
            self._on_failure(f"The site command failed with exit code {code}.")


def _run_with_limit(command: str, event: bytes) -> int | None:
    """The exit code, or None if time ran out. The limit covers the processes that the command starts."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    environment = {name: value for name, value in os.environ.items() if not SECRET.fullmatch(name)}
    family = ProcessFamily(command_words(command), environment)
    with family.first as process:
        with suppress(subprocess.TimeoutExpired):
            process.communicate(event, TIMEOUT_SECONDS)
        code = process.poll()
        # What the command has left running gets the rest of its time: to lock the door again, say.
        while family.is_running():
            if time.monotonic() >= deadline:
                family.kill()
                break
            time.sleep(POLL_SECONDS)
    return code
