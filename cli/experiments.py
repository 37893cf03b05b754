"""`retinaid study` and `retinaid reproduce`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cli import output
from engine.errors import RetinaIDError

if TYPE_CHECKING:
    from engine.lab.experiments.results import Table


class Experiment(StrEnum):
    FIBERS = "fibers"
    VESSELS = "vessels"
    DISCS = "discs"
    PAIRS = "pairs"
    SEARCH = "search"
    TABLE1 = "table1"


NEEDS = {
    Experiment.VESSELS: "NAME.vessels.png beside a photograph",
    Experiment.DISCS: "NAME.disc.png beside a photograph, or a circles.csv",
    Experiment.PAIRS: "a labels.csv with two photographs of one eye",
    Experiment.SEARCH: "a labels.csv with two matching photographs of one eye",
    Experiment.TABLE1: "NAME.disc.png beside at least six photographs",
}


class Failures:
    """Reports each bad input, and remembers that there was one."""

    def __init__(self) -> None:
        self.codes: list[int] = []

    def __call__(self, source: str, error: RetinaIDError) -> None:
        output.failure(error, source=source)
        self.codes.append(output.Exit.ERROR)


def study(
    labels: Annotated[Path, typer.Argument(help="A CSV with columns file and eye_id.")],
    out: Annotated[Path, typer.Option(help="The folder for summary.json and report.html.")],
) -> None:
    """Compare the published feature sets on a labeled set."""
    from engine.documents.pages import percent
    from engine.lab.evaluation.run import REPORT
    from engine.lab.study import run

    output.load_engine()
    failures = Failures()
    summary = run.study(labels, out, output.progress, failures)
    rates = {name: rates["eer"] for name, rates in summary["features"].items()}
    rates |= {"signature": summary["signature_eer"], "matcher": summary["matcher_eer"]}
    lines = [f"  {name.replace('_', ' '):16}{percent(rate)}" for name, rate in rates.items()]
    output.result(summary, ["Equal error rates", *lines, f"Report: {out / REPORT}"])
    output.finish(failures.codes)


def reproduce(
    data: Annotated[
        Path,
        typer.Argument(
            exists=True,
            file_okay=False,
            help="A folder with, at any depth, labels.csv, circles.csv, *.disc.png or *.vessels.png.",
        ),
    ],
    out: Annotated[Path, typer.Option(help="The folder for one CSV file for each table.")],
    only: Annotated[
        list[Experiment] | None, typer.Option(help="Run only this experiment. Repeatable.")
    ] = None,
) -> None:
    """Rerun the papers' experiments on labeled photographs."""
    from engine.lab.experiments.reproduction import Reproduction

    out.mkdir(parents=True, exist_ok=True)
    output.load_engine()
    failures = Failures()
    reproduction = Reproduction(data, output.progress, failures)
    for experiment in only or Experiment:
        try:
            shown = [_show(table, out) for table in getattr(reproduction, experiment)() if table.records]
        except ModuleNotFoundError as error:
            failures(experiment, RetinaIDError(f"{experiment} needs {error.name}: install retinaid[train]."))
        except RetinaIDError as error:
            failures(experiment, error)
        else:
            if not shown:
                output.note(f"Skipped {experiment}: it needs {NEEDS[experiment]}.")
    output.finish(failures.codes)


def _show(table: "Table", out: Path) -> Path:
    from engine.documents.tables import write_table

    file, columns = out / f"{table.name}.csv", table.columns
    records = [dict.fromkeys(columns) | record for record in table.records]
    write_table(file, columns, [list(record.values()) for record in records])
    if not output.options.json:
        output.result({}, ["", table.title])
    output.table([{"table": table.name} | record for record in records], columns)
    return file
