"""A trace as JSON or CSV, in the upright photograph's own pixels. Nothing here loads Qt."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine import Analysis
from engine.documents.tables import write_table
from engine.features import published_features
from engine.library.analysis import in_photograph
from gui.export.origin import flag_of, notice

CSV_COLUMNS = ("kind", "number", "x", "y", "width", "value")


def _rounded(values: ArrayLike, digits: int = 2) -> Any:
    return np.asarray(values, np.float64).round(digits).tolist()


def describe(analysis: Analysis, source: Path | None) -> dict[str, Any]:
    seen = in_photograph(analysis)
    return {
        "notice": notice(source),
        "source": source and str(source.resolve()),
        "frame": seen.frame,
        "size": seen.size,
        "side": seen.side.value,
        "quality": seen.quality,
        "quality_causes": seen.quality_causes,
        "flag": flag_of(analysis),
        "disc": seen.disc
        and {
            "center": _rounded(seen.disc.center),
            "diameter": _rounded(seen.disc.diameter),
            "outline": _rounded(seen.disc.outline),
        },
        "vessels": [{"points": _rounded(v.points), "widths": _rounded(v.widths)} for v in seen.vessels],
        "branches": [
            {"x": x, "y": y, "rank": rank} for rank, (x, y) in enumerate(_rounded(seen.branches), 1)
        ],
        "features": {name: _rounded(values, 4) for name, values in published_features(analysis).items()},
    }


def _rows(description: dict[str, Any]) -> Iterator[tuple[object, ...]]:
    for kind in ("side", "quality", "flag", "notice", "source"):
        yield kind, "", "", "", "", description[kind]
    if disc := description["disc"]:
        yield "disc_center", "", *disc["center"], "", ""
        yield from (("disc_outline", "", x, y, "", "") for x, y in disc["outline"])
    for branch in description["branches"]:
        yield "branch", branch["rank"], branch["x"], branch["y"], "", ""
    for number, vessel in enumerate(description["vessels"], 1):
        for (x, y), width in zip(vessel["points"], vessel["widths"], strict=True):
            yield "vessel", number, x, y, width, ""
    for name, values in description["features"].items():
        for number, value in enumerate(np.ravel(values).tolist(), 1):
            yield name, number, "", "", "", value


def write_json(file: Path, description: dict[str, Any]) -> None:
    file.write_text(json.dumps(description) + "\n", "utf-8")


def write_csv(file: Path, description: dict[str, Any]) -> None:
    write_table(file, CSV_COLUMNS, _rows(description))


RECORD_WRITERS = {"json": write_json, "csv": write_csv}
