"""The text that operators type: ids, names, consent and reasons."""

import re
import unicodedata
from collections.abc import Sequence

from enrollment_db.errors import InvalidInput

MAX_LINE = 200
MAX_PARAGRAPHS = 10_000
"""Characters: room for any name or consent form, and a stop to a whole file that is pasted by mistake."""
CONTROL = {"Cc", "Cs", "Zl", "Zp"}
"""Unicode's categories of control characters, undecodable bytes and line breaks."""
UNSEEN = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2065\u2800\u3164\ufe00-\ufe0f\uffa0\ufff0-\ufff8"
    "\U000e0000-\U000e0fff]"
)
"""What shows nothing, besides Unicode's format characters: fillers, joiners and variation selectors."""


def normalized(text: str) -> str:
    """One spelling for text that looks the same, whichever keyboard, scanner or file system it came from."""
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode().replace("\0", "?")).strip()


def visible(text: str) -> str:
    """The form in which ids are compared: nothing that cannot be seen, and one kind of space."""
    if not text.isascii():
        text = "".join(letter for letter in UNSEEN.sub("", text) if unicodedata.category(letter) != "Cf")
    return normalized(" ".join(text.split()))


def folded(text: str) -> str:
    """The form in which searches compare text: no case and no accents."""
    letters = unicodedata.normalize("NFKD", visible(text).casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def line(text: str, what: str, *, required: bool = True) -> str:
    if any(unicodedata.category(letter) in CONTROL for letter in text.strip()):
        raise InvalidInput(f"The {what} holds a line break or an unprintable character. Type it again.")
    return paragraphs(text, what, required=required, limit=MAX_LINE)


def identifier(text: str, what: str = "id") -> str:
    return line(visible(line(text, what)), what)


def paragraphs(text: str, what: str, *, required: bool = True, limit: int = MAX_PARAGRAPHS) -> str:
    text = normalized(text)
    if required and not text:
        raise InvalidInput(f"The {what} is empty. Fill it in.")
    if len(text) > limit:
        raise InvalidInput(f"The {what} has {len(text):,} characters. Shorten it to {limit:,}.")
    return text


def listed(items: Sequence[str], most: int = 5) -> str:
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")


def groups(typed: str) -> tuple[str, ...]:
    """The names in a list with commas or semicolons, each once. Case and accents do not count."""
    names = [identifier(name, "group") for name in re.split("[,;]", typed) if visible(name)]
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(folded(name), name)
    return tuple(first.values())
