"""Changes to many subjects, as a CSV file lists them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from engine.documents.tables import read_table
from enrollment_db.access.permissions import Permission
from enrollment_db.errors import InvalidInput


class Change(StrEnum):
    SUSPEND = "suspend"
    RESUME = "resume"
    UNLOCK = "unlock"
    RENAME = "rename"
    END_DATE = "end_date"
    GROUPS = "groups"
    ERASE = "erase"

    @property
    def permission(self) -> Permission:
        return PERMISSIONS.get(self, Permission.EDIT)


PERMISSIONS = {
    Change.SUSPEND: Permission.SUSPEND,
    Change.UNLOCK: Permission.UNLOCK,
    Change.ERASE: Permission.ERASE,
}
REQUIRED = {Change.END_DATE: ("end_date",), Change.GROUPS: ("groups",)}
OPTIONAL = {Change.RENAME: ("new_id", "name")}


@dataclass(frozen=True)
class ChangeRow:
    subject: str
    line: int = 0
    """In its CSV file, if it has one."""
    cells: Mapping[str, str] = field(default_factory=dict)


def read_changes(path: Path, change: Change) -> list[ChangeRow]:
    rows = read_table(path, ("subject", *REQUIRED.get(change, ())), OPTIONAL.get(change, ()))
    if not rows:
        raise InvalidInput(f"{path} has no rows below its header.")
    return [ChangeRow(row["subject"], row.line, row.cells) for row in rows]
