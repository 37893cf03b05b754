"""`retinaid supervisor` and `key`."""

import typer

from cli import output
from cli.store import access

supervisor = typer.Typer(help="Set or recover the supervisor passphrase.")
key = typer.Typer(help="Rotate or protect the store's key.")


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


@key.command()
def rotate() -> None:
    """Encrypt the store again under a new key."""
    with access.opened("SET_UP_STATION") as registry:
        retired = registry.maintenance.rotate_key()
        kept = "" if retired else " The old one stays there too, since a copy of the store may need it."
        text = f"The store has a new key, in {registry.maintenance.key_location}.{kept}"
        output.result({"done": "rotated", "old_key_kept": not retired}, text)


@key.command()
def protect() -> None:
    """Encrypt the key file with a passphrase, from a prompt or RETINAID_NEW_PASSPHRASE."""
    with access.opened("SET_UP_STATION") as registry:
        registry.maintenance.protect_key(access.new_passphrase())
    output.result({"done": "protected"}, "The key file now needs its passphrase.")


@key.command()
def unprotect() -> None:
    """Remove the key file's passphrase."""
    with access.opened("SET_UP_STATION") as registry:
        registry.maintenance.protect_key(None)
    output.result({"done": "unprotected"}, "The key file no longer needs a passphrase.")


def _show_code(code: str) -> None:
    text = f"The passphrase is set. Write down its recovery code, which is shown only now: {code}"
    output.result({"recovery_code": code}, text)
