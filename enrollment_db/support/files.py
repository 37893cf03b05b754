"""Files that only their owner can read, and that appear whole or not at all."""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from enrollment_db.errors import FileInTheWay, StoreError

Result = TypeVar("Result")

LOCK_SECONDS = 60
"""Another process holds the lock for as long as a backup or a change of key takes."""
IN_USE_SECONDS = 2
"""A virus scanner, or another process that reads the key, lets go of a file well within this."""
POLL_SECONDS = 0.02
PARTIAL = ".partial"


@contextmanager
def private_file(path: Path) -> Iterator[Path]:
    """A 0600 draft, which becomes `path` once the block has filled it."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        remove_drafts(path.parent, f"{path.name}~")
        descriptor, name = tempfile.mkstemp(PARTIAL, f".{path.name}~", path.parent)
        os.close(descriptor)
        draft = Path(name)
        try:
            yield draft
            move_into_place(draft, path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise _unwritable(path, error) from error


def move_into_place(draft: Path, path: Path) -> None:
    """Replace `path` in one step, which a power cut cannot undo."""
    _flush(draft)
    once_free(lambda: draft.replace(path))
    with suppress(OSError):  # Some network file systems cannot, and the file is in place.
        # Windows cannot flush a folder, but writes a file's new name along with the file.
        _flush(path if sys.platform == "win32" else path.parent)


def once_free(action: Callable[[], Result]) -> Result:
    """Windows refuses to replace a file that is being read, and to open one that is being replaced."""
    deadline = time.monotonic() + IN_USE_SECONDS
    while sys.platform == "win32" and time.monotonic() < deadline:
        with suppress(PermissionError):
            return action()
        time.sleep(POLL_SECONDS)
    return action()


@contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """Take turns with other processes and threads that make, copy or replace `path`. It may be nested."""
    from filelock import FileLock

    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        held = FileLock(beside(path, ".lock"), mode=0o600, is_singleton=True).acquire(LOCK_SECONDS)
    except OSError as error:
        raise _unwritable(path, error) from error
    with held:
        yield


def require_free(file: Path, is_earlier_version: Callable[[Path], bool] = lambda file: False) -> None:
    """Raises unless writing the file would lose nothing."""
    if file.exists() and not (file.is_file() and (not file.stat().st_size or is_earlier_version(file))):
        raise FileInTheWay(f"{file} exists, and would be replaced.")


def beside(path: Path, ending: str) -> Path:
    return path.with_name(path.name + ending)


def remove_drafts(folder: Path, prefix: str) -> None:
    """Remove what a killed process left of the files whose names begin with `prefix`."""
    for draft in folder.glob(f".*{PARTIAL}"):
        if draft.name.startswith(f".{prefix}"):
            draft.unlink(missing_ok=True)


def _flush(path: Path) -> None:
    # Windows flushes only what is open for writing, and cuts a final Ctrl-Z off a file that it opens as text.
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR | getattr(os, "O_BINARY", 0))
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin":  # There, fsync leaves the data in the drive's cache.
            import fcntl

            with suppress(OSError):  # Not every file system has it.
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)


def _unwritable(path: Path, error: OSError) -> StoreError:
    return StoreError(f"{path} cannot be written: {error.strerror or 'another process is using it'}.")
