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
OPERATOR, OPERATOR_PASSPHRASE = "RETINAID_OPERATOR", "RETINAID_OPERATOR_PASSPHRASE"
SUPERVISOR_PASSPHRASE = "RETINAID_SUPERVISOR_PASSPHRASE"

SubjectId = Annotated[str, typer.Argument(metavar="SUBJECT", help="The subject's id.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Go ahead without asking.")]


@contextmanager
def opened(permission: str = "PUBLIC", *, create: bool = False, changing: bool = False) -> Iterator[Registry]:
    """The store, with whoever the permission of that name needs signed in.

    Only commands that add to a store `create` one, so a mistyped path is never an empty gallery. After one
    that is `changing` it, the daily backup follows.
    """
    from enrollment_db import Permission

    with opened_unsigned(create=create) as registry:
        if os.environ.get(OPERATOR) and os.environ.get(OPERATOR_PASSPHRASE) and registry.operators.in_use:
            sign_in(registry)
        signed_in(registry, lambda: registry.operators.require(Permission[permission]))
        try:
            yield registry
        except typer.Exit:
            _follow_with_backup(registry, changing)
            raise
        _follow_with_backup(registry, changing)


@contextmanager
def opened_unsigned(*, create: bool = False) -> Iterator[Registry]:
    from enrollment_db import Registry

    def open_with(passphrase: str | None) -> Registry:
        return Registry.open(output.options.store, create=create, key_passphrase=passphrase)

    with with_key_passphrase(open_with) as registry:
        registry.checks.on_site_failure = output.note
        yield registry


def _follow_with_backup(registry: Registry, changed: bool) -> None:
    from enrollment_db import SiteUnavailable

    try:
        if changed:
            registry.backups.run_daily()
    except SiteUnavailable:
        return
    except RetinaIDError as error:
        output.note(f"The daily backup failed: {error}")


@functools.cache
def _typed_key_passphrase() -> str:
    return secret(*KEY_PASSPHRASE)


def with_key_passphrase(action: Callable[[str | None], Result]) -> Result:
    from enrollment_db import KeyPassphraseRequired

    try:
        return action(None)
    except KeyPassphraseRequired:
        return action(os.environ.get(KEY_PASSPHRASE[1]) or _typed_key_passphrase())


def signed_in(registry: Registry, action: Callable[[], Result]) -> Result:
    """Do something, first signing in if the Registry asks for that."""
    from enrollment_db import SignInRequired, SupervisorRequired

    try:
        return action()
    except (SupervisorRequired, SignInRequired) as refusal:
        sign_in(registry, f"{refusal} ")
        return action()


def sign_in(registry: Registry, why: str = "") -> None:
    """A named operator is never raised to supervisor by a passphrase that is also in the environment."""
    from enrollment_db import SignInRequired, SupervisorRequired

    name, has_accounts = os.environ.get(OPERATOR), registry.operators.in_use
    if has_accounts and not (name or os.environ.get(SUPERVISOR_PASSPHRASE)):
        if not output.is_terminal(sys.stdin):
            raise SignInRequired(f"{why}Set {OPERATOR} and {OPERATOR_PASSPHRASE}, or use a terminal.")
        name = str(typer.prompt("Operator", err=True))
    if name and has_accounts and name != "supervisor":
        registry.operators.sign_in(
            name, secret("operator's passphrase", OPERATOR_PASSPHRASE, SignInRequired, why=why)
        )
    elif registry.supervisor.is_set:
        given = name == "supervisor" and os.environ.get(OPERATOR_PASSPHRASE)
        registry.supervisor.sign_in(
            given or secret("supervisor passphrase", SUPERVISOR_PASSPHRASE, SupervisorRequired, why=why)
        )


def replacing(action: Callable[[bool], Result], yes: bool) -> Result:
    """Write a file, asking first if that would replace another."""
    from enrollment_db import FileInTheWay

    try:
        return action(yes)
    except FileInTheWay as error:
        confirm(str(error), yes=False, refusal=FileInTheWay)
        return action(True)


def no_store_yet() -> bool:
    """For a listing, which is then empty."""
    from enrollment_db import store_path

    path = store_path(output.options.store)
    if not path.exists():
        output.note(f"There is no store at {path} yet. The first enrollment makes it.")
    return not path.exists()


def secret(
    what: str,
    variable: str,
    missing: type[RetinaIDError] = output.UsageError,
    *,
    twice: bool = False,
    why: str = "",
) -> str:
    """From the environment or a prompt. Never from an argument, which other users could see."""
    if given := os.environ.get(variable):
        return given
    if not output.is_terminal(sys.stdin):
        raise missing(f"{why or f'This needs the {what}. '}Set {variable}, or run the command in a terminal.")
    return str(typer.prompt(what[0].upper() + what[1:], hide_input=True, confirmation_prompt=twice, err=True))


def new_passphrase() -> str:
    return secret("new passphrase", "RETINAID_NEW_PASSPHRASE", twice=True)


def confirm(consequence: str, yes: bool, refusal: type[RetinaIDError] = output.UsageError) -> None:
    if yes:
        return
    if not output.is_terminal(sys.stdin):
        raise refusal(f"{consequence} Add --yes to go ahead.")
    typer.confirm(f"{output.plain(consequence)} Go ahead?", abort=True, err=True)


def rebuild_templates(registry: Registry) -> int:
    """Bring the templates up to this version of the engine, and return how many were not."""
    stale = registry.maintenance.stale_captures()
    if stale:
        output.note(f"Rebuilding {stale:,} templates for this version of RetinaID. It can be interrupted.")
    return sum(1 for _ in output.progress(registry.maintenance.rebuilding(), "Rebuilding", stale))
