"""What each setting may be. Only a change loads this, so that no check waits for msgspec."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, get_type_hints

import msgspec

from enrollment_db.errors import InvalidInput
from enrollment_db.settings.values import RANGES, Settings, command_words
from enrollment_db.support import text

TYPES = get_type_hints(Settings)
LIMITS = {name: msgspec.Meta(ge=least, le=most) for name, (least, most) in RANGES.items()}


def _command(command: str) -> str:
    command_words(command)
    return command


TEXTS: dict[str, Callable[[str], str]] = {
    "operator": partial(text.line, what="operator", required=False),
    "station": partial(text.line, what="station"),
    "consent_text": partial(text.paragraphs, what="consent text", required=False),
    "admits": lambda typed: ",".join(text.groups(typed)),
    "site_command": _command,
}
"""Each gives a text as it is stored, or raises InvalidInput."""


def validated(name: str, value: object) -> Any:
    """The value as it is stored. Raises InvalidInput if the setting cannot take it."""
    if name not in TYPES:
        raise InvalidInput(f"There is no setting {name}. The settings are {', '.join(TYPES)}.")
    try:
        converted = msgspec.convert(value, Annotated[TYPES[name], LIMITS.get(name)])
    except msgspec.ValidationError as error:
        span = " It is from {:g} to {:g}.".format(*RANGES[name]) if name in RANGES else ""
        raise InvalidInput(f"{value} is not a value for {name}.{span}") from error
    return TEXTS[name](converted) if name in TEXTS else converted
