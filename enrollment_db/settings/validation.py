"""What each setting may be. Only a change loads this, since pydantic would slow every start."""

from functools import partial
from typing import Annotated, Any, get_type_hints

from pydantic import AfterValidator, Field, TypeAdapter, ValidationError

from enrollment_db.errors import InvalidInput
from enrollment_db.settings.values import RANGES, Settings, command_words
from enrollment_db.support import text

TYPES = get_type_hints(Settings)


def _command(command: str) -> str:
    command_words(command)
    return command


RULES = {
    **{name: Field(ge=least, le=most) for name, (least, most) in RANGES.items()},
    "operator": AfterValidator(partial(text.line, what="operator", required=False)),
    "station": AfterValidator(partial(text.line, what="station")),
    "consent_text": AfterValidator(partial(text.paragraphs, what="consent text", required=False)),
    "admits": AfterValidator(lambda typed: ",".join(text.groups(typed))),
    "site_command": AfterValidator(_command),
}


def validated(name: str, value: object) -> Any:
    """The value as it is stored. It may be given as text, such as "365" or "on"."""
    if name not in TYPES:
        raise InvalidInput(f"There is no setting {name}. The settings are {', '.join(TYPES)}.")
    kind: Any = Annotated[TYPES[name], RULES.get(name)]
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        raise InvalidInput(f'{name} is {_expected(name)}, not "{value}".') from error


def _expected(name: str) -> str:
    kind = {bool: "on or off", int: "a whole number", float: "a number", str: "text"}[TYPES[name]]
    return kind + (" from {:g} to {:g}".format(*RANGES[name]) if name in RANGES else "")
