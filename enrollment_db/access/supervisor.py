"""The built-in account, whose passphrase guards a store that has no others."""

import re
import secrets

from enrollment_db.access.credentials import Hashed, authenticate
from enrollment_db.access.permissions import Permission
from enrollment_db.access.session import SUPERVISOR, Session, has_named_accounts, is_door
from enrollment_db.audit.chain import record
from enrollment_db.errors import AccessRefused, InvalidInput, WrongPassphrase
from enrollment_db.records import Operator, Role
from enrollment_db.store import Transaction
from enrollment_db.store.operators import RECOVERY_CODE
from enrollment_db.support.passphrases import require_strong

CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
"""None that can be taken for another on paper."""
CODE_GROUPS = 5
"""Of four letters: 99 bits in all, which nobody can guess."""


class Supervisor:
    """Signing in holds for this Registry only, until `sign_out` or until the passphrase changes."""

    def __init__(self, session: Session) -> None:
        self._session = session

    @property
    def is_set(self) -> bool:
        return self._session.even_offline(Permission.PUBLIC, lambda tx: SUPERVISOR in tx.operators.accounts)

    @property
    def is_signed_in(self) -> bool:
        """Whether any supervisor is. Also true while the store has no passphrase at all."""
        session = self._session
        return session.even_offline(
            Permission.PUBLIC, lambda tx: not session.refusal(tx, Permission.SET_UP_STATION)
        )

    def sign_in(self, passphrase: str) -> None:
        if self.is_set:
            self._session.signed_in_as = SUPERVISOR, authenticate(self._session, SUPERVISOR, passphrase)[1]

    def sign_out(self) -> None:
        self._session.signed_in_as = None

    def set_passphrase(self, new: str) -> str:
        """Returns the recovery code, which is not kept."""
        self._session.require(Permission.ADMINISTER)
        code, hashes = _new_secrets(new)
        with self._session.write(Permission.ADMINISTER) as tx:
            before = self._session.operator(tx)
            _put(tx, *hashes, "passphrase set")
            takes_over = not has_named_accounts(tx) or (before and before.name == SUPERVISOR)
        if takes_over:
            self._session.signed_in_as = SUPERVISOR, hashes[0].salt
        return code

    def recover(self, code: str, new: str) -> str:
        """Set a new passphrase with the recovery code, which works once. Returns the next code."""
        with self._session.read(Permission.PUBLIC) as tx:
            if is_door(tx):
                raise AccessRefused("A door cannot change a passphrase. Do that at a desk.")
            if SUPERVISOR not in tx.operators.accounts:
                raise InvalidInput("No supervisor passphrase is set, so there is nothing to recover.")
        next_code, hashes = _new_secrets(new)
        _, salt = authenticate(self._session, SUPERVISOR, _bare(code), RECOVERY_CODE)
        with self._session.write(Permission.PUBLIC) as tx:
            if tx.operators.accounts[SUPERVISOR].credentials[RECOVERY_CODE].salt != salt:
                raise WrongPassphrase("That recovery code has just been used.")
            _put(tx, *hashes, "recovered")
        self._session.signed_in_as = SUPERVISOR, hashes[0].salt
        return next_code


def _new_secrets(passphrase: str) -> tuple[str, tuple[Hashed, Hashed]]:
    require_strong(passphrase)
    code = "-".join("".join(secrets.choice(CODE_LETTERS) for _ in range(4)) for _ in range(CODE_GROUPS))
    return code, (Hashed.of(passphrase), Hashed.of(_bare(code)))


def _put(tx: Transaction, passphrase: Hashed, code: Hashed, detail: str) -> None:
    tx.operators.put(Operator(SUPERVISOR, Role.SUPERVISOR))
    passphrase.put(tx, SUPERVISOR)
    code.put(tx, SUPERVISOR, RECOVERY_CODE)
    record(tx, SUPERVISOR, detail=detail)


def _bare(code: str) -> str:
    return re.sub(r"[\s-]", "", code).upper()
