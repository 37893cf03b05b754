"""`retinaid enroll`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cli import output, wildcards
from cli.store import access
from cli.store.captures import named_side
from engine.errors import RetinaIDError

if TYPE_CHECKING:
    from enrollment_db import Enrollment, Registry


def enroll(
    consent: Annotated[str, typer.Option(help="What the subject agreed to, or where that is filed.")],
    subject: Annotated[str | None, typer.Argument(help="The subject's id.")] = None,
    images: Annotated[
        list[str] | None, typer.Argument(metavar="[IMAGE]...", help="Their photographs.")
    ] = None,
    name: Annotated[str, typer.Option(help="The subject's name.")] = "",
    new_eye: Annotated[
        bool, typer.Option("--new-eye", help="Add an eye that matches none of the subject's captures.")
    ] = False,
    side: Annotated[
        str | None, typer.Option(metavar="left|right", help="Which eye, if it would be detected wrongly.")
    ] = None,
    groups: Annotated[str, typer.Option(help="Groups to put them in, with commas.")] = "",
    csv: Annotated[
        Path | None,
        typer.Option(help="Enroll each row: file, subject and optionally name, end_date and groups."),
    ] = None,
    folders: Annotated[
        Path | None, typer.Option(help="Enroll each subfolder, named for its subject.")
    ] = None,
) -> None:
    """Enroll a subject, add captures to one, or enroll many."""
    from enrollment_db import read_import_csv, read_import_folders

    if [bool(images), bool(csv), bool(folders)].count(True) != 1 or (
        not images and (subject or name or side)
    ):
        raise output.UsageError("Give a subject and photographs, or --csv FILE, or --folders DIR.")
    rows = read_import_csv(csv) if csv else read_import_folders(folders) if folders else []
    with access.opened("ENROLL", create=True, changing=True) as registry:
        output.load_engine(searching=True)
        access.rebuild_templates(registry)
        if images:
            results: Iterable[Enrollment] = _enroll_one(
                registry, subject or "", wildcards.expanded(images), consent, name, new_eye, side, groups
            )
        else:
            imported = registry.enrollment.import_rows(
                rows, consent=consent, new_eye=new_eye, groups=[groups]
            )
            results = output.progress(imported, "Enrolling", len(rows))
        outcomes = [_report(result) for result in results]
        if rows:
            output.note(
                ", ".join(f"{outcomes.count(each):,} {each}" for each in dict.fromkeys(outcomes)) + "."
            )
        if "enrolled" in outcomes and not registry.settings.get().backup_folder:
            output.note(f"{registry.backups.reminder()} See: retinaid backup --help")
    output.finish([output.Exit.ERROR] if "refused" in outcomes else [])


def _enroll_one(
    registry: Registry,
    subject: str,
    images: list[str],
    consent: str,
    name: str,
    new_eye: bool,
    side: str | None,
    groups: str,
) -> Iterator[Enrollment]:
    from engine import extract_file
    from engine.batch import attempt_each
    from enrollment_db import Enrollment

    chosen = None if side is None else named_side(side)
    read = list(attempt_each(lambda image: extract_file(Path(image)), images))
    analyses = [analysis for _, analysis in read if not isinstance(analysis, RetinaIDError)]
    sides = [chosen] * len(analyses)
    results = iter(
        registry.enrollment.enroll(
            subject, analyses, consent=consent, name=name, new_eye=new_eye, sides=sides, groups=[groups]
        )
    )
    for image, outcome in read:
        if isinstance(outcome, RetinaIDError):
            yield Enrollment(subject, False, reason=outcome.reason, message=str(outcome), source=image)
        else:
            yield replace(next(results), source=image)


def _report(result: Enrollment) -> str:
    """A photograph that is already enrolled is no error, so that an import can be run again."""
    record = {"source": result.source, **vars(result)}
    if result.enrolled:
        output.result(
            record,
            f"{result.source}: enrolled as {result.subject} ({result.side} eye, quality {result.quality})",
        )
        return "enrolled"
    if result.reason == "already_enrolled":
        output.result(record, f"{result.source}: already enrolled as {result.subject}")
        return "already enrolled"
    message = result.message + (" Use --new-eye for that." if result.reason == "new_eye" else "")
    named = message if str(Path(result.source)) in message else f"{result.source}: {message}"
    output.failure(RetinaIDError(named), **record | {"message": message})
    return "refused"
