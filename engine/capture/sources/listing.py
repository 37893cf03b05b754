"""What a folder holds, and what has changed in it. On a network share, no events say so."""

import contextlib
import heapq
import os
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from engine.capture.sources.twins import Version

BUSY_FOLDERS = 2
"""A file can be rewritten without a sign on its folder. This many with the newest files are always listed."""


@dataclass(frozen=True)
class Entry:
    version: Version
    inode: int
    """Zero on shares that have none."""

    @property
    def identity(self) -> int | Version:
        """What a file keeps when it is renamed."""
        return self.inode or self.version


@dataclass(frozen=True)
class Contents:
    """One folder's, with its own modification time and its newest file's."""

    modified: int | None = None
    newest: int = 0
    files: dict[str, Entry] = field(default_factory=dict)
    subfolders: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Change:
    name: str
    renamed: str = ""


class Listing:
    """A look costs one request for each folder that is at rest, so a whole archive can be watched."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._folders: dict[str, Contents] = {}
        self._waiting: deque[str] = deque()
        self.changes()

    def versions(self) -> Iterator[tuple[str, Version]]:
        for contents in self._folders.values():
            yield from ((name, entry.version) for name, entry in contents.files.items())

    def changes(self) -> list[Change]:
        """The files that have been renamed, made, changed or deleted since the last look."""
        earlier, self._folders = self._folders, self._look()
        before, after = _files_apart(earlier, self._folders), _files_apart(self._folders, earlier)
        gone = {name: entry for name, entry in before.items() if name not in after}
        names = {entry.identity: name for name, entry in gone.items()}
        changed = [name for name, entry in after.items() if before.get(name) != entry]
        renames = [
            Change(names.pop(after[name].identity), name) for name in changed if after[name].identity in names
        ]
        return [*renames, *map(Change, changed), *map(Change, gone)]

    def _look(self) -> dict[str, Contents]:
        due = set(heapq.nlargest(BUSY_FOLDERS, self._folders, key=lambda name: self._folders[name].newest))
        self._waiting = self._waiting or deque(self._folders)
        if self._waiting:  # The others take turns.
            due.add(self._waiting.popleft())
        found, folders = {}, [self._root]
        for folder in folders:
            found[folder] = self._folders.get(folder, Contents())
            with contextlib.suppress(OSError):  # A share that falters has not lost its files.
                modified = os.stat(folder).st_mtime_ns  # noqa: PTH116
                if folder in due or modified != found[folder].modified:
                    found[folder] = _contents(folder, modified)
            folders += found[folder].subfolders
        return found


def _contents(folder: str, modified: int) -> Contents:
    files, subfolders = {}, []
    with os.scandir(folder) as entries:
        for entry in entries:
            with contextlib.suppress(FileNotFoundError):
                if entry.is_dir(follow_symlinks=False):
                    subfolders.append(entry.path)
                else:  # Windows lets the size in a folder's listing lag behind the file's.
                    status = os.lstat(entry.path)
                    files[entry.path] = Entry((status.st_size, status.st_mtime_ns), status.st_ino)
    newest = max([modified, *(entry.version[1] for entry in files.values())])
    return Contents(modified, newest, files, subfolders)


def _files_apart(folders: dict[str, Contents], others: dict[str, Contents]) -> dict[str, Entry]:
    """The files of the folders that were listed for only one of the two looks."""
    apart = (contents for name, contents in folders.items() if others.get(name) is not contents)
    return {name: entry for contents in apart for name, entry in contents.files.items()}
