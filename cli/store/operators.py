"""`retinaid operators`."""

from typing import Annotated, Literal

import typer

from cli import output
from cli.store import access

operators = typer.Typer(invoke_without_command=True)

Name = Annotated[str, typer.Argument(help="The account's name.")]
RoleName = Literal["guard", "enroller", "auditor", "supervisor"]


@operators.callback()
def list_operators(context: typer.Context) -> None:
    """List the operators' accounts, or add and change them."""
    if context.invoked_subcommand or access.no_store_yet():
        return
    with access.opened("LIST_OPERATORS") as registry:
        found = registry.operators.all()
    records = (
        {**vars(each), "status": "disabled" if each.disabled else "locked" if each.locked else "active"}
        for each in found
    )
    output.table(records, ("name", "role", "status"))


@operators.command()
def add(name: Name, role: Annotated[RoleName, typer.Option(help="What the operator may do.")]) -> None:
    """Add an account, with a passphrase from a prompt or RETINAID_NEW_PASSPHRASE."""
    from enrollment_db import Role

    with access.opened("ADMINISTER", create=True, changing=True) as registry:
        operator = registry.operators.add(name, Role(role), access.new_passphrase())
    output.result({"name": operator.name, "role": role, "done": "added"}, f"{operator.name}: added as {role}")


@operators.command()
def disable(name: Name) -> None:
    """End an account at once, in open windows too."""
    with access.opened("ADMINISTER", changing=True) as registry:
        registry.operators.disable(name)
    _report(name, "disabled")


@operators.command()
def enable(name: Name) -> None:
    """Bring a disabled account back, or unlock one."""
    with access.opened("ADMINISTER", changing=True) as registry:
        registry.operators.enable(name)
    _report(name, "enabled")


@operators.command("role")
def set_role(name: Name, role: RoleName) -> None:
    """Give an account another role."""
    from enrollment_db import Role

    with access.opened("ADMINISTER", changing=True) as registry:
        registry.operators.set_role(name, Role(role))
    _report(name, f"now {role}")


@operators.command()
def passphrase(name: Name) -> None:
    """Change your passphrase or, as a supervisor, anyone's: from a prompt or RETINAID_NEW_PASSPHRASE."""
    with access.opened("CHANGE_OWN_PASSPHRASE", changing=True) as registry:
        registry.operators.set_passphrase(name, access.new_passphrase())
    _report(name, "passphrase changed")


def _report(name: str, done: str) -> None:
    output.result({"name": name, "done": done}, f"{name}: {done}")
