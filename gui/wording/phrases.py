"""How the window words numbers, times and sides."""

from datetime import date, datetime
from pathlib import Path

from engine.capture.photograph import Side

SIDES = {Side.LEFT: "Left eye", Side.RIGHT: "Right eye", Side.UNKNOWN: "Side unknown"}
GROUPS_HINT = "None, or names with commas"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def day(time: date | None) -> str:
    if time is None:
        return ""
    return f"{time.astimezone() if isinstance(time, datetime) else time:%Y-%m-%d}"


def moment(time: datetime) -> str:
    return f"{time.astimezone():%Y-%m-%d %H:%M:%S}"


def with_folder(file: Path | str) -> str:
    """A file's name and its folder's, since two patients' files often have one name."""
    return str(Path(*Path(file).parts[-2:])) if file else ""


def phrase(code: str | None) -> str:
    """`manual_admission` as "Manual admission"."""
    return (code or "").replace("_", " ").capitalize()
