"""summary.csv: a row for each photograph that has been traced into a folder."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import platformdirs
from filelock import FileLock

from engine.documents.tables import TableError, read_table, update_table
from engine.errors import RetinaIDError
from gui.export.origin import flag_of

if TYPE_CHECKING:
    from engine import Analysis

Row = dict[str, object]

COLUMNS = (
    *("source", "files", "flag", "side", "quality", "quality_causes"),
    *("disc_x_px", "disc_y_px", "disc_diameter_px", "traced_length_px", "median_width_px", "branch_count"),
    *("image_width_px", "image_height_px", "message"),
)
"""`px` is a pixel of the photograph itself."""


def traced_row(source: Path, files: Sequence[Path], analysis: Analysis, warning: str) -> Row:
    from engine.library.analysis import in_photograph

    seen = in_photograph(analysis)
    lengths = {"traced_length_px": sum(vessel.length for vessel in seen.vessels)}
    if seen.vessels:
        lengths["median_width_px"] = np.median(np.concatenate([vessel.widths for vessel in seen.vessels]))
    if disc := seen.disc:
        lengths |= {
            "disc_x_px": disc.center[0],
            "disc_y_px": disc.center[1],
            "disc_diameter_px": disc.diameter,
        }
    return {
        "source": _text(source.resolve()),
        "files": "; ".join(file.as_posix() for file in files),
        "flag": flag_of(analysis),
        "side": seen.side.value,
        "quality": seen.quality,
        "quality_causes": " ".join(seen.quality_causes),
        **{name: round(float(length), 2) for name, length in lengths.items()},
        "branch_count": len(seen.branches),
        "image_width_px": seen.size[0],
        "image_height_px": seen.size[1],
        "message": warning,
    }


def failed_row(source: Path, error: RetinaIDError) -> Row:
    return {"source": _text(source.resolve()), "flag": error.reason, "message": str(error)}


def require_summary(file: Path) -> None:
    """Raises TableError if the file is there and is something else, which must not be overwritten."""
    try:
        if file.exists():
            read_table(file, ("source", "flag"), COLUMNS)
    except TableError as error:
        raise TableError(f"{error} It cannot take more traces: move it, or choose another folder.") from error


def update_summary(file: Path, rows: Iterable[Row]) -> None:
    """Rows of other photographs stay, also those of a run that ends at the same time."""
    with FileLock(platformdirs.user_cache_path("retinaid", ensure_exists=True) / "summary.lock"):
        file.parent.mkdir(parents=True, exist_ok=True)
        update_table(file, "source", COLUMNS, rows)


def _text(path: Path) -> str:
    """As it will be read back, if the name is not UTF-8."""
    return str(path).encode("utf-8", "backslashreplace").decode()
