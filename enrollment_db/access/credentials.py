"""Proving and setting a passphrase or a recovery code. Wrong guesses lock as failed checks do."""

from dataclasses import dataclass

from enrollment_db.access.permissions import Permission
from enrollment_db.access.session import SUPERVISOR, Session, has_named_accounts, is_door
from enrollment_db.audit.chain import record
from enrollment_db.errors import SiteUnavailable, WrongPassphrase
from enrollment_db.records import Operator, Role
from enrollment_db.store import Transaction
from enrollment_db.store.login import Login
from enrollment_db.store.operators import PASSPHRASE, Account, Credential
from enrollment_db.support import clock, passphrases, text
from enrollment_db.support.lockout import Failures

ARGON2 = "argon2id"
UNKNOWN = Credential(ARGON2, bytes(passphrases.SALT_BYTES), Failures())
"""Stands in for a missing one, so that the time of a refusal does not tell which names exist."""


@dataclass(frozen=True)
class Hashed:
    scheme: str
    salt: bytes
    hash: bytes

    @classmethod
    def of(cls, secret: str, salt: bytes | None = None, scheme: str = ARGON2) -> "Hashed":
        salt = salt or passphrases.new_salt()
        return cls(
            scheme, salt, (passphrases.argon2id if scheme == ARGON2 else passphrases.stretch)(secret, salt)
        )

    def put(self, tx: Transaction, name: str, kind: str = PASSPHRASE) -> None:
        tx.operators.put_credential(name, kind, self.scheme, self.salt, self.hash)


def account_named(tx: Transaction, name: str) -> Account | None:
    """Case and accents do not count, so no account can pass for another."""
    accounts = tx.operators.accounts.values()
    return next((each for each in accounts if text.folded(each.operator.name) == text.folded(name)), None)


def authenticate(session: Session, name: str, secret: str, kind: str = PASSPHRASE) -> tuple[Operator, bytes]:
    """The account, and its credential's salt. Raises WrongPassphrase."""

    def credential_in(tx: Transaction) -> Credential:
        account = account_named(tx, name)
        credential = account and account.credentials.get(kind)
        if tx.offline and not credential:
            raise _not_known_here(name)
        return credential or UNKNOWN

    credential = session.even_offline(Permission.PUBLIC, credential_in)
    guess = Hashed.of(secret, credential.salt, credential.scheme)
    renewed = guess if guess.scheme == ARGON2 else Hashed.of(secret, guess.salt)

    def judge(tx: Transaction) -> tuple[Operator | None, Hashed | None]:
        account = account_named(tx, name)
        if account and kind in account.credentials and _is_right(tx, account, kind, guess):
            if renewed != guess and not is_door(tx):
                renewed.put(tx, account.operator.name, kind)
            return account.operator, _to_keep(tx, account.operator, renewed) if kind == PASSPHRASE else None
        built_in = text.folded(name) == SUPERVISOR
        whose = account.operator.name if account else "an unknown account"
        detail = _label(kind) if built_in else f"{kind} for {whose}"
        record(tx, SUPERVISOR if built_in else "sign_in", outcome="refused", detail=f"wrong {detail}")
        return None, None

    operator, kept = session.even_offline(Permission.PUBLIC, judge, write=True, any_engine=True)
    if operator is None:
        is_built_in = text.folded(name) == SUPERVISOR
        raise WrongPassphrase(
            f"That is not the {_label(kind)}." if is_built_in else "The name or the passphrase is wrong."
        )
    if operator.disabled:
        raise WrongPassphrase(f"The account {operator.name} is disabled.")
    if kept:
        with session.store.local(write=True) as tx:
            known = tx.operators.accounts.get(operator.name)
            if known != Account(operator, {PASSPHRASE: Credential(kept.scheme, kept.salt, Failures())}):
                tx.operators.put(operator)
                kept.put(tx, operator.name)
    return operator, guess.salt


def _is_right(tx: Transaction, account: Account, kind: str, guess: Hashed) -> bool:
    """Nobody can guess a recovery code, so it is never locked for good: it ends the passphrase's lock."""
    name, failed = account.operator.name, account.credentials[kind].failed
    if failed.capped and kind == PASSPHRASE:
        remedy = "Use the recovery code." if name == SUPERVISOR else "Ask a supervisor to enable it."
        raise WrongPassphrase(f"The account is locked after too many wrong tries. {remedy}")
    if until := Failures(locked_until=failed.locked_until).lock_end(tx.now):
        raise WrongPassphrase(f"Too many wrong tries. Wait until {clock.local_text(until)}.")
    if tx.offline and tx.operators.is_hash(name, kind, b""):
        raise _not_known_here(name)
    right = tx.operators.is_hash(name, kind, guess.hash)
    if failed.failures or not right:
        tx.operators.set_failures(name, kind, Failures() if right else failed.one_more(tx.now))
    return right


def _to_keep(tx: Transaction, operator: Operator, hashed: Hashed) -> Hashed | None:
    """What lets an operator sign in at this station while its server is away.

    A door keeps no supervisor's hash once there are other accounts that could admit someone.
    """
    if tx.offline or Login.of(tx) is None:
        return None
    withheld = operator.role == Role.SUPERVISOR and is_door(tx) and has_named_accounts(tx)
    return Hashed(hashed.scheme, hashed.salt, b"") if withheld else hashed


def _label(kind: str) -> str:
    return f"{SUPERVISOR} {kind}" if kind == PASSPHRASE else kind


def _not_known_here(name: str) -> SiteUnavailable:
    return SiteUnavailable(
        f"The site's server is away, and this station alone cannot sign in {text.normalized(name)}. "
        "A guard who has signed in here before can."
    )
