"""`retinaid supervisor`."""

import typer

from cli import output
from cli.store import access

supervisor = typer.Typer(help="Set or recover the supervisor passphrase.")


@supervisor.command("set")
def set_passphrase() -> None:
    """Set or change the passphrase, from a prompt or RETINAID_NEW_PASSPHRASE."""
    with access.opened("ADMINISTER", create=True, changing=True) as registry:
        _show_code(registry.supervisor.set_passphrase(access.new_passphrase()))


@supervisor.command()
def recover() -> None:
    """Set a new passphrase with the recovery code, from a prompt or RETINAID_RECOVERY_CODE."""
    with access.opened_unsigned() as registry:
        code = access.secret("recovery code", "RETINAID_RECOVERY_CODE")
        _show_code(registry.supervisor.recover(code, access.new_passphrase()))


def _show_code(code: str) -> None:
    text = f"The passphrase is set. Write down its recovery code, which is shown only now: {code}"
    output.result({"recovery_code": code}, text)
