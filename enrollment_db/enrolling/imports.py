"""The lists of photographs that a bulk import enrolls."""

from dataclasses import dataclass, field
from pathlib import Path

from engine.tables import read_table
from enrollment_db.errors import InvalidInput


@dataclass(frozen=True)
class ImportRow:
    file: Path
    subject: str
    name: str = ""
    line: int = field(default=0, compare=False)
    """In its CSV file, if it has one."""


def read_import_csv(path: Path) -> list[ImportRow]:
    """From the columns `file`, `subject` and, if it is there, `name`."""
    rows = read_table(path, ("file", "subject"), ("name",))
    if not rows:
        raise InvalidInput(f"{path} has no rows below its header.")
    return [ImportRow(row.path("file"), row["subject"], row["name"], row.line) for row in rows]


def read_import_folders(path: Path) -> list[ImportRow]:
    """The photographs anywhere in each subfolder, whose name is the subject's id."""
    from engine.capture.files import is_photograph_name

    found = (file.relative_to(path) for file in sorted(path.glob("*/**/*")) if is_photograph_name(file))
    shown = (file for file in found if not any(part.startswith(".") for part in file.parts))
    rows = [ImportRow(path / file, file.parts[0]) for file in shown]
    if not rows:
        raise InvalidInput(f"{path} has no subfolders with photographs. Make one for each subject.")
    return rows
