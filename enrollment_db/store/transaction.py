"""What one transaction can read and write."""

import secrets
from typing import Any

from sqlite_utils import Database

from enrollment_db.store.captures import CaptureRows
from enrollment_db.store.entries import EntryRows
from enrollment_db.store.subjects import SubjectRows


class Transaction:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.subjects = SubjectRows(db)
        self.captures = CaptureRows(db)
        self.entries = EntryRows(db)

    def get(self, name: str, default: Any = None) -> Any:
        """One of the store's own properties, such as a setting."""
        row = self._db.execute("SELECT value FROM properties WHERE name = ?", [name]).fetchone()
        return row[0] if row else default

    def group(self, prefix: str) -> dict[str, Any]:
        """The properties whose names begin with `prefix`, by the rest of their names."""
        rows = self._db.execute("SELECT name, value FROM properties WHERE name GLOB ?", [f"{prefix}*"])
        return {name.removeprefix(prefix): value for name, value in rows}

    def put(self, name: str, value: str | bytes | float) -> None:
        self._db.execute("REPLACE INTO properties VALUES (?, ?)", [name, value])

    @property
    def generation(self) -> int:
        """While this stays the same, captures have only been added, so what was read of them still holds."""
        return int(self.get("generation"))

    def start_generation(self) -> None:
        """Call after removing or rewriting a capture."""
        self.put("generation", secrets.randbits(62))
