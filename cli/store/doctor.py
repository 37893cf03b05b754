"""`retinaid doctor` and `rebuild`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from cli import output
from cli.store import access
from cli.store.audit import intact
from engine.errors import RetinaIDError

if TYPE_CHECKING:
    from enrollment_db import Registry

OK, NOTE, PROBLEM = "ok", "note", "problem"


class Diagnosis(NamedTuple):
    check: str
    status: str
    message: str


def doctor() -> None:
    """Check the models, Qt's system libraries, the key and the store, and name the fix for each problem."""
    codes = []
    for diagnosis in _diagnoses():
        output.result(
            diagnosis._asdict(), f"{diagnosis.status.upper():8}{diagnosis.check:10}{diagnosis.message}"
        )
        codes.append(output.Exit.ERROR if diagnosis.status == PROBLEM else output.Exit.DONE)
    output.finish(codes)


def rebuild() -> None:
    """Rebuild the templates from the stored images, after an upgrade."""
    with access.opened("MAINTAIN") as registry:
        output.load_engine(searching=True)
        rebuilt = access.rebuild_templates(registry)
        problem = _unfit(registry)
    if problem:
        raise RetinaIDError(problem.message)
    output.result({"rebuilt": rebuilt}, f"Rebuilt {rebuilt:,} templates. All are up to date.")


def _diagnoses() -> Iterator[Diagnosis]:
    from enrollment_db import StoreKeyError, store_path
    from gui.requirements import window_problem

    yield _models()
    problem = window_problem()
    yield Diagnosis("window", NOTE if problem else OK, problem or "Qt has what it needs.")
    path = store_path(output.options.store)
    if not path.exists():
        yield Diagnosis("store", NOTE, f"There is no store at {path} yet. The first enrollment makes it.")
        return
    try:
        with access.opened_unsigned() as registry:
            yield from _store_diagnoses(registry)
    except RetinaIDError as error:
        yield Diagnosis("key" if isinstance(error, StoreKeyError) else "store", PROBLEM, str(error))


def _models() -> Diagnosis:
    try:
        output.load_engine(searching=True)
    except Exception as error:  # A missing or damaged model fails in any of a dozen ways.
        return Diagnosis("models", PROBLEM, f"The engine cannot start ({error}). Reinstall RetinaID.")
    return Diagnosis("models", OK, "The models load and the kernels run.")


def _store_diagnoses(registry: Registry) -> Iterator[Diagnosis]:
    from enrollment_db import Permission, Status

    def store() -> str:
        registry.maintenance.check_writable()
        registry.maintenance.check()
        return f"{registry.path} is intact. Subjects: {registry.subjects.count():,}."

    key = registry.maintenance.key_location
    yield _exposed("key", Path(key)) or Diagnosis("key", OK, f"It is in {key}.")
    if site := registry.site.sync():
        waiting = f" Entries waiting for it: {site.waiting:,}." if site.waiting else ""
        fine = f"This is {site.station}, a {site.kind} of {site.database}."
        yield Diagnosis("site", PROBLEM if site.problem else OK, (site.problem or fine) + waiting)
        if site.problem:
            return
    yield _exposed("store", registry.path) or _tried("store", store)
    if Permission.MAINTAIN not in registry.operators.permissions():
        return
    yield _tried("audit", lambda: intact(registry.audit.verify(), registry.audit.damage_notes()))
    yield from filter(None, [_unfit(registry)])
    if stale := registry.maintenance.stale_captures():
        yield Diagnosis("templates", NOTE, f"{stale:,} are from another version. Run: retinaid rebuild")
    if expired := registry.subjects.count(status=Status.EXPIRED):
        yield Diagnosis("subjects", NOTE, f"{expired:,} have expired. Run: retinaid purge")
    if reminder := registry.backups.reminder():
        yield Diagnosis("backups", NOTE, f"{reminder} See: retinaid backup --help")
    if not (registry.supervisor.is_set or registry.operators.in_use):
        yield Diagnosis("access", NOTE, "Anyone here can enroll and erase. Run: retinaid supervisor set")


def _unfit(registry: Registry) -> Diagnosis | None:
    from enrollment_db.support.text import listed

    unfit = [str(capture.id) for capture in registry.maintenance.unfit_captures()]
    remedy = "`retinaid audit --action rebuild` says whose it is. Enroll them again, then remove it."
    message = f"No template can be made of capture {listed(unfit)}. {remedy}"
    return Diagnosis("templates", PROBLEM, message) if unfit else None


def _exposed(check: str, file: Path) -> Diagnosis | None:
    if os.name == "posix" and file.is_file() and file.stat().st_mode & 0o077:
        return Diagnosis(check, PROBLEM, f"Other users can open {file}. Run chmod 600 on it.")
    return None


def _tried(check: str, examine: Callable[[], str]) -> Diagnosis:
    try:
        return Diagnosis(check, OK, examine())
    except RetinaIDError as error:
        return Diagnosis(check, PROBLEM, str(error))
