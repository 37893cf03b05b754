"""The text that operators type: ids, names, consent and reasons."""

import unicodedata

from enrollment_db.errors import InvalidInput

MAX_LINE = 200
MAX_PARAGRAPHS = 10_000
CONTROL = {"Cc", "Cs", "Zl", "Zp"}
"""Unicode's categories of control characters, undecodable bytes and line breaks."""


def normalized(text: str) -> str:
    """One spelling for text that looks the same, whichever keyboard, scanner or file system it came from."""
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode()).strip()


def folded(text: str) -> str:
    """The form in which searches compare text: no case and no accents."""
    letters = unicodedata.normalize("NFKD", normalized(text).casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def line(text: str, what: str, *, required: bool = True) -> str:
    if any(unicodedata.category(letter) in CONTROL for letter in text.strip()):
        raise InvalidInput(f"The {what} holds a line break or an unprintable character. Type it again.")
    return paragraphs(text, what, required=required, limit=MAX_LINE)


def paragraphs(text: str, what: str, *, required: bool = True, limit: int = MAX_PARAGRAPHS) -> str:
    text = normalized(text)
    if required and not text:
        raise InvalidInput(f"The {what} is empty. Fill it in.")
    if len(text) > limit:
        raise InvalidInput(f"The {what} has {len(text):,} characters. Shorten it to {limit:,}.")
    return text
