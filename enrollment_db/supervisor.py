"""The passphrase that guards enrolling, erasing, exporting and the settings."""

import hmac
import re
import secrets

from enrollment_db import clock
from enrollment_db.chain import record
from enrollment_db.errors import InvalidInput, SupervisorRequired, WrongPassphrase
from enrollment_db.lockout import lock_seconds
from enrollment_db.passphrases import SALT_BYTES, new_salt, require_strong, stretch
from enrollment_db.store import Store

CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
"""None that can be taken for another on paper."""
CODE_GROUPS = 5


class Supervisor:
    """Signing in holds for this object only, until `sign_out` or until the passphrase changes."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._proven: bytes | None = None

    @property
    def is_set(self) -> bool:
        return self._stored("supervisor_passphrase") is not None

    @property
    def is_signed_in(self) -> bool:
        """Also true while no passphrase is set."""
        return self._stored("supervisor_passphrase") in (None, self._proven)

    def require(self) -> None:
        if not self.is_signed_in:
            raise SupervisorRequired("This takes the supervisor passphrase.")

    def sign_in(self, passphrase: str) -> None:
        if self.is_set:
            self._proven = self._prove("supervisor_passphrase", passphrase, "supervisor passphrase")

    def sign_out(self) -> None:
        self._proven = None

    def set_passphrase(self, new: str) -> str:
        """Returns the recovery code, which is not kept. Takes the supervisor."""
        self.require()
        return self._replace(new, "supervisor_passphrase", self._stored("supervisor_passphrase"))

    def recover(self, code: str, new: str) -> str:
        """Set a new passphrase with the recovery code, which works once. Returns the next code."""
        require_strong(new)
        if not self.is_set:
            raise InvalidInput("No supervisor passphrase is set, so there is nothing to recover.")
        return self._replace(
            new, "supervisor_code", self._prove("supervisor_code", _bare(code), "recovery code")
        )

    def _stored(self, name: str) -> bytes | None:
        with self._store.read() as tx:
            stored: bytes | None = tx.get(name)
            return stored

    def _prove(self, name: str, secret: str, what: str) -> bytes:
        """Wrong guesses lock as failed checks do."""
        stored = self._stored(name) or b""
        right = hmac.compare_digest(stored, _hashed(secret, stored[:SALT_BYTES]))
        with self._store.write() as tx:
            if (until := tx.get("supervisor_locked_until", 0)) > clock.now():
                raise WrongPassphrase(
                    f"Too many wrong tries. Wait until {clock.spoken(clock.moment(until))}."
                )
            failures = 0 if right else tx.get("supervisor_failures", 0) + 1
            tx.put("supervisor_failures", failures)
            if not right:
                tx.put("supervisor_locked_until", clock.now() + lock_seconds(failures))
                record(tx, "supervisor", outcome="refused", detail=f"wrong {what}")
        if not right:
            raise WrongPassphrase(f"That is not the {what}.")
        return stored

    def _replace(self, new: str, proof: str, proven: bytes | None) -> str:
        require_strong(new)
        code = "-".join("".join(secrets.choice(CODE_LETTERS) for _ in range(4)) for _ in range(CODE_GROUPS))
        passphrase_hash, code_hash = _hashed(new, new_salt()), _hashed(_bare(code), new_salt())
        with self._store.write() as tx:
            if tx.get(proof) != proven:
                raise SupervisorRequired("The supervisor passphrase has just been changed. Sign in again.")
            tx.put("supervisor_passphrase", passphrase_hash)
            tx.put("supervisor_code", code_hash)
            record(tx, "supervisor", detail="recovered" if proof == "supervisor_code" else "passphrase set")
        self._proven = passphrase_hash
        return code


def _hashed(secret: str, salt: bytes) -> bytes:
    return salt + stretch(secret, salt)


def _bare(code: str) -> str:
    return re.sub(r"[\s-]", "", code).upper()
