"""Reading and changing the settings."""

from typing import Any

from enrollment_db.chain import record
from enrollment_db.configuration import Settings, checked, read_settings, write_settings
from enrollment_db.errors import InvalidInput
from enrollment_db.store import Store
from enrollment_db.supervisor import Supervisor


class SettingsDesk:
    def __init__(self, store: Store, supervisor: Supervisor) -> None:
        self._store = store
        self._supervisor = supervisor

    def get(self) -> Settings:
        with self._store.read() as tx:
            return read_settings(tx)

    def update(self, **changes: Any) -> Settings:
        """Takes the supervisor, except to name the operator or to enter checkpoint mode."""
        wanted = {name: checked(name, value) for name, value in changes.items()}
        with self._store.write() as tx:
            old = read_settings(tx)
            new = {name: value for name, value in wanted.items() if value != getattr(old, name)}
            if not all(name == "operator" or (name == "checkpoint_mode" and new[name]) for name in new):
                self._supervisor.require()
            if new.get("backup_folder"):
                raise InvalidInput(
                    "A backup folder needs a passphrase. Use `retinaid backup --daily FOLDER`."
                )
            settings = write_settings(tx, new)
            for name, value in new.items():
                record(tx, "settings", detail=f"{name}: {getattr(old, name)!r} → {value!r}")
            return settings
