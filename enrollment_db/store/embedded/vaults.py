"""The two places that keep secrets by name: the system keyring, and a 0600 file."""

import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

from enrollment_db.errors import KeyPassphraseRequired, StoreKeyError, WrongPassphrase
from enrollment_db.support import passphrases
from enrollment_db.support.files import exclusive, once_free, private_file

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

SERVICE = "retinaid"
MAX_KEY_FILE_BYTES = 1 << 20
"""Room for thousands of keys. A larger file, named by mistake, is not read into memory."""


class NoKeyring(StoreKeyError):
    """This computer has none. One that is locked or failing is another matter."""


class Keyring:
    def __str__(self) -> str:
        return "the system keyring"

    def turn(self) -> AbstractContextManager[None]:
        return exclusive(platformdirs.user_cache_path("retinaid") / "keyring")

    def get(self, name: str) -> str:
        import keyring

        try:
            with _explained("read"):
                return keyring.get_password(SERVICE, name) or ""
        except NoKeyring:
            return ""

    def put(self, name: str, value: str) -> None:
        """The old value is deleted first, or Windows would keep it under another name."""
        import keyring

        with _explained("written"):
            if keyring.get_password(SERVICE, name):
                keyring.delete_password(SERVICE, name)
            if value:
                keyring.set_password(SERVICE, name, value)
        if self.get(name) != value:
            raise StoreKeyError("The system keyring did not keep what it was given. Set RETINAID_KEY_FILE.")


@contextmanager
def _explained(verb: str) -> Iterator[None]:
    import keyring.errors

    try:
        yield
    except keyring.errors.NoKeyringError as error:
        raise NoKeyring("This computer has no system keyring. Set RETINAID_KEY_FILE.") from error
    except Exception as error:  # Each system's keyring has errors of its own.
        raise StoreKeyError(f"The system keyring cannot be {verb} ({error}). Unlock it.") from error


@dataclass
class KeyFile:
    """JSON: `stores` maps names to values, which are encrypted if there is a `passphrase_salt`."""

    path: Path
    passphrase: str | None = field(default=None, repr=False)
    _ciphers: dict[tuple[str, bytes], "Fernet"] = field(default_factory=dict, repr=False)

    def __str__(self) -> str:
        return str(self.path)

    def turn(self) -> AbstractContextManager[None]:
        return exclusive(self.path)

    def holds(self, salt: bytes) -> bool:
        return any(name.startswith(salt.hex()) for name in self._load()[0])

    def get(self, name: str) -> str:
        return self._opened()[0][name] if name in self._load()[0] else ""

    def put(self, name: str, value: str) -> None:
        with self.turn():
            stores, passphrase_salt = self._opened()
            self._save({key: kept for key, kept in (stores | {name: value}).items() if kept}, passphrase_salt)

    def protect(self, passphrase: str | None) -> None:
        with self.turn():
            stores, _ = self._opened()
            KeyFile(self.path, passphrase)._save(stores, passphrases.new_salt() if passphrase else b"")
            self.passphrase = passphrase

    def _load(self) -> tuple[dict[str, str], bytes]:
        try:
            with once_free(lambda: self.path.open("rb")) as stream:
                content = json.loads(stream.read(MAX_KEY_FILE_BYTES) or '{"stores": {}}')
            stores = {name: str(value) for name, value in content["stores"].items()}
            return stores, bytes.fromhex(content.get("passphrase_salt", ""))
        except FileNotFoundError:
            return {}, b""
        except OSError as error:
            raise StoreKeyError(f"The key file {self.path} cannot be read: {error.strerror}.") from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise StoreKeyError(
                f"{self.path} is not a RetinaID key file, or is damaged. Put back the right one, "
                "or move it away and restore a backup."
            ) from error

    def _opened(self) -> tuple[dict[str, str], bytes]:
        stores, passphrase_salt = self._load()
        if not passphrase_salt:
            return stores, b""
        from cryptography.fernet import InvalidToken

        cipher = self._cipher(passphrase_salt)
        try:
            return {name: cipher.decrypt(value).decode() for name, value in stores.items()}, passphrase_salt
        except InvalidToken as error:
            raise WrongPassphrase(f"That is not the passphrase of the key file {self.path}.") from error

    def _save(self, stores: dict[str, str], passphrase_salt: bytes) -> None:
        if passphrase_salt:
            cipher = self._cipher(passphrase_salt)
            stores = {name: cipher.encrypt(value.encode()).decode() for name, value in stores.items()}
        with private_file(self.path.resolve()) as draft:
            draft.write_text(json.dumps({"passphrase_salt": passphrase_salt.hex(), "stores": stores}))

    def _cipher(self, passphrase_salt: bytes) -> "Fernet":
        if self.passphrase is None:
            raise KeyPassphraseRequired(f"The key file {self.path} is protected. Enter its passphrase.")
        source = self.passphrase, passphrase_salt
        if source not in self._ciphers:
            self._ciphers[source] = passphrases.cipher(*source)
        return self._ciphers[source]
