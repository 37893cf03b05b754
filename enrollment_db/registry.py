"""The Registry, through which the window and the commands do everything to a store."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

import platformdirs

from enrollment_db.access.operators import Operators
from enrollment_db.access.permissions import Permission
from enrollment_db.access.session import Session
from enrollment_db.access.supervisor import Supervisor
from enrollment_db.audit.trail import Audit
from enrollment_db.backup.backups import Backups
from enrollment_db.backup.recovery import Recovery, replacement
from enrollment_db.checking.checks import Checks
from enrollment_db.enrolling.enroller import Enroller
from enrollment_db.errors import RebuildPending
from enrollment_db.gallery.gallery import Gallery
from enrollment_db.maintenance import Maintenance
from enrollment_db.settings.editor import SettingsEditor
from enrollment_db.site.site import Site
from enrollment_db.store import Store
from enrollment_db.store.embedded.file import StoreFile
from enrollment_db.store.embedded.keys import Keychain
from enrollment_db.subjects.subjects import Subjects


def store_path(chosen: Path | None = None) -> Path:
    """The chosen path, or RETINAID_STORE, or the default in the user's data folder."""
    path = chosen or os.environ.get("RETINAID_STORE") or platformdirs.user_data_path("retinaid") / "store.db"
    return Path(path).expanduser().resolve()


class Registry:
    """Every rule about people, each in one of the parts below.

    All methods block, may be called from any thread, and see other processes' changes.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._session = session = Session(store)
        self._gallery = gallery = Gallery(store)
        self._set_aside = Gallery(store, set_aside=True)
        self.supervisor = Supervisor(session)
        self.operators = Operators(session)
        self.settings = SettingsEditor(session)
        self.audit = Audit(session)
        self.subjects = Subjects(session, gallery)
        self.enrollment = Enroller(session, gallery, self._set_aside)
        self.checks = Checks(session, gallery)
        self.backups = Backups(session)
        self.maintenance = Maintenance(session)
        self.site = Site(session)

    @classmethod
    def open(
        cls,
        path: Path | None = None,
        *,
        create: bool = True,
        key_file: Path | None = None,
        key_passphrase: str | None = None,
    ) -> Self:
        """Without `key_file`, the key is in RETINAID_KEY_FILE or the system keyring."""
        registry = cls(Store(StoreFile(store_path(path), Keychain(key_file, key_passphrase), create=create)))
        registry.site.sync()
        return registry

    @classmethod
    def recover(
        cls,
        backup: Path,
        passphrase: str,
        path: Path | None = None,
        *,
        key_file: Path | None = None,
        key_passphrase: str | None = None,
        sign_in: Callable[[Self], None] = lambda registry: None,
    ) -> Recovery:
        """Restore where there is no store, or over one that is damaged or has lost its key.

        The new store is built beside the old one, from the backup and from what can still be read of the old.
        `sign_in` must sign in the old store's supervisor or, where that is lost, the backup's.
        """
        path, keychain = store_path(path), Keychain(key_file, key_passphrase)
        with replacement(path, keychain) as (store, recovery), cls(store) as registry:
            sign_in(registry)
            changes = registry.backups.restore(backup, passphrase)
            if recovery.restrictions_lost:
                sign_in(registry)
                registry._session.require(Permission.ADMINISTER)
        return replace(recovery, changes=changes)

    @property
    def path(self) -> Path:
        return self._store.file.path

    def prepare(self) -> None:
        """Load the gallery ahead of the first search, unless it awaits a rebuild."""
        with suppress(RebuildPending):
            self._gallery.view()

    def revision(self) -> int:
        """Changes whenever any process changes the store. Polling it also frees what others have erased."""
        with self._session.read(Permission.PUBLIC) as tx:
            for gallery in self._gallery, self._set_aside:
                gallery.drop_if_outdated(tx)
            return tx.entries.last_number() + tx.generation

    def close(self) -> None:
        """Waits for a site command that is still running."""
        self.checks.close()
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
