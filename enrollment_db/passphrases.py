"""From a passphrase to a key."""

import hashlib
import secrets
import unicodedata

from enrollment_db.errors import InvalidInput

MIN_LENGTH = 8
SALT_BYTES = 16
KEY_BYTES = 32
SCRYPT_COST = 1 << 15
"""32 MB and about a tenth of a second for each guess."""


def new_salt() -> bytes:
    return secrets.token_bytes(SALT_BYTES)


def stretch(passphrase: str, salt: bytes) -> bytes:
    typed = unicodedata.normalize("NFKC", passphrase).encode(errors="surrogatepass")
    return hashlib.scrypt(typed, salt=salt, n=SCRYPT_COST, r=8, p=1, maxmem=1 << 26, dklen=KEY_BYTES)


def require_strong(passphrase: str) -> None:
    if len(passphrase) < MIN_LENGTH:
        raise InvalidInput(f"A passphrase needs at least {MIN_LENGTH} characters. Choose a longer one.")
