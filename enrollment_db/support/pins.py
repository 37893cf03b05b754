"""A subject's second factor, as it is kept: a salt and an Argon2id hash."""

import hmac

from enrollment_db.errors import InvalidInput
from enrollment_db.support import passphrases, text

SHORTEST = 4
"""As on a bank card. The lock-out, not the length, is what stops guessing."""
NO_PIN = bytes(passphrases.SALT_BYTES)
"""Nothing is this PIN, and finding that out takes as long as for any other."""


def hashed(pin: str, salt: bytes | None = None) -> bytes:
    salt = salt or passphrases.new_salt()
    return salt + passphrases.argon2id(pin.strip(), salt)


def new_hash(pin: str) -> bytes:
    if len(text.line(pin, "PIN")) < SHORTEST:
        raise InvalidInput(f"A PIN needs at least {SHORTEST} characters. Choose a longer one.")
    return hashed(pin)


def is_right(pin: str, stored: bytes) -> bool:
    return hmac.compare_digest(stored, hashed(pin, stored[: passphrases.SALT_BYTES]))
