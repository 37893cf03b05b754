"""Where a store's key is kept: the system keyring, or a 0600 file.

Keys are filed under the store's salt, so a store finds its key after a move, and stores that share a key file
never overwrite each other's. A store has two keys only while one is replacing the other.
"""

import base64
import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

from enrollment_db import passphrases
from enrollment_db.errors import KeyPassphraseRequired, StoreKeyError, WrongPassphrase
from enrollment_db.files import exclusive, private_file
from enrollment_db.store.cipher import Key

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

SERVICE = "retinaid"
MAX_KEY_FILE_BYTES = 1 << 20


class Keyring:
    def __str__(self) -> str:
        return "the system keyring"

    def read(self, salt: bytes) -> list[Key]:
        import keyring.errors

        try:
            return _parsed(keyring.get_password(SERVICE, salt.hex()) or "", salt)
        except keyring.errors.NoKeyringError:
            return []
        except keyring.errors.KeyringError as error:
            raise StoreKeyError(f"The system keyring cannot be read ({error}). Unlock it.") from error

    def write(self, keys: list[Key]) -> None:
        import keyring.errors

        try:
            keyring.set_password(SERVICE, keys[0].salt.hex(), _printed(keys))
        except keyring.errors.KeyringError as error:
            raise StoreKeyError(f"The system keyring cannot be written ({error}). Unlock it.") from error
        if self.read(keys[0].salt) != keys:
            raise StoreKeyError("The system keyring did not keep the key. Set RETINAID_KEY_FILE.")


@dataclass
class KeyFile:
    """JSON: `stores` maps salts to keys, which are encrypted if there is a `passphrase_salt`."""

    path: Path
    passphrase: str | None = field(default=None, repr=False)

    def __str__(self) -> str:
        return str(self.path)

    def holds(self, salt: bytes) -> bool:
        return salt.hex() in self._load()[0]

    def read(self, salt: bytes) -> list[Key]:
        try:
            return _parsed(self._opened()[0][salt.hex()], salt) if self.holds(salt) else []
        except ValueError as error:
            raise self._damaged() from error

    def write(self, keys: list[Key]) -> None:
        with exclusive(self.path):
            stores, passphrase_salt = self._opened()
            self._save(stores | {keys[0].salt.hex(): _printed(keys)}, passphrase_salt)

    def protect(self, passphrase: str | None) -> None:
        with exclusive(self.path):
            stores, _ = self._opened()
            KeyFile(self.path, passphrase)._save(stores, passphrases.new_salt() if passphrase else b"")
            self.passphrase = passphrase

    def _load(self) -> tuple[dict[str, str], bytes]:
        try:
            with self.path.open("rb") as stream:
                content = json.loads(stream.read(MAX_KEY_FILE_BYTES) or '{"stores": {}}')
            stores = {salt: str(keys) for salt, keys in content["stores"].items()}
            return stores, bytes.fromhex(content.get("passphrase_salt", ""))
        except FileNotFoundError:
            return {}, b""
        except OSError as error:
            raise StoreKeyError(f"The key file {self.path} cannot be read: {error.strerror}.") from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise self._damaged() from error

    def _opened(self) -> tuple[dict[str, str], bytes]:
        stores, passphrase_salt = self._load()
        if not passphrase_salt:
            return stores, b""
        from cryptography.fernet import InvalidToken

        cipher = self._cipher(passphrase_salt)
        try:
            return {salt: cipher.decrypt(keys).decode() for salt, keys in stores.items()}, passphrase_salt
        except InvalidToken as error:
            raise WrongPassphrase(f"That is not the passphrase of the key file {self.path}.") from error

    def _save(self, stores: dict[str, str], passphrase_salt: bytes) -> None:
        if passphrase_salt:
            cipher = self._cipher(passphrase_salt)
            stores = {salt: cipher.encrypt(keys.encode()).decode() for salt, keys in stores.items()}
        with private_file(self.path.resolve()) as draft:
            draft.write_text(json.dumps({"passphrase_salt": passphrase_salt.hex(), "stores": stores}))

    def _cipher(self, passphrase_salt: bytes) -> "Fernet":
        from cryptography.fernet import Fernet

        if self.passphrase is None:
            raise KeyPassphraseRequired(f"The key file {self.path} is protected. Enter its passphrase.")
        return Fernet(base64.urlsafe_b64encode(passphrases.stretch(self.passphrase, passphrase_salt)))

    def _damaged(self) -> StoreKeyError:
        return StoreKeyError(
            f"{self.path} is not a RetinaID key file, or is damaged. Put back the right one, "
            "or move it away and restore a backup."
        )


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

    def holder(self, salt: bytes) -> KeyFile | Keyring:
        return self._file if self._file_only or self._file.holds(salt) else Keyring()

    def add(self, key: Key) -> None:
        try:
            self.holder(key.salt).write([key])
        except StoreKeyError:
            self._file.write([key])


def _printed(keys: list[Key]) -> str:
    return " ".join(key.secret.hex() for key in keys)


def _parsed(text: str, salt: bytes) -> list[Key]:
    return [Key(bytes.fromhex(secret), salt) for secret in text.split()]
