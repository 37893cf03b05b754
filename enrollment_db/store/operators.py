"""The rows about operators' accounts."""

from dataclasses import dataclass
from functools import cached_property

from enrollment_db.records import Operator, Role
from enrollment_db.store.connection import Connection
from enrollment_db.support.lockout import Failures

PASSPHRASE, RECOVERY_CODE = "passphrase", "recovery code"


@dataclass(frozen=True)
class Credential:
    """All of it but the hash, which a door may not read."""

    scheme: str
    salt: bytes
    """New with each passphrase, so it also tells whether that has been changed."""
    failed: Failures


@dataclass(frozen=True)
class Account:
    operator: Operator
    credentials: dict[str, Credential]
    """By kind."""


class OperatorRows:
    def __init__(self, db: Connection) -> None:
        self._db = db

    @cached_property
    def accounts(self) -> dict[str, Account]:
        """By name, in order."""
        rows = self._db.rows(
            """SELECT name, role, disabled, kind, scheme, salt, failures, retakes, locked_until
               FROM operators LEFT JOIN credentials ON operator = name"""
        )
        credentials: dict[tuple[str, str, int], dict[str, Credential]] = {}
        for name, role, disabled, kind, scheme, salt, *failed in rows:
            own = credentials.setdefault((name, role, disabled), {})
            if kind:
                own[kind] = Credential(scheme, salt, Failures(*failed))
        accounts = {}
        for (name, role, disabled), own in sorted(credentials.items()):
            locked = PASSPHRASE in own and own[PASSPHRASE].failed.is_locked(self._db.now)
            accounts[name] = Account(Operator(name, Role(role), bool(disabled), locked), own)
        return accounts

    def is_hash(self, name: str, kind: str, hashed: bytes) -> bool:
        return bool(self._db.value(f"SELECT {self._db.is_hash}", operator=name, kind=kind, hash=hashed))

    def put(self, operator: Operator) -> None:
        self._change(
            """INSERT INTO operators VALUES (:name, :role, :disabled)
               ON CONFLICT (name) DO UPDATE SET role = :role, disabled = :disabled""",
            name=operator.name,
            role=operator.role,
            disabled=int(operator.disabled),
        )

    def put_credential(self, name: str, kind: str, scheme: str, salt: bytes, hashed: bytes) -> None:
        self._change("DELETE FROM credentials WHERE operator = :name AND kind = :kind", name=name, kind=kind)
        self._db.insert("credentials", [(name, kind, scheme, salt, hashed, 0, 0, 0)])

    def delete(self, name: str) -> None:
        """Only a station's memory of an account is ever deleted."""
        self._change("DELETE FROM credentials WHERE operator = :name", name=name)
        self._change("DELETE FROM operators WHERE name = :name", name=name)

    def set_failures(self, name: str, kind: str, failed: Failures) -> None:
        self._change(
            """UPDATE credentials SET failures = :failures, locked_until = :locked_until
               WHERE operator = :name AND kind = :kind""",
            name=name,
            kind=kind,
            **vars(failed),
        )

    def copy_from(self, other: "OperatorRows", name: str) -> None:
        self.put(other.accounts[name].operator)
        self._db.insert(
            "credentials", other._db.rows("SELECT * FROM credentials WHERE operator = :name", name=name)
        )

    def _change(self, sql: str, **values: object) -> None:
        self._db.run(sql, **values)
        vars(self).pop("accounts", None)
