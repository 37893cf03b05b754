"""`retinaid evaluate`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from cli import output


def evaluate(
    labels: Annotated[
        Path, typer.Argument(help="A CSV with columns file and eye_id, and optionally subject.")
    ],
    out: Annotated[Path, typer.Option(help="The folder for scores.csv, summary.json and report.html.")],
) -> None:
    """Measure error rates over all pairs of a labeled set."""
    from engine.lab.evaluation import run

    output.load_engine()
    summary = run.evaluate(
        labels, out, output.progress, lambda name, error: output.failure(error, source=name)
    )
    output.result(summary, [*_described(summary), f"Report             {out / run.REPORT}"])
    output.finish([output.Exit.ERROR] if summary["left_out"] else [])


def _described(summary: Mapping[str, Any]) -> list[str]:
    from engine.documents.pages import percent

    lines = [
        "Photographs        {images:,} ({unfit_to_enroll:,} unfit to enroll, {left_out:,} more left out)",
        "False matches      {false_matches:,} of {impostor_pairs:,} impostor pairs",
        "False non-matches  {false_non_matches:,} of {genuine_pairs:,} genuine pairs",
        f"Equal error rate   {percent(summary['eer'])}",
        "Extraction         {extract_ms:.1f} ms",
    ]
    return [line.format_map(summary) for line in lines]
