"""Choosing the photographs to trace, and writing their traces on all cores."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import engine
from engine.batch import in_order
from engine.capture.files import find_photographs, read_photograph
from engine.errors import RetinaIDError
from gui.export import summary
from gui.export.naming import FORMATS, PICTURE_FORMATS, SUMMARY, choose_bases, file_of, is_free
from gui.export.origin import notice, warning_of
from gui.overlay.layers import STANDARD_LAYERS, Layer
from gui.requirements import painting_problem

if TYPE_CHECKING:
    from engine import Analysis, Photograph

MANY_PICTURES = 50
"""Qt paints with the GIL held. From this many photographs on, processes repay their start."""


class ExportError(RetinaIDError):
    """A trace cannot be written."""

    reason = "export_failed"


@dataclass(frozen=True)
class Selection:
    photographs: Sequence[Path]
    folders: Sequence[Path] = ()
    """Those in which they were found, and which an export mirrors."""


@dataclass(frozen=True)
class Exported:
    """What became of one photograph of a batch."""

    source: Path
    row: summary.Row
    files: Sequence[Path] = ()
    warning: str = ""
    """What is wrong with a poor or empty trace."""
    error: RetinaIDError | None = None


def select(paths: Sequence[Path]) -> Selection:
    """Files as they are, and for each folder its photographs at any depth, without earlier traces."""
    folders = list(dict.fromkeys(path for path in paths if path.is_dir()))
    photographs = [file for path in paths for file in (find_photographs(path) if path in folders else [path])]
    if not photographs:
        raise ExportError(f"{', '.join(map(str, paths))} holds no photographs, in any subfolder.")
    return Selection(list(dict.fromkeys(photographs)), folders)


def check_formats(formats: Sequence[str]) -> None:
    """Raise ExportError unless every format can be written on this system."""
    if unknown := [name for name in formats if name not in FORMATS]:
        raise ExportError(f"Cannot export as '{unknown[0]}'. The formats are {', '.join(FORMATS)}.")
    if _has_pictures(formats) and (problem := painting_problem()):
        raise ExportError(problem)


def write_trace(
    file: Path, source: Path | None, analysis: Analysis, photograph: Photograph | None, layers: Layer
) -> None:
    """Write the format that the file's suffix names. Pictures need the traced frame at its full size."""
    name = file.suffix[1:].lower()
    check_formats([name])
    try:
        if source and file.exists() and source.exists() and file.samefile(source):
            raise ExportError(f"{file} is the photograph itself. Choose another name or folder.")
        file.parent.mkdir(parents=True, exist_ok=True)
        if name in PICTURE_FORMATS:
            from gui.export.pictures import PICTURE_ENCODERS, Caption
            from gui.overlay.painter import Overlay

            assert photograph is not None
            caption = Caption(notice(source), warning_of(analysis))
            file.write_bytes(PICTURE_ENCODERS[name](photograph.pixels, Overlay(analysis), layers, caption))
        else:
            from gui.export.records import RECORD_WRITERS, describe

            RECORD_WRITERS[name](file, describe(analysis, source))
    except OSError as error:
        raise ExportError(f"Cannot write {file}: {error.strerror}.") from error


def export_traces(
    paths: Sequence[Path],
    out: Path,
    formats: Sequence[str],
    layers: Layer = STANDARD_LAYERS,
    folders: Sequence[Path] = (),
) -> Generator[Exported, None, None]:
    """Export on all cores, mirroring `folders`, and yield a result for each photograph in order.

    Closing the iterator cancels. The summary then holds what was done.
    """
    check_formats(formats)
    summary.require_summary(out / SUMMARY)
    _update_summary(out, [])  # A folder that cannot take it fails now, and not after all the tracing.
    jobs = zip(paths, choose_bases(paths, out, formats, folders), strict=True)
    processes = len(paths) >= MANY_PICTURES and _has_pictures(formats)
    return _summarized(in_order(partial(_export, out, formats, layers), jobs, processes=processes), out)


def _summarized(results: Generator[Exported, None, None], out: Path) -> Generator[Exported, None, None]:
    rows = []
    try:
        with closing(results):
            for result in results:
                rows.append(result.row)
                yield result
    finally:
        _update_summary(out, rows)


def _update_summary(out: Path, rows: Sequence[summary.Row]) -> None:
    try:
        summary.update_summary(out / SUMMARY, rows)
    except OSError as error:
        raise ExportError(
            f"Cannot write {out / SUMMARY}: {error.strerror}. "
            "Close it if it is open, or choose another folder."
        ) from error


def _export(out: Path, formats: Sequence[str], layers: Layer, job: tuple[Path, Path]) -> Exported:
    path, base = job
    files = [file_of(base, name) for name in formats]
    try:
        analysis = engine.extract_file(path)
        photograph = _whole_frame(path, analysis.frame) if _has_pictures(formats) else None
        if not is_free(base, path, formats):
            raise ExportError(f"Another run has just written {files[0]}. Trace {path} again.")
        for file in files:
            write_trace(file, path, analysis, photograph, layers)
    except RetinaIDError as error:
        return Exported(path, summary.failed_row(path, error), error=error)
    warning = warning_of(analysis)
    row = summary.traced_row(path, [file.relative_to(out) for file in files], analysis, warning)
    return Exported(path, row, files, warning)


def _whole_frame(path: Path, frame: int) -> Photograph:
    photograph = read_photograph(path, full_size=True)
    return (photograph, *photograph.more)[frame]


def _has_pictures(formats: Sequence[str]) -> bool:
    return any(name in PICTURE_FORMATS for name in formats)
