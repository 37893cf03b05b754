"""Named accounts: signing in, and managing them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from enrollment_db.access.credentials import Hashed, account_named, authenticate
from enrollment_db.access.permissions import Permission
from enrollment_db.access.session import NOBODY, SUPERVISOR, Session, has_named_accounts
from enrollment_db.audit import chain
from enrollment_db.errors import InvalidInput
from enrollment_db.records import Operator, Role
from enrollment_db.store import Transaction
from enrollment_db.store.operators import PASSPHRASE
from enrollment_db.support import text
from enrollment_db.support.lockout import Failures
from enrollment_db.support.passphrases import require_strong


class Operators:
    """An account is disabled, never deleted, so a name in the trail always means one person."""

    def __init__(self, session: Session) -> None:
        self._session = session

    @property
    def in_use(self) -> bool:
        """Whether the store has named accounts, so that operators must sign in."""
        return self._session.even_offline(Permission.PUBLIC, has_named_accounts)

    @property
    def current(self) -> Operator | None:
        return self._session.even_offline(Permission.PUBLIC, self._session.operator)

    def permissions(self) -> frozenset[Permission]:
        """What may be done at this station now, without any further sign-in."""
        session = self._session
        return session.even_offline(
            Permission.PUBLIC,
            lambda tx: frozenset(each for each in Permission if not session.refusal(tx, each)),
        )

    def require(self, permission: Permission) -> None:
        """Raise now what an operation that needs it would."""
        self._session.even_offline(Permission.PUBLIC, lambda tx: self._session.require(permission, tx))

    def sign_in(self, name: str, passphrase: str, *, record: bool = False) -> Operator:
        """A wrong passphrase leaves the operator before signed in. `record` is for the start of a shift."""
        operator, salt = authenticate(self._session, name, passphrase)
        self._session.signed_in_as = operator.name, salt
        if record:
            self._session.even_offline(Permission.PUBLIC, lambda tx: chain.record(tx, "sign_in"), write=True)
        return operator

    @contextmanager
    def approved_by(self, name: str, passphrase: str) -> Iterator[Operator]:
        """In the block, this thread acts as another account, and the trail names that one."""
        operator, salt = authenticate(self._session, name, passphrase)
        self._session.approving.signed_in_as = operator.name, salt
        try:
            yield operator
        finally:
            self._session.approving.signed_in_as = None

    def sign_out(self) -> None:
        self._session.signed_in_as = None

    def all(self) -> list[Operator]:
        with self._session.read(Permission.LIST_OPERATORS) as tx:
            return [account.operator for account in tx.operators.accounts.values()]

    def add(self, name: str, role: Role, passphrase: str) -> Operator:
        self._session.require(Permission.ADMINISTER)
        operator = Operator(text.identifier(name, "operator's name"), Role(role))
        require_strong(passphrase)
        hashed = Hashed.of(passphrase)
        with self._session.write(Permission.ADMINISTER) as tx:
            if text.folded(name) in (SUPERVISOR, NOBODY) or account_named(tx, name):
                raise InvalidInput(f'The name "{operator.name}" is taken. Choose another.')
            if not tx.operators.accounts and operator.role != Role.SUPERVISOR:
                raise InvalidInput(
                    "Nobody could manage this store afterward. First set the supervisor passphrase, "
                    "or add an account with the role supervisor."
                )
            _put(tx, operator, f"added as {operator.role}")
            hashed.put(tx, operator.name)
        return operator

    def disable(self, name: str) -> None:
        """It ends the account's sign-ins at once, in every process."""
        with self._session.write(Permission.ADMINISTER) as tx:
            _put(tx, replace(_find(tx, name), disabled=True), "disabled")

    def enable(self, name: str) -> None:
        """Also ends a lock after wrong passphrases."""
        with self._session.write(Permission.ADMINISTER) as tx:
            operator = _find(tx, name)
            _put(tx, replace(operator, disabled=False), "enabled")
            tx.operators.set_failures(operator.name, PASSPHRASE, Failures())

    def set_role(self, name: str, role: Role) -> None:
        with self._session.write(Permission.ADMINISTER) as tx:
            _put(tx, replace(_find_named(tx, name), role=Role(role)), f"now {role}")

    def set_passphrase(self, name: str, new: str) -> None:
        """An operator's own, or as a supervisor, anyone's."""
        self._session.require(Permission.CHANGE_OWN_PASSPHRASE)
        require_strong(new)
        hashed = Hashed.of(new)
        with self._session.write(Permission.CHANGE_OWN_PASSPHRASE) as tx:
            current = self._session.operator(tx)
            own = current is not None and text.folded(current.name) == text.folded(name)
            if not own:
                self._session.require(Permission.ADMINISTER, tx)
            operator = _find_named(tx, name)
            _put(tx, operator, "new passphrase")
            hashed.put(tx, operator.name)
        if own:
            self._session.signed_in_as = operator.name, hashed.salt


def _find(tx: Transaction, name: str) -> Operator:
    account = account_named(tx, name)
    if account is None:
        raise InvalidInput(f'There is no account "{name[: text.MAX_LINE]}". Check the name.')
    return account.operator


def _find_named(tx: Transaction, name: str) -> Operator:
    if text.folded(name) == SUPERVISOR:
        raise InvalidInput(
            "The built-in account keeps its role. Its passphrase is set with `retinaid supervisor set`."
        )
    return _find(tx, name)


def _put(tx: Transaction, operator: Operator, change: str) -> None:
    tx.operators.put(operator)
    operators = [account.operator for account in tx.operators.accounts.values()]
    if not any(each.role == Role.SUPERVISOR and not each.disabled for each in operators):
        raise InvalidInput(f"{operator.name} is the last supervisor. Add another one first.")
    chain.record(tx, "operator", detail=f"{operator.name}: {change}")
