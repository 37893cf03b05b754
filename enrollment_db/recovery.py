"""Putting a new store in the place of one that is missing or cannot be used."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from enrollment_db.errors import KeyPassphraseRequired, StoreDamaged, StoreKeyError
from enrollment_db.files import beside, exclusive
from enrollment_db.store import Store
from enrollment_db.store.keys import Keychain


@dataclass(frozen=True)
class Recovery:
    set_aside: Path | None = None
    """Where the old store's file is now."""
    bars_lost: bool = False
    """The old store could not tell whom it had erased or suspended."""


@contextmanager
def replacement(path: Path, keychain: Keychain) -> Iterator[tuple[Store, Recovery]]:
    """A new store to fill and close, which then takes `path`. The old one is renamed, never deleted."""
    draft = beside(path, ".restoring")
    with exclusive(path):
        try:
            draft.unlink(missing_ok=True)
            with closing(Store(draft, keychain, create=True)) as store:
                recovery = _salvage(path, keychain, store) if path.is_file() else Recovery()
                yield store, recovery
            if recovery.set_aside:
                if beside(path, "-journal").exists():
                    beside(path, "-journal").rename(beside(recovery.set_aside, "-journal"))
                path.rename(recovery.set_aside)
            beside(path, "-journal").unlink(missing_ok=True)
            draft.rename(path)
        finally:
            draft.unlink(missing_ok=True)
            beside(draft, ".lock").unlink(missing_ok=True)


def _salvage(path: Path, keychain: Keychain, store: Store) -> Recovery:
    aside = beside(path, f".replaced-{datetime.now():%Y%m%d-%H%M%S}")
    try:
        with closing(Store(path, keychain, create=False)) as damaged:
            return Recovery(aside, bars_lost=not store.salvage_from(damaged))
    except KeyPassphraseRequired:
        raise
    except (StoreDamaged, StoreKeyError):
        return Recovery(aside, bars_lost=True)
