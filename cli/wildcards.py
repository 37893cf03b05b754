"""`*` and `?` in lists of files, which Windows' shells leave to the program."""

import glob
import sys
from collections.abc import Iterable
from pathlib import Path


def expanded(names: Iterable[str | Path]) -> list[str]:
    """No Windows file has these two in its name, so a name that is meant exactly never gives another file."""
    if sys.platform != "win32":
        return [str(name) for name in names]
    return [file for name in map(str, names) for file in _matches(name) or [name]]


def _matches(name: str) -> list[str]:
    if "*" not in name and "?" not in name:
        return []
    return sorted(glob.glob(name.replace("[", "[[]")))  # noqa: PTH207 (Path.glob takes no absolute pattern)
