"""The work that a run has done so far, on disk, so that an interrupted one goes on where it stopped."""

import hashlib
import json
import shutil
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from filelock import FileLock, Timeout

from engine.batch import Progress, in_order
from engine.crosscheck.filing import ArchiveError

Item = TypeVar("Item")

FOLDER = "unfinished-crosscheck"
CHECKSUM, KEY = slice(8), slice(8, 40)
"""Of a line, whose rest is a result as JSON."""


def key_of(*parts: object) -> str:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=16).hexdigest()


class Journal:
    def __init__(self, file: Path, stream: BinaryIO, progress: Progress) -> None:
        self._file, self._stream, self._progress = file, stream, progress
        self._offsets: dict[str, int] = {}
        offset = stream.seek(0)
        for line in stream:
            if line[CHECKSUM] != _checksum(line[CHECKSUM.stop :]):
                break  # The run was cut off here.
            self._offsets[line[KEY].decode()] = offset
            offset += len(line)
        stream.truncate(stream.seek(offset))

    def __contains__(self, key: str) -> bool:
        return key in self._offsets

    def __getitem__(self, key: str) -> Any:
        """From any thread."""
        with self._file.open("rb") as stream:
            stream.seek(self._offsets[key])
            return json.loads(stream.readline()[KEY.stop :])

    def complete(self, description: str, work: Callable[[Item], object], items: Mapping[str, Item]) -> None:
        """On all cores, do the work for each key that has no result yet. A result of None is not kept."""
        keys = [key for key in items if key not in self]
        with closing(in_order(work, (items[key] for key in keys))) as results:
            for key, result in self._progress(zip(keys, results, strict=True), description, len(keys)):
                if result is not None:
                    line = f"{key}{json.dumps(result)}\n".encode()
                    self._offsets[key] = self._stream.tell()
                    self._stream.write(_checksum(line) + line)
                    self._stream.flush()


@contextmanager
def open_journal(out: Path, progress: Progress) -> Iterator[Journal]:
    """It holds everyone's templates, so only its owner may read it, and it is deleted when the run ends."""
    folder = out / FOLDER
    out.mkdir(parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    try:
        with FileLock(folder / "lock", timeout=0), (folder / "journal").open("a+b") as stream:
            yield Journal(folder / "journal", stream, progress)
    except Timeout as error:
        raise ArchiveError(
            f"Another cross-check is writing to {out}. Wait, or choose another folder."
        ) from error
    shutil.rmtree(folder)


def _checksum(line: bytes) -> bytes:
    return b"%08x" % zlib.crc32(line)
