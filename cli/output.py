"""What a command prints, and its exit code. Results go to standard output, all else to standard error."""

import errno
import io
import json
import os
import re
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import NoReturn, TextIO, TypeVar

import typer

from engine.errors import RetinaIDError

Item = TypeVar("Item")

CONTROL_CHARACTERS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
"""What could move the cursor, start a line or turn text around."""
SECONDS_BETWEEN_LOGGED_STEPS = 3


class Exit(IntEnum):
    DONE = 0
    NO_MATCH = 1
    ERROR = 2
    RETAKE = 3
    DENIED = 4


class UsageError(RetinaIDError):
    """A command was given the wrong arguments."""

    reason = "usage"


@dataclass
class Options:
    """The options that every command takes."""

    store: Path | None = None
    json: bool = False


options = Options()


def reset() -> None:
    """Prepare for one command."""
    store = os.environ.get("RETINAID_STORE")
    options.store, options.json = Path(store) if store else None, False
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            # Windows would give a pipe or a file its local code page, which lacks most letters.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


def is_terminal(stream: TextIO) -> bool:
    """On Windows, `isatty` is also true of NUL, where a prompt would wait for ever."""
    if sys.platform == "win32" and stream.isatty():
        import ctypes
        import msvcrt

        handle, mode = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno())), ctypes.c_ulong()
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(mode)))
    return stream.isatty()


def plain(text: object) -> str:
    """One harmless line, whatever a name or a path holds."""
    return CONTROL_CHARACTERS.sub(lambda found: ascii(found[0])[1:-1], str(text))


def result(record: Mapping[str, object], text: str | Sequence[str]) -> None:
    """One result: `record` as a JSON line, or `text`, which is one line or a list of lines."""
    lines = [text] if isinstance(text, str) else text
    _write(json.dumps(record, default=_jsonable) if options.json else "\n".join(map(plain, lines)))


def table(records: Iterable[Mapping[str, object]], columns: Sequence[str]) -> None:
    """Many results: every field as JSON lines, or `columns` of them aligned."""
    if options.json:
        for record in records:
            result(record, "")
        return
    rows = [[name.replace("_", " ").upper() for name in columns]]
    rows += [["" if record[name] is None else plain(record[name]) for name in columns] for record in records]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    _write("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows))


def note(text: str) -> None:
    _write(plain(text), sys.stderr)


def failure(error: RetinaIDError | OSError, **fields: object) -> None:
    """Report an error in one line. With --json it is also a result, which `fields` describe."""
    if isinstance(error, OSError):
        error = RetinaIDError(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    note(f"Error: {error}")
    if options.json:
        blank = {
            "decision": "error",
            "source": None,
            "subject": None,
            "score": None,
            "fmr": None,
            "replay": False,
        }
        result(blank | {"reason": error.reason, "message": str(error)} | fields, "")


def exit_code(decision: str) -> Exit:
    return Exit.DONE if decision == "match" else Exit[decision.upper()]


def finish(codes: Iterable[int]) -> NoReturn:
    """Exit with 2 if any result was an error, and otherwise with the highest code."""
    raise typer.Exit(max(codes, key=lambda code: (code == Exit.ERROR, code), default=Exit.DONE))


def progress(items: Iterable[Item], description: str, total: int) -> Iterator[Item]:
    """Pass items on while showing a bar on a terminal, or now and then a line in a log."""
    if total > 1 and is_terminal(sys.stderr):
        from rich.console import Console
        from rich.progress import Progress

        with Progress(
            console=Console(stderr=True, soft_wrap=True),
            transient=True,
            redirect_stdout=is_terminal(sys.stdout),
        ) as bar:
            yield from bar.track(items, total, description=description)
        return
    logged = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if done < total and time.monotonic() - logged > SECONDS_BETWEEN_LOGGED_STEPS:
            note(f"{description}: {done:,} of {total:,}")
            logged = time.monotonic()


def load_engine(searching: bool = False) -> None:
    """Load the kernels. If they have to be compiled, as on the first start, say so step by step."""
    from engine.batch import keep_opencv_to_one_thread
    from engine.warming import is_compiled, warm_up

    def announce(step: str, fraction: float) -> None:
        note(f"Preparing the engine, on the first start only: {fraction:4.0%}  {step}")

    keep_opencv_to_one_thread()
    warm_up(None if is_compiled(searching) else announce, searching)


def _jsonable(value: object) -> object:
    for conversion in ("isoformat", "tolist"):
        if hasattr(value, conversion):
            return getattr(value, conversion)()
    return str(value)


def _write(text: str, stream: TextIO | None = None) -> None:
    """A reader that has gone away changes neither what the command does nor its exit code."""
    stream = stream or sys.stdout
    try:
        print(text, file=stream, flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # The second is Windows' word for it.
            raise
