"""The site's own command, which hears of each attempt: to open a door, say."""

import json
import os
import subprocess
import threading
from collections.abc import Callable, Mapping

from enrollment_db.configuration import command_words

TIMEOUT_SECONDS = 10


class SiteCommand:
    """Each event has its own thread, so a command that hangs delays neither a verdict nor the next event."""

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
        environment = {
            name: value
            for name, value in os.environ.items()
            if not (name.startswith("RETINAID_") and name.endswith("PASSPHRASE"))
        }
        try:
            subprocess.run(
                command_words(command),
                input=f"{json.dumps(event)}\n".encode(),
                stdout=subprocess.DEVNULL,
                env=environment,
                timeout=TIMEOUT_SECONDS,
                check=True,
            )
        except subprocess.CalledProcessError as error:
            self._on_failure(f"The site command failed with exit code {error.returncode}.")
        except subprocess.TimeoutExpired:
            self._on_failure(f"The site command was stopped after {TIMEOUT_SECONDS} seconds.")
        except OSError as error:
            self._on_failure(f"The site command cannot be run: {error.strerror}.")
