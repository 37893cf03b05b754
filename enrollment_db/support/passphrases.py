"""From a passphrase to a key."""

import base64
import hashlib
import secrets
import unicodedata
from typing import TYPE_CHECKING

from enrollment_db.errors import InvalidInput

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

MIN_LENGTH = 8
"""The least that NIST SP 800-63B (2017) allows."""
SALT_BYTES = 16
KEY_BYTES = 32
SCRYPT_COST = 1 << 15
"""32 MB and about a tenth of a second for each guess."""
ARGON2_KILOBYTES = 1 << 16
"""With two passes, about as slow."""


def new_salt() -> bytes:
    return secrets.token_bytes(SALT_BYTES)


def stretch(passphrase: str, salt: bytes) -> bytes:
    """For the key of a file, and for the supervisor's hashes of format 1."""
    typed = _typed(passphrase)
    return hashlib.scrypt(typed, salt=salt, n=SCRYPT_COST, r=8, p=1, maxmem=1 << 26, dklen=KEY_BYTES)


def cipher(passphrase: str, salt: bytes) -> "Fernet":
    """For a small file's content."""
    from cryptography.fernet import Fernet

    return Fernet(base64.urlsafe_b64encode(stretch(passphrase, salt)))


def argon2id(passphrase: str, salt: bytes) -> bytes:
    """For the hash of an account's passphrase."""
    from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

    function = Argon2id(salt=salt, length=KEY_BYTES, iterations=2, lanes=1, memory_cost=ARGON2_KILOBYTES)
    return function.derive(_typed(passphrase))


def require_strong(passphrase: str) -> None:
    if len(passphrase) < MIN_LENGTH:
        raise InvalidInput(f"A passphrase needs at least {MIN_LENGTH} characters. Choose a longer one.")


def _typed(passphrase: str) -> bytes:
    return unicodedata.normalize("NFKC", passphrase).encode(errors="surrogatepass")
