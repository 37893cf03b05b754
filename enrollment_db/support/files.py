"""Files that only their owner can read, and that appear whole or not at all."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from enrollment_db.errors import FileInTheWay, StoreError

LOCK_SECONDS = 60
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
            _flush(draft, os.O_RDWR)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
        if os.name == "posix":
            _flush(path.parent, os.O_RDONLY)
    except OSError as error:
        raise _unwritable(path, error) from error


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


def _flush(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _unwritable(path: Path, error: OSError) -> StoreError:
    return StoreError(f"{path} cannot be written: {error.strerror or 'another process is using it'}.")
