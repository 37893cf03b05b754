"""The gate through which every operation reaches the store."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import tee
from typing import TypeVar

from enrollment_db.access.permissions import Permission
from enrollment_db.errors import AccessRefused, SignInRequired, SiteUnavailable, SupervisorRequired
from enrollment_db.records import Operator, StationKind
from enrollment_db.settings.values import station_name, system_user, typed_operator
from enrollment_db.store import Store, Transaction
from enrollment_db.store.entries import new_receipts
from enrollment_db.store.login import Login
from enrollment_db.store.operators import PASSPHRASE

SUPERVISOR = "supervisor"
"""The built-in account, whose passphrase is the supervisor passphrase."""
NOBODY = "(not signed in)"

Result = TypeVar("Result")


class Session:
    """One Registry's operator. It is kept nowhere else, so no other process can change it."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.signed_in_as: tuple[str, bytes] | None = None
        """The account that has signed in, and the salt of the passphrase that it had then."""
        self.approving = threading.local()
        """Its `signed_in_as` stands in for the operator's, on one thread."""
        with store.local() as tx:
            self.typed_name = typed_operator(tx)
            """Whom the trail names while there are no named accounts."""

    @contextmanager
    def read(self, permission: Permission) -> Iterator[Transaction]:
        with self.store.read() as tx:
            yield self._permitted(tx, permission)

    @contextmanager
    def write(self, permission: Permission, *, any_engine: bool = False) -> Iterator[Transaction]:
        with self.store.write(any_engine=any_engine) as tx:
            yield self._with_operator(self._permitted(tx, permission))

    def even_offline(
        self,
        permission: Permission,
        work: Callable[[Transaction], Result],
        *,
        write: bool = False,
        any_engine: bool = False,
    ) -> Result:
        """Without the server, do the work on the station's file, where its entries wait.

        Both tries use the same receipts, in case the first was committed unheard.
        """
        receipts, same_receipts = tee(new_receipts())
        try:
            with self.write(permission, any_engine=any_engine) if write else self.read(permission) as tx:
                tx.receipts = receipts
                return work(tx)
        except SiteUnavailable as error:
            if error.final:
                raise
            with self.store.local(write=write) as tx:
                tx.offline, tx.receipts = True, same_receipts
                return work(self._with_operator(self._permitted(tx, permission)))

    def require(self, permission: Permission, tx: Transaction | None = None) -> None:
        if tx is None:
            with self.read(permission):
                return
        if refusal := self.refusal(tx, permission):
            raise refusal

    def refusal(self, tx: Transaction, permission: Permission) -> AccessRefused | None:
        rule = permission.value
        if not rule.at_doors and is_door(tx):
            return AccessRefused(f"A door cannot {rule.what}. Do that at a desk.")
        if rule.roles is None:
            return None
        operator = self.operator(tx)
        if not has_named_accounts(tx):
            if rule.supervised and SUPERVISOR in tx.operators.accounts and operator is None:
                return SupervisorRequired(f"The supervisor passphrase is needed to {rule.what}.")
        elif operator is None:
            return SignInRequired(f"Sign in to {rule.what}.")
        elif operator.role not in rule.roles:
            return AccessRefused(f"{operator.name} has the role {operator.role}, and may not {rule.what}.")
        return None

    def operator(self, tx: Transaction) -> Operator | None:
        """A sign-in ends as soon as the account is disabled or gets another passphrase."""
        name, salt = getattr(self.approving, "signed_in_as", None) or self.signed_in_as or ("", b"")
        account = tx.operators.accounts.get(name)
        if not account or account.operator.disabled or PASSPHRASE not in account.credentials:
            return None
        return account.operator if account.credentials[PASSPHRASE].salt == salt else None

    def approval(self, tx: Transaction) -> str:
        """Words for the trail, where its operator alone does not show that a supervisor allowed something."""
        operator = self.operator(tx)
        return "allowed by the supervisor" if operator and operator.role == SUPERVISOR else ""

    def _permitted(self, tx: Transaction, permission: Permission) -> Transaction:
        tx.station = station_name(tx)
        self.require(permission, tx)
        return tx

    def _with_operator(self, tx: Transaction) -> Transaction:
        if has_named_accounts(tx):
            operator = self.operator(tx)
            tx.operator = operator.name if operator else NOBODY
        else:
            tx.operator = self.typed_name or typed_operator(tx) or system_user()
        return tx


def has_named_accounts(tx: Transaction) -> bool:
    return any(name != SUPERVISOR for name in tx.operators.accounts)


def is_door(tx: Transaction) -> bool:
    login = Login.of(tx)
    return login is not None and login.kind == StationKind.DOOR
