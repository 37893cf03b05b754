"""`retinaid crosscheck`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from cli import output

FINDINGS_EXIT = 1


def crosscheck(
    archive: Annotated[
        Path,
        typer.Argument(
            metavar="FOLDER_OR_CSV",
            help="A folder with a subfolder for each subject, a folder of DICOM files, or a CSV with the "
            "columns file, subject and optionally side.",
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for report.html and findings.csv.")],
    subjects: Annotated[
        Literal["folders", "tags"] | None,
        typer.Option(
            help="Whether subfolders or DICOM tags name the subjects. Default: told from the files."
        ),
    ] = None,
) -> None:
    """Find the photographs in an archive that are filed wrongly. Needs no store, and changes nothing.

    Run it again to go on after an interruption. Exit codes: 0 nothing found, 1 findings, 2 error.
    """
    from engine.crosscheck import run
    from engine.crosscheck.filing import SubjectSource, read_filing

    filing = read_filing(archive, SubjectSource(subjects) if subjects else None)
    output.load_engine(searching=True)
    findings = run.crosscheck(filing, out, output.progress)
    for finding in findings:
        output.result(finding.record(), f"{finding.kind.heading}: {finding.photo.path}: {finding.message}")
    output.note(f"{filing.summary(len(findings))} The report is {out / run.REPORT}")
    raise typer.Exit(FINDINGS_EXIT if findings else output.Exit.DONE)
