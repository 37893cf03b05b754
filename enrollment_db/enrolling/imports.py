"""The lists of photographs that a bulk import enrolls."""

from dataclasses import dataclass, field
from pathlib import Path

from engine.documents.tables import read_table
from enrollment_db.errors import InvalidInput


@dataclass(frozen=True)
class ImportRow:
    file: Path
    subject: str
    name: str = ""
    line: int = field(default=0, compare=False)
    """In its CSV file, if it has one."""
    end_date: str = ""
    groups: str = ""


def read_import_csv(path: Path) -> list[ImportRow]:
    """From the columns `file`, `subject` and, if they are there, `name`, `end_date` and `groups`."""
    rows = read_table(path, ("file", "subject"), ("name", "end_date", "groups"))
    if not rows:
        raise InvalidInput(f"{path} has no rows below its header.")
    return [
        ImportRow(row.path("file"), row["subject"], row["name"], row.line, row["end_date"], row["groups"])
        for row in rows
    ]


def read_import_folders(path: Path) -> list[ImportRow]:
    """The photographs anywhere in each subfolder, whose name is the subject's id."""
    from engine.capture.files import find_photographs

    found = ((file, file.relative_to(path).parts) for file in find_photographs(path))
    rows = [ImportRow(file, parts[0]) for file, parts in found if parts[1:] or (parts and file.is_dir())]
    if not rows:
        raise InvalidInput(f"{path} has no subfolders with photographs. Make one for each subject.")
    return rows
