"""`retinaid doctor` and `rebuild`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from cli import output
from cli.store import access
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
    with access.opened() as registry:
        output.load_engine(searching=True)
        rebuilt = access.rebuild_templates(registry)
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
        with access.opened() as registry:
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
    from enrollment_db import Status

    def store() -> str:
        registry.upkeep.check()
        return f"{registry.path} is intact and holds {registry.subjects.count():,} subjects."

    key = registry.upkeep.key_location
    yield _exposed("key", Path(key)) or Diagnosis("key", OK, f"It is in {key}.")
    yield _exposed("store", registry.path) or _tried("store", store)
    yield _tried("audit", lambda: f"All {registry.audit.verify():,} entries are intact.")
    if stale := registry.upkeep.stale_captures():
        yield Diagnosis("templates", NOTE, f"{stale:,} are from another version. Run: retinaid rebuild")
    if expired := registry.subjects.count(status=Status.EXPIRED):
        yield Diagnosis("subjects", NOTE, f"{expired:,} have expired. Run: retinaid purge")
    if reminder := registry.backups.reminder():
        yield Diagnosis("backups", NOTE, f"{reminder} See: retinaid backup --help")
    if not registry.supervisor.is_set:
        yield Diagnosis("access", NOTE, "Anyone here can enroll and erase. Run: retinaid supervisor set")


def _exposed(check: str, file: Path) -> Diagnosis | None:
    if os.name == "posix" and file.is_file() and file.stat().st_mode & 0o077:
        return Diagnosis(check, PROBLEM, f"Other users can open {file}. Run chmod 600 on it.")
    return None


def _tried(check: str, examine: Callable[[], str]) -> Diagnosis:
    try:
        return Diagnosis(check, OK, examine())
    except RetinaIDError as error:
        return Diagnosis(check, PROBLEM, str(error))
