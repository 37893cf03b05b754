"""What one transaction can read and write."""

import json
import secrets
from functools import cached_property
from typing import Any

import engine
from enrollment_db.errors import OtherEngine
from enrollment_db.store.captures import CaptureRows
from enrollment_db.store.connection import Connection
from enrollment_db.store.entries import EntryRows, new_receipts
from enrollment_db.store.operators import OperatorRows
from enrollment_db.store.restrictions import RestrictionRows
from enrollment_db.store.subjects import SubjectRows
from enrollment_db.store.used import UsedRows
from enrollment_db.support import clock

OWN = "own."
"""Begins the names of a station's own properties, which stay in its file when the rest is on a server."""
SITE = "own.site"
"""Begins the names of those that tie it to its site. No backup holds them."""
SERVER = "server."
FORMAT, ENGINE, SITE_ID = (SERVER + name for name in ("format", "engine", "id"))
"""The properties that only a site's database has."""
GENERATION, EDITION = "generation", "edition"
DEFAULT_RETENTION_DAYS = 1096
"""Three years with a leap day."""
RESET_CLOCK_SECONDS = 400 * clock.DAY
"""A clock this far before the store's beginning has been reset. A mistyped year is less far off."""


class Transaction:
    def __init__(self, db: Connection, own: dict[str, str] | None = None) -> None:
        """`own` is the station's properties, if they are kept apart from `db`."""
        self.db = db
        self.now = db.now
        self.operator = self.station = ""
        """Whom the audit trail names."""
        self.offline = False
        """This is the station's own file, standing in for a server that is away."""
        self.receipts = new_receipts()
        self.own_changes: dict[str, Any] = {}
        """For the station's file, once the transaction has been committed."""
        self._own_apart = own is not None
        self._properties = db.properties | (own or {})
        self.captures = CaptureRows(db)
        self.used = UsedRows(db)
        self.restrictions = RestrictionRows(db)
        self.entries = EntryRows(db)
        self.operators = OperatorRows(db)

    @property
    def subjects(self) -> SubjectRows:
        retention = self.get("setting.retention_days", DEFAULT_RETENTION_DAYS) * clock.DAY
        return SubjectRows(self.db, retention, self.calendar)

    @cached_property
    def calendar(self) -> float:
        """The time for end dates and retention. A reset clock gives way to the latest time in the trail."""
        if self.now > self.get("began", 0) - RESET_CLOCK_SECONDS:
            return self.now
        return max(self.entries.latest_time(), float(self.get("began")))

    def get(self, name: str, default: Any = None) -> Any:
        """One of the store's properties, such as a setting."""
        return json.loads(self._properties[name]) if name in self._properties else default

    def group(self, prefix: str) -> dict[str, Any]:
        """The properties whose names begin with `prefix`, by the rest of their names."""
        return {
            name.removeprefix(prefix): self.get(name) for name in self._properties if name.startswith(prefix)
        }

    def put(self, name: str, value: Any) -> None:
        """None removes the property."""
        if value is None:
            self._properties.pop(name, None)
        else:
            self._properties[name] = json.dumps(value)
        if self._own_apart and name.startswith(OWN):
            self.own_changes[name] = value
        elif value is None:
            self.db.run("DELETE FROM properties WHERE name = :name", name=name)
        else:
            self.db.run(
                """INSERT INTO properties VALUES (:name, :value)
                   ON CONFLICT (name) DO UPDATE SET value = :value""",
                name=name,
                value=self._properties[name],
            )

    def require_same_engine(self) -> None:
        """A site has one version of the engine, so that no two stations judge an eye differently."""
        if (theirs := self.get(ENGINE)) and theirs != (ours := engine.engine_version()):
            raise OtherEngine(
                f"This station has version {ours} of the engine and its site has {theirs}, so it writes "
                "nothing. Install the site's RetinaID here, or run `retinaid site upgrade` at a desk."
            )

    def new_capture_id(self, wanted: int = 0) -> int:
        """Ids only grow, so one that is held elsewhere cannot change owner."""
        number: int = max(self.get("last_capture", 0) + 1, wanted)
        self.put("last_capture", number)
        return number

    @property
    def generation(self) -> int:
        """While this stays the same, captures have only been added, so what was read of them still holds."""
        return int(self.get(GENERATION, 0))

    @property
    def edition(self) -> int:
        """While this stays the same, captures have only been added and removed."""
        return int(self.get(EDITION, 0))

    def start_generation(self) -> None:
        """Call after removing a capture or an entry's detail."""
        self.put(GENERATION, secrets.randbits(62))

    def start_edition(self) -> None:
        """Call after rewriting, setting aside or bringing back a capture."""
        self.start_generation()
        self.put(EDITION, self.generation)
