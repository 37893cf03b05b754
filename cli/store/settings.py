"""`retinaid settings`."""

from typing import Annotated

import typer

from cli import output
from cli.store import access

SWITCH = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


def settings(
    changes: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME=VALUE]...", help="What to change.")
    ] = None,
) -> None:
    """Show the store's settings, or change them."""
    from enrollment_db.settings.values import describe_level

    wanted = dict(map(_parsed, changes or []))
    with access.opened(create=bool(wanted), changing=bool(wanted)) as registry:
        current = access.signed_in(registry, lambda: registry.settings.update(**wanted))
    shown = {name: value for name, value in vars(current).items() if name in wanted or not wanted}
    output.result(shown, [f"{name}={value}" for name, value in shown.items()])
    if "threshold" in shown and not output.options.json:
        output.note(describe_level(current.threshold))


def _parsed(change: str) -> tuple[str, object]:
    from enrollment_db.settings.validation import TYPES

    name, equals, value = change.partition("=")
    if not equals:
        raise output.UsageError(f'"{change}" is not NAME=VALUE, as in retention_days=365.')
    name = name.replace("-", "_")
    kind = TYPES.get(name, str)
    try:
        return name, SWITCH[value.lower()] if kind is bool else kind(value)
    except (KeyError, ValueError) as error:
        expected = {bool: "on or off", int: "a whole number"}.get(kind, "a number")
        raise output.UsageError(f'{name} is {expected}, not "{value}".') from error
