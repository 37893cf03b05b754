"""Where each photograph's traces go, so that nothing is overwritten but its own earlier traces."""

import itertools
import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from gui.export.origin import address_of, traced_address

PICTURE_FORMATS = ("png", "svg", "pdf")
FORMATS = (*PICTURE_FORMATS, "json", "csv")
SUMMARY = "summary.csv"


def file_of(base: Path, format_name: str) -> Path:
    return base.with_name(f"{base.name}.{format_name}")


def choose_bases(
    photographs: Sequence[Path], out: Path, formats: Sequence[str], roots: Sequence[Path]
) -> list[Path]:
    """For each photograph, its traces' path without a suffix. The folders in `roots` are mirrored.

    That is its own stem where that is free, and otherwise with -2, -3 and so on.
    """
    mirrors = _mirrors(roots, out)
    wanted = [_mirrored(path.parent, mirrors, out) / path.stem for path in photographs]
    own = set(map(_folded, wanted))
    taken = {_folded((out / SUMMARY).with_suffix(""))} if "csv" in formats else set()
    numbers: dict[str, Iterator[int]] = defaultdict(lambda: itertools.count(2))
    bases = []
    for path, first in zip(photographs, wanted, strict=True):
        numbered = (first.parent / f"{path.stem}-{number}" for number in numbers[_folded(first)])
        candidates = itertools.chain([first], (base for base in numbered if _folded(base) not in own))
        bases.append(next(b for b in candidates if _folded(b) not in taken and is_free(b, path, formats)))
        taken.add(_folded(bases[-1]))
    return bases


def is_free(base: Path, photograph: Path, formats: Sequence[str]) -> bool:
    """Whether the name has no other photograph's trace in any format, and no other file in these."""
    for name in FORMATS:
        if os.path.lexists(file := file_of(base, name)):
            traced = traced_address(file)
            if traced != address_of(photograph) and (traced or name in formats):
                return False
    return True


def _mirrors(roots: Sequence[Path], out: Path) -> dict[Path, Path]:
    """One folder becomes `out` itself. Each of several keeps its name."""
    return {root: out / root.resolve().name if len(roots) > 1 else out for root in roots}


def _mirrored(folder: Path, mirrors: dict[Path, Path], out: Path) -> Path:
    root = next((each for each in (folder, *folder.parents) if each in mirrors), None)
    return out if root is None else mirrors[root] / folder.relative_to(root)


def _folded(base: Path) -> str:
    """Windows and macOS take names that differ only in case or in Unicode form for one name."""
    return unicodedata.normalize("NFC", str(base)).casefold()
