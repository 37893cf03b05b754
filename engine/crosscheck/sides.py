"""The side that a file's name, a folder's name or a cell gives."""

import re

from engine.capture.photograph import Side

WORDS = {
    **dict.fromkeys(("od", "right", "righteye", "rechts", "droit", "derecho", "direito"), Side.RIGHT),
    **dict.fromkeys(("os", "left", "lefteye", "links", "gauche", "izquierdo", "esquerdo"), Side.LEFT),
}
LETTERS = {
    **dict.fromkeys(("r", "re", "rt"), Side.RIGHT),
    **dict.fromkeys(("l", "le", "lt", "og", "oi", "oe"), Side.LEFT),
}
"""These may be initials too, so they count only in a name that has none of the words."""
_TOKEN = re.compile(r"([A-Z]?[a-z]+|[A-Z]+(?![a-z]))(\d*)")
"""A run of letters, split where a capital starts a word, and the number that follows it."""
LONGEST_NUMBER = 2
"""Digits after a letter: r1 is a first picture of a right eye, and R0012345 is a camera's counter."""


def side_in(text: str, subject: str = "") -> Side:
    """Unknown if the text names both sides or neither. The subject's id, such as L-204, names none."""
    if subject:
        longer = "[0-9]" if subject[-1].isdigit() else "[A-Za-z]"
        text = re.sub(rf"(?<![^\W_]){re.escape(subject)}(?!{longer})", " ", text, count=1)
    tokens = [] if _is_scrambled(text) else [(word.lower(), n) for word, n in _TOKEN.findall(text)]
    found = {WORDS[word] for word, _ in tokens if word in WORDS} or {
        LETTERS[word] for word, number in tokens if word in LETTERS and len(number) <= LONGEST_NUMBER
    }
    return found.pop() if len(found) == 1 else Side.UNKNOWN


def _is_scrambled(text: str) -> bool:
    """Random names, such as x7Rk2Lq9Od4v, hold every short spelling by chance."""
    return (
        len(re.findall(r"[A-Za-z]\d+(?=[A-Za-z])|[a-z](?=[A-Z][a-z]?(?![a-z]))", text)) > 3 and text.isalnum()
    )
