"""Opening the store, and asking for what that takes."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from cli import output
from engine.errors import RetinaIDError

if TYPE_CHECKING:
    from enrollment_db import Registry

Result = TypeVar("Result")

KEY_PASSPHRASE = ("key file's passphrase", "RETINAID_KEY_PASSPHRASE")

SubjectId = Annotated[str, typer.Argument(metavar="SUBJECT", help="The subject's id.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Go ahead without asking.")]


@contextmanager
def opened(*, create: bool = False, supervised: bool = False) -> Iterator[Registry]:
    """Only commands that add to a store create one, so a mistyped path is never an empty gallery."""
    from enrollment_db import Registry

    def open_with(passphrase: str | None) -> Registry:
        return Registry.open(output.options.store, create=create, key_passphrase=passphrase)

    with with_key_passphrase(open_with) as registry:
        registry.checks.on_site_failure = output.note
        if supervised:
            sign_in(registry)
        yield registry


@functools.cache
def _typed_key_passphrase() -> str:
    return secret(*KEY_PASSPHRASE)


def with_key_passphrase(action: Callable[[str | None], Result]) -> Result:
    from enrollment_db import KeyPassphraseRequired

    try:
        return action(None)
    except KeyPassphraseRequired:
        return action(os.environ.get(KEY_PASSPHRASE[1]) or _typed_key_passphrase())


def sign_in(registry: Registry) -> None:
    from enrollment_db import SupervisorRequired

    if not registry.supervisor.is_signed_in:
        passphrase = secret("supervisor passphrase", "RETINAID_SUPERVISOR_PASSPHRASE", SupervisorRequired)
        registry.supervisor.sign_in(passphrase)


def no_store_yet() -> bool:
    """For a listing, which is then empty."""
    from enrollment_db import store_path

    path = store_path(output.options.store)
    if not path.exists():
        output.note(f"There is no store at {path} yet. The first enrollment makes it.")
    return not path.exists()


def secret(
    what: str, variable: str, missing: type[RetinaIDError] = output.UsageError, *, twice: bool = False
) -> str:
    """From the environment or a prompt. Never from an argument, which other users could see."""
    if given := os.environ.get(variable):
        return given
    if not sys.stdin.isatty():
        raise missing(f"This takes the {what}. Set {variable}, or run the command in a terminal.")
    return str(typer.prompt(what.capitalize(), hide_input=True, confirmation_prompt=twice, err=True))


def confirm(consequence: str, yes: bool) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise output.UsageError(f"{consequence} Add --yes to go ahead.")
    typer.confirm(f"{output.plain(consequence)} Go ahead?", abort=True, err=True)


def rebuild_templates(registry: Registry) -> int:
    """Bring the templates up to this version of the engine, and return how many were not."""
    stale = registry.upkeep.stale_captures()
    if stale:
        output.note(f"Rebuilding {stale:,} templates for this version of RetinaID. It can be interrupted.")
    return sum(1 for _ in output.progress(registry.upkeep.rebuilding(), "Rebuilding", stale))
