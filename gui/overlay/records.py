"""A trace as JSON or CSV, in the upright photograph's own pixels. Nothing here loads Qt."""

import json
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine import Analysis
from engine.features import published_features
from engine.tables import write_table

CSV_COLUMNS = ("kind", "number", "x", "y", "width", "value")


def _rounded(values: ArrayLike, digits: int = 2) -> Any:
    return np.round(np.asarray(values, np.float64), digits).tolist()


def describe(analysis: Analysis) -> dict[str, Any]:
    field, trace, disc = analysis.field, analysis.trace, analysis.disc
    points, widths = _rounded(field.to_photograph(trace.points)), _rounded(trace.widths * field.scale)
    branches = _rounded(field.to_photograph(trace.branches))
    return {
        "size": analysis.size,
        "side": analysis.side.value,
        "quality": analysis.quality.score,
        "quality_causes": [cause.value for cause in analysis.quality.causes],
        "disc": disc
        and {
            "center": _rounded(field.to_photograph((disc.circle.x, disc.circle.y))),
            "outline": _rounded(field.to_photograph(disc.outline)),
        },
        "vessels": [
            {"points": points[a:b], "widths": widths[a:b]} for a, b in pairwise(trace.starts.tolist())
        ],
        "branches": [{"x": x, "y": y, "rank": rank} for rank, (x, y) in enumerate(branches, 1)],
        "features": {name: _rounded(values, 4) for name, values in published_features(analysis).items()},
    }


def _rows(description: dict[str, Any]) -> Iterator[tuple[object, ...]]:
    yield "side", "", "", "", "", description["side"]
    yield "quality", "", "", "", "", description["quality"]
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


def write_json(file: Path, analysis: Analysis) -> None:
    file.write_text(json.dumps(describe(analysis)) + "\n", "utf-8")


def write_csv(file: Path, analysis: Analysis) -> None:
    write_table(file, CSV_COLUMNS, _rows(describe(analysis)))


RECORD_WRITERS = {"json": write_json, "csv": write_csv}
