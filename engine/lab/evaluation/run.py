"""A whole evaluation: from a labels file to scores.csv, summary.json and report.html."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from engine.batch import Progress
from engine.documents.tables import TableError
from engine.errors import RetinaIDError
from engine.lab.evaluation.labels import read_labels
from engine.lab.evaluation.report import write_report
from engine.lab.evaluation.results import Results
from engine.lab.evaluation.scoring import extract_samples, score_pairs
from engine.lab.evaluation.timing import median_times

SCORES, SUMMARY, REPORT = "scores.csv", "summary.json", "report.html"


def evaluate(
    labels: Path, out: Path, progress: Progress, on_error: Callable[[str, RetinaIDError], None]
) -> dict[str, Any]:
    """Write the three files to `out`, and return the summary. Bad rows go to `on_error` and are left out."""
    left_out = []

    def leave_out(name: str, error: RetinaIDError) -> None:
        left_out.append(str(error))
        on_error(name, error)

    rows = read_labels(labels, leave_out)
    if (out / SCORES).exists() and (out / SCORES).samefile(labels):
        raise TableError(f"The results would replace {labels}. Choose another folder for them.")
    out.mkdir(parents=True, exist_ok=True)
    samples = extract_samples(rows, progress, leave_out)
    if len(samples) < 2:
        raise TableError(
            f"{labels} lists fewer than two readable photographs, so there is nothing to compare."
        )
    unfinished = out / f"{SCORES}.unfinished"  # An interrupted run leaves the last results as they were.
    results = Results(score_pairs(samples, unfinished, progress), left_out)
    summary = results.summary() | median_times(results.scores)
    unfinished.replace(out / SCORES)
    (out / SUMMARY).write_text(json.dumps(summary, indent=2) + "\n")
    write_report(out / REPORT, "/".join(labels.resolve().parts[-2:]), results, summary)
    return summary
