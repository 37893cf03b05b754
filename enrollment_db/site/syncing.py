"""What a station does whenever it hears from its server, so that it can do without it."""

from enrollment_db.access.permissions import Permission
from enrollment_db.access.session import Session
from enrollment_db.checking.admitting import deliver_waiting
from enrollment_db.settings.values import PREFIX
from enrollment_db.store import Transaction
from enrollment_db.store.operators import PASSPHRASE, Account
from enrollment_db.store.postgres import stations

HEARD_SECONDS = 30
"""How often a station tells the server that it is there."""


def sync(session: Session) -> None:
    with session.read(Permission.PUBLIC) as tx:
        settings, accounts, last_heard = tx.group(PREFIX), tx.operators.accounts, stations.last_heard(tx.db)
    with session.store.local() as local:
        is_known = local.group(PREFIX) == settings and not _outdated(local, accounts)
    if not is_known:
        with session.store.local(write=True) as local:
            _remember(local, settings, accounts)
    tx.require_same_engine()
    deliver_waiting(session)
    if abs(tx.now - last_heard) > HEARD_SECONDS:
        with session.write(Permission.PUBLIC) as tx:
            stations.note_heard(tx.db)


def _outdated(local: Transaction, accounts: dict[str, Account]) -> list[str]:
    """The names whose role, state or passphrase is no longer as the station remembers it."""

    def is_current(known: Account | None, account: Account | None) -> bool:
        if not (known and account):
            return False
        kept, current = (each.credentials.get(PASSPHRASE) for each in (known, account))
        same = [(each.operator.role, each.operator.disabled) for each in (known, account)]
        return same[0] == same[1] and (kept is None or (current is not None and kept.salt == current.salt))

    known = local.operators.accounts
    return [
        name for name in known.keys() | accounts.keys() if not is_current(known.get(name), accounts.get(name))
    ]


def _remember(local: Transaction, settings: dict[str, object], accounts: dict[str, Account]) -> None:
    """A supervisor's hash from before there were named accounts goes too: a door no longer needs it."""
    for name in local.group(PREFIX).keys() | settings.keys():
        local.put(PREFIX + name, settings.get(name))
    outdated = _outdated(local, accounts)
    if len(local.operators.accounts) == 1 < len(accounts):
        outdated += local.operators.accounts
    for name in outdated:
        local.operators.delete(name)
        if name in accounts:
            local.operators.put(accounts[name].operator)
