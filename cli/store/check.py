"""`retinaid verify`, `identify` and `admit`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cli import output, wildcards
from cli.store import access
from cli.store.access import SubjectId
from engine.errors import RetinaIDError

if TYPE_CHECKING:
    from engine import Analysis
    from enrollment_db import CheckResult, Registry

SOURCE_HELP = "An image, a video, a folder to watch, or camera:N."
Seconds = Annotated[
    float | None,
    typer.Option(
        min=0.1, max=3600, help="How long an attempt may take. Default: camera 10, video 30, folder 60."
    ),
]


def verify(
    subject: SubjectId, source: Annotated[str, typer.Argument(help=SOURCE_HELP)], seconds: Seconds = None
) -> None:
    """Check that an eye is the subject's (1:1)."""
    _check_each(subject, [source], seconds)


def identify(
    sources: Annotated[list[str], typer.Argument(metavar="SOURCE...", help=SOURCE_HELP)],
    seconds: Seconds = None,
) -> None:
    """Find whose eye each source shows (1:N)."""
    _check_each(None, wildcards.expanded(sources), seconds)


def admit(
    reason: Annotated[str, typer.Option(help="Why they were let in without a match.")],
    subject: Annotated[str | None, typer.Argument(help="Their id, if they are enrolled.")] = None,
) -> None:
    """Record a manual admission. It is never a match."""
    from enrollment_db.audit.trail import as_row

    with access.opened("ADMIT") as registry:
        admission = access.signed_in(registry, lambda: registry.checks.admit(subject, reason))
        entry = admission.entry
        text = f"Recorded a manual admission as entry {entry.number}."
        if admission.waiting:
            text = "Recorded a manual admission here. It goes to the trail when the site's server is back."
        bar = f" {entry.subject} is {entry.reason.replace('_', ' ')}, and stays so." if entry.reason else ""
        output.result(as_row(entry) | {"waiting": admission.waiting}, text + bar)


def _check_each(subject: str | None, sources: list[str], seconds: float | None) -> None:
    from engine.batch import attempt_each
    from enrollment_db import PinRequired

    codes = []
    try:
        with access.opened("CHECK") as registry:
            pin = (
                access.secret("PIN", "RETINAID_PIN", PinRequired)
                if registry.settings.get().require_pin
                else ""
            )
            _prepare(registry, subject, sources[0])
            for source, still in output.progress(
                attempt_each(_extract_still, sources), "Checking", len(sources)
            ):
                try:
                    codes.append(_report(_check(registry, subject, source, still, seconds, pin)))
                except RetinaIDError as error:
                    output.failure(error, source=source, subject=subject)
                    codes.append(output.Exit.ERROR)
    except RetinaIDError as error:
        for source in sources if output.options.json else sources[:1]:
            output.failure(error, source=source)
        codes.append(output.Exit.ERROR)
    output.finish(codes)


def _prepare(registry: Registry, subject: str | None, source: str) -> None:
    if subject is not None:
        registry.checks.require_enrolled(subject, source=source)
    output.load_engine(searching=subject is None)
    if subject is None:
        access.rebuild_templates(registry)


def _extract_still(source: str) -> Analysis | None:
    from engine import extract_file
    from engine.capture.sources import Kind, kind_of

    return extract_file(Path(source)) if kind_of(source) == Kind.IMAGE else None


def _check(
    registry: Registry,
    subject: str | None,
    source: str,
    still: Analysis | RetinaIDError | None,
    seconds: float | None,
    pin: str,
) -> CheckResult:
    if isinstance(still, RetinaIDError):
        raise still
    if still is None:
        return _watch(registry, subject, source, seconds, pin)
    if subject is None:
        return registry.checks.identify(still, source=source, pin=pin)
    return registry.checks.verify(subject, still, source=source, pin=pin)


def _watch(
    registry: Registry, subject: str | None, name: str, seconds: float | None, pin: str
) -> CheckResult:
    from dataclasses import replace

    from engine.capture.sources import SourceError, open_source

    if subject is None:
        registry.prepare()
    with open_source(name, paced=False) as source:
        if source.live:
            output.note(f"Watching {name} for an eye.")
        check = registry.checks.begin(subject, source, seconds=seconds, pin=pin).watch()
        assert check is not None, "nothing stops this attempt"
        if check.reason == "no_frame" and source.problem:
            raise SourceError(source.problem)
    return replace(check, source=name)


def _report(check: CheckResult) -> output.Exit:
    who = f"{check.subject} ({check.name})" if check.name else check.subject
    headline = f"{check.decision.replace('_', ' ').upper()}{f' for {who}' if who else ''}"
    replay = " This photograph has been used before." if check.replay and check.reason != "replay" else ""
    output.result(vars(check), f"{check.source}: {headline}. {check.message}{replay}")
    return output.exit_code(check.decision)
