"""Which key opens which file.

Keys are filed under the store's salt, so a store finds its key after a move. Copies of a store share the
salt, so each key has a slot of its own, written once, with a list of the files that use it. It is deleted
when the last of them stops.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import platformdirs

from enrollment_db.errors import InvalidInput, StoreError, StoreKeyError
from enrollment_db.store.embedded.cipher import Key
from enrollment_db.store.embedded.vaults import KeyFile, Keyring, NoKeyring
from enrollment_db.support.files import beside, private_file

SLOTS = 16
"""Keys for the copies of one store. A keyring cannot be listed, so each slot has to be asked for."""
UNKNOWN_USERS = ""
"""Stands in a list of files for those that used the key before there was a list."""
LOCATION = ".key-location"
"""A file beside the store that says where its key is, which tells a lost key from one that is elsewhere."""


class Keychain:
    """The key file that the user named; otherwise the keyring or, where there is none, the default file."""

    def __init__(self, key_file: Path | None = None, passphrase: str | None = None) -> None:
        named = key_file or os.environ.get("RETINAID_KEY_FILE")
        default = platformdirs.user_config_path("retinaid") / "keys.json"
        self._file = KeyFile(Path(named or default).expanduser().absolute(), passphrase)
        self._file_only = bool(named)

    def __str__(self) -> str:
        return str(self._file) if self._file_only else f"{Keyring()} or {self._file}"

    @property
    def file(self) -> Path:
        return self._file.path

    def vault(self, salt: bytes) -> KeyFile | Keyring:
        return self._file if self._file_only or self._file.holds(salt) else Keyring()

    def keys(self, salt: bytes) -> Iterator[Key]:
        return (key for _, key in _filed(self.vault(salt), salt))

    def add_first(self, key: Key, store: Path) -> None:
        try:
            _add(self.vault(key.salt), key, store)
        except NoKeyring:
            _add(self._file, key, store)

    def add(self, key: Key, store: Path) -> None:
        _add(self.vault(key.salt), key, store)

    def note_use(self, key: Key, store: Path) -> None:
        """Call on opening a store, which may have been moved or copied. Read-only media keep no note."""
        vault = self.vault(key.salt)
        with suppress(StoreError):
            slot = next(slot for slot, filed in _filed(vault, key.salt) if filed == key)
            if str(store) not in _users(vault, slot):
                with vault.turn():
                    others = [user for user in _users(vault, slot) if _may_exist(user)]
                    vault.put(f"{slot} users", json.dumps([*others, str(store)]))
        with suppress(StoreError):
            if _location(store) != str(vault):
                with private_file(beside(store, LOCATION)) as draft:
                    draft.write_text(json.dumps(str(vault)))

    def retire_others(self, key: Key, store: Path, neighbors: list[Path]) -> bool:
        """Delete the store's other keys. False if one stays, for another file that may need it."""
        vault, all_gone = self.vault(key.salt), True
        with vault.turn():
            for slot in {slot for slot, filed in _filed(vault, key.salt) if filed != key}:
                if str(store) not in (users := _users(vault, slot)) and UNKNOWN_USERS not in users:
                    continue
                others = {*users, *map(str, neighbors)} - {str(store)}
                if needed := sorted(filter(_may_exist, others)):
                    all_gone = False
                else:
                    vault.put(slot, "")
                vault.put(f"{slot} users", json.dumps(needed) if needed else "")
        return all_gone

    def require_lost(self, salt: bytes, store: Path) -> None:
        """For a store that does not open: raises if its key is somewhere else, or may be."""
        location, here = _location(store), self.vault(salt)
        if not any(self.keys(salt)) and location is None:
            raise StoreKeyError(
                f"{store} may be sound, with its key somewhere else than {self}, so it is not replaced. "
                "Check RETINAID_KEY_FILE. If the key is lost, move the store away and restore again."
            )
        if location not in (None, str(here)) and _holds(str(location), salt):
            raise StoreKeyError(
                f"The key for {store} is in {location}, not in {self}, so the store is not replaced. "
                "Correct RETINAID_KEY_FILE."
            )

    def protect(self, salt: bytes, passphrase: str | None) -> None:
        if self.vault(salt) is not self._file:
            raise InvalidInput("The key is in the system keyring, which protects it. There is no key file.")
        self._file.protect(passphrase)


def _slots(salt: bytes) -> list[str]:
    return [salt.hex(), *(f"{salt.hex()}.{number}" for number in range(1, SLOTS))]


def _filed(vault: KeyFile | Keyring, salt: bytes) -> Iterator[tuple[str, Key]]:
    """A slot of format 1 holds two keys if a rotation was interrupted."""
    for slot in _slots(salt):
        for secret in re.findall("[0-9a-f]{64}", vault.get(slot)):
            yield slot, Key(bytes.fromhex(secret), salt)


def _add(vault: KeyFile | Keyring, key: Key, store: Path) -> None:
    with vault.turn():
        slot = next((slot for slot in _slots(key.salt) if not vault.get(slot)), None)
        if slot is None:
            raise StoreKeyError(
                f"{SLOTS} copies of {store} have keys in {vault}. Restore a backup as a new store."
            )
        vault.put(f"{slot} users", json.dumps([str(store)]))
        vault.put(slot, key.secret.hex())


def _users(vault: KeyFile | Keyring, slot: str) -> list[str]:
    return list(json.loads(vault.get(f"{slot} users") or json.dumps([UNKNOWN_USERS])))


def _may_exist(user: str) -> bool:
    """A file whose folder is missing may be on a disk that is not connected."""
    return user == UNKNOWN_USERS or os.path.lexists(user) or not os.path.lexists(Path(user).parent)


def _location(store: Path) -> str | None:
    try:
        return str(json.loads(beside(store, LOCATION).read_bytes()))
    except (OSError, ValueError):
        return None


def _holds(location: str, salt: bytes) -> bool:
    """A keyring that this session cannot reach may well hold the key."""
    return location == str(Keyring()) or KeyFile(Path(location)).holds(salt)
