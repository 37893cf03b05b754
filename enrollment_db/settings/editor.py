"""Reading and changing the settings."""

from dataclasses import replace
from typing import Any

from enrollment_db.access.permissions import Permission
from enrollment_db.access.session import Session, has_named_accounts
from enrollment_db.audit.chain import record
from enrollment_db.errors import InvalidInput, SiteUnavailable
from enrollment_db.settings.values import SHARED, Settings, read_settings, write_settings
from enrollment_db.store import Transaction
from enrollment_db.store.login import Login


class SettingsEditor:
    """Without its server, a station has the site's settings as it last saw them, and can change its own."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def get(self) -> Settings:
        return self._session.even_offline(Permission.PUBLIC, self._read)

    def update(self, **changes: Any) -> Settings:
        from enrollment_db.settings.validation import validated

        wanted = {name: validated(name, value) for name, value in changes.items()}

        def change(tx: Transaction) -> Settings:
            old = self._read(tx)
            new = {name: value for name, value in wanted.items() if value != getattr(old, name)}
            for name, value in new.items():
                self._session.require(_permission(name, new.get("checkpoint_mode", False)), tx)
                _require_changeable(tx, name, value)
            write_settings(tx, new)
            if not has_named_accounts(tx):
                tx.operator = new.get("operator") or tx.operator
            for name, value in new.items():
                record(tx, "settings", detail=f"{name}: {getattr(old, name)!r} → {value!r}")
            return replace(old, **new)

        settings = self._session.even_offline(Permission.PUBLIC, change, write=True) if wanted else self.get()
        self._session.typed_name = settings.operator
        return settings

    def _read(self, tx: Transaction) -> Settings:
        settings = read_settings(tx)
        return replace(settings, operator=self._session.typed_name or settings.operator)


def _permission(name: str, starts_checkpoint: bool) -> Permission:
    """Starting checkpoint mode saves the source in use, which any operator can choose in the window."""
    if name == "operator" or (name in ("checkpoint_mode", "source") and starts_checkpoint):
        return Permission.START_SHIFT
    return Permission.ADMINISTER if name in SHARED else Permission.SET_UP_STATION


def _require_changeable(tx: Transaction, name: str, value: Any) -> None:
    if name == "backup_folder" and value:
        raise InvalidInput("A backup folder needs a passphrase. Use `retinaid backup --daily FOLDER`.")
    if name == "station" and Login.of(tx):
        raise InvalidInput("A station of a site keeps the name under which it was invited.")
    if name in SHARED and tx.offline:
        raise SiteUnavailable(
            f"{name} is a setting of the whole site, whose server is away. Try again later."
        )
