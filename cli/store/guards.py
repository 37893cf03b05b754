"""`retinaid supervisor` and `key`."""

import typer

from cli import output
from cli.store import access

supervisor = typer.Typer(help="Set or recover the supervisor passphrase.")
key = typer.Typer(help="Rotate or protect the store's key.")


@supervisor.command("set")
def set_passphrase() -> None:
    """Set or change the passphrase, from a prompt or RETINAID_NEW_PASSPHRASE."""
    with access.opened(create=True, supervised=True) as registry:
        _show_code(registry.supervisor.set_passphrase(_new_passphrase()))


@supervisor.command()
def recover() -> None:
    """Set a new passphrase with the recovery code, from a prompt or RETINAID_RECOVERY_CODE."""
    with access.opened() as registry:
        code = access.secret("recovery code", "RETINAID_RECOVERY_CODE")
        _show_code(registry.supervisor.recover(code, _new_passphrase()))


@key.command()
def rotate() -> None:
    """Encrypt the store again under a new key."""
    with access.opened(supervised=True) as registry:
        registry.upkeep.rotate_key()
        output.result({"done": "rotated"}, f"The store has a new key, in {registry.upkeep.key_location}.")


@key.command()
def protect() -> None:
    """Encrypt the key file with a passphrase, from a prompt or RETINAID_NEW_PASSPHRASE."""
    with access.opened(supervised=True) as registry:
        registry.upkeep.protect_key(_new_passphrase())
    output.result({"done": "protected"}, "The key file now takes its passphrase.")


@key.command()
def unprotect() -> None:
    """Remove the key file's passphrase."""
    with access.opened(supervised=True) as registry:
        registry.upkeep.protect_key(None)
    output.result({"done": "unprotected"}, "The key file no longer takes a passphrase.")


def _new_passphrase() -> str:
    return access.secret("new passphrase", "RETINAID_NEW_PASSPHRASE", twice=True)


def _show_code(code: str) -> None:
    text = f"The passphrase is set. Write down its recovery code, which is shown only now: {code}"
    output.result({"recovery_code": code}, text)
