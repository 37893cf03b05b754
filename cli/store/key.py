"""`retinaid key`."""

import typer

from cli import output
from cli.store import access

key = typer.Typer(help="Rotate or protect the store's key.")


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
