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

    genuine, retakes, rejects = (
        summary[name] for name in ("genuine_pairs", "genuine_retakes", "false_non_matches")
    )
    decided_impostors = summary["impostor_pairs"] - summary["impostor_retakes"]

    def rate(name: str, errors: int, pairs: int, kind: str) -> str:
        return f"{errors:,} of {pairs:,} {kind} pairs ({name.upper()} {percent(summary[name])})"

    photographs = "{images:,} ({unfit_to_enroll:,} unfit to enroll, {left_out:,} more left out)"
    lines = {
        "Photographs": photographs.format_map(summary),
        "False matches": rate("fmr", summary["false_matches"], decided_impostors, "decided impostor"),
        "False non-matches": rate("fnmr", rejects - retakes, genuine - retakes, "decided genuine"),
        "Retakes": rate("ftar", retakes, genuine, "genuine"),
        "False rejects": rate("frr", rejects, genuine, "genuine"),
        "Equal error rate": percent(summary["eer"]),
        "Extraction": f"{summary['extract_ms']:.1f} ms",
    }
    return [f"{name:<19}{text}" for name, text in lines.items()]
