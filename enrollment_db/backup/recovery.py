"""Putting a new store in the place of one that is missing or cannot be used."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from enrollment_db.errors import InvalidInput, KeyPassphraseRequired, StoreDamaged, StoreKeyError
from enrollment_db.records import RestoreChanges
from enrollment_db.store import Store
from enrollment_db.store.embedded import cipher
from enrollment_db.store.embedded.cipher import Key
from enrollment_db.store.embedded.file import DRAFT, REPLACED, StoreFile, unlock
from enrollment_db.store.embedded.keys import Keychain
from enrollment_db.store.embedded.salvage import salvage
from enrollment_db.support.files import beside, exclusive, move_into_place, private_file


@dataclass(frozen=True)
class Recovery:
    old_store: Path | None = None
    """Where the old store's file is now, until the next erasure."""
    restrictions_lost: bool = False
    """The old store could not tell whom it had erased or suspended, or who its supervisor was."""
    changes: RestoreChanges = field(default_factory=RestoreChanges)

    @property
    def advice(self) -> list[str]:
        kept = f"The old store is kept as {self.old_store} until the next erasure."
        lost = "It could not be read, so repeat the erasures and suspensions made since the backup."
        return [kept] * bool(self.old_store) + [lost] * self.restrictions_lost


@contextmanager
def replacement(path: Path, keychain: Keychain) -> Iterator[tuple[Store, Recovery]]:
    """A new store with what can be read of the old one. It takes `path` in one step, when the block ends."""
    draft = beside(path, DRAFT)
    with exclusive(path):
        try:
            old_key = _key_of_unusable(path, keychain) if path.is_file() else None
            draft.unlink(missing_ok=True)
            with closing(StoreFile(draft, keychain, create=True, home=path)) as empty:
                key = empty.key
            whole = old_key is not None and salvage(path, old_key, draft, key)
            aside = beside(path, f"{REPLACED}{datetime.now():%Y%m%d-%H%M%S}") if path.is_file() else None
            with closing(Store(StoreFile(draft, keychain, create=False, home=path))) as store:
                if store.login:
                    raise InvalidInput(
                        f"{path} is a station of a site. Move it away, and invite the station again."
                    )
                yield store, Recovery(aside, restrictions_lost=aside is not None and not whole)
            if aside:
                with private_file(aside) as copy:
                    shutil.copyfile(path, copy)
                if beside(path, "-journal").exists():
                    beside(path, "-journal").replace(beside(aside, "-journal"))
            beside(path, "-journal").unlink(missing_ok=True)
            move_into_place(draft, path)
            keychain.note_use(key, path)
        finally:
            draft.unlink(missing_ok=True)
            beside(draft, ".lock").unlink(missing_ok=True)


def _key_of_unusable(path: Path, keychain: Keychain) -> Key | None:
    """None if no key opens the file. Raises if its key is only out of reach."""
    try:
        db, key = unlock(path, keychain)
    except KeyPassphraseRequired:
        raise
    except StoreDamaged:
        return None
    except StoreKeyError:
        with cipher.explained(path):
            keychain.require_lost(cipher.read_salt(path), path)
        return None
    db.close()
    return key
