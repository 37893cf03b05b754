"""Writes traces to files, for Inspect and `retinaid trace`. Only PNG, SVG and PDF load Qt."""

from __future__ import annotations

import itertools
import unicodedata
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import engine
from engine.batch import in_order
from engine.capture.files import read_photograph
from engine.errors import RetinaIDError
from gui.overlay.layers import STANDARD_LAYERS, Layer
from gui.requirements import painting_problem

if TYPE_CHECKING:
    from engine import Analysis
    from engine.arrays import Bytes

PICTURE_FORMATS = ("png", "svg", "pdf")
FORMATS = (*PICTURE_FORMATS, "json", "csv")
MANY_PICTURES = 50
"""Qt paints with the GIL held. From this many photographs on, processes repay their start."""


class ExportError(RetinaIDError):
    """A trace cannot be written."""

    reason = "export_failed"


@dataclass(frozen=True)
class Exported:
    """What became of one photograph of a batch."""

    source: Path
    files: Sequence[Path] = ()
    error: RetinaIDError | None = None


def check_formats(formats: Sequence[str]) -> None:
    """Raise ExportError unless every format can be written on this system."""
    if unknown := [name for name in formats if name not in FORMATS]:
        raise ExportError(f"Cannot export as '{unknown[0]}'. The formats are {', '.join(FORMATS)}.")
    if set(formats) & set(PICTURE_FORMATS) and (problem := painting_problem()):
        raise ExportError(problem)


def write_trace(file: Path, analysis: Analysis, pixels: Bytes | None, layers: Layer) -> None:
    """Write the format that the file's suffix names. Pictures need the whole photograph's `pixels`."""
    name = file.suffix[1:].lower()
    check_formats([name])
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        if name in PICTURE_FORMATS:
            from gui.overlay.painter import Overlay
            from gui.overlay.pictures import PICTURE_ENCODERS

            assert pixels is not None
            file.write_bytes(PICTURE_ENCODERS[name](pixels, Overlay(analysis), layers))
        else:
            from gui.overlay.records import RECORD_WRITERS

            RECORD_WRITERS[name](file, analysis)
    except OSError as error:
        raise ExportError(f"Cannot write {file}: {error.strerror}.") from error


def protect(photograph: Path, file: Path) -> None:
    """Raise ExportError if writing `file` would destroy the photograph."""
    if _identity(file) is not None and _identity(file) == _identity(photograph):
        raise ExportError(f"{file} is the photograph itself. Choose another name or folder.")


def export_trace(
    path: Path, out: Path, stem: str, formats: Sequence[str], layers: Layer = STANDARD_LAYERS
) -> list[Path]:
    """Trace a photograph and write `out/stem.format` for each format."""
    files = [out / f"{stem}.{name}" for name in formats]
    for file in files:
        protect(path, file)
    analysis = engine.extract_file(path)
    pixels = read_photograph(path, full_size=True).pixels if set(formats) & set(PICTURE_FORMATS) else None
    for file in files:
        write_trace(file, analysis, pixels, layers)
    return files


def export_traces(
    paths: Sequence[Path], out: Path, formats: Sequence[str], layers: Layer = STANDARD_LAYERS
) -> Generator[Exported, None, None]:
    """Export on all cores, and yield a result for each photograph in order. Closing the iterator cancels."""
    check_formats(formats)
    jobs = zip(paths, _distinct_stems(paths, out, formats), strict=True)
    processes = len(paths) >= MANY_PICTURES and bool(set(formats) & set(PICTURE_FORMATS))
    return in_order(partial(_export, out, formats, layers), jobs, processes=processes)


def _export(out: Path, formats: Sequence[str], layers: Layer, job: tuple[Path, str]) -> Exported:
    path, stem = job
    try:
        return Exported(path, export_trace(path, out, stem, formats, layers))
    except RetinaIDError as error:
        return Exported(path, error=error)


def _identity(file: Path) -> tuple[int, int] | None:
    """The same for every name of one file, links included."""
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _folded(stem: str) -> str:
    """Windows and macOS take names that differ only in case or in Unicode form for one name."""
    return unicodedata.normalize("NFC", stem).casefold()


def _distinct_stems(paths: Sequence[Path], out: Path, formats: Sequence[str]) -> list[str]:
    """Each photograph's own stem where that is free, and otherwise with -2, -3 and so on."""
    inputs = {_identity(path) for path in paths} - {None}
    own_stems = {_folded(path.stem) for path in paths}
    numbers = {stem: itertools.count(2) for stem in own_stems}
    taken: set[str] = set()

    def is_free(stem: str) -> bool:
        return _folded(stem) not in taken and not any(
            _identity(out / f"{stem}.{f}") in inputs for f in formats
        )

    stems = []
    for path in paths:
        numbered = (f"{path.stem}-{number}" for number in numbers[_folded(path.stem)])
        candidates = itertools.chain(
            [path.stem], (stem for stem in numbered if _folded(stem) not in own_stems)
        )
        stems.append(next(filter(is_free, candidates)))
        taken.add(_folded(stems[-1]))
    return stems
