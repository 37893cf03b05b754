"""What the window shows of the station at all times, as last read from the Registry."""

from dataclasses import dataclass, field, replace

from enrollment_db import Operator, Permission, Registry, Settings, SiteStatus, SiteUnavailable, StationKind


@dataclass(frozen=True)
class State:
    settings: Settings = field(default_factory=Settings)
    has_supervisor: bool = False
    has_accounts: bool = False
    operator: Operator | None = None
    """The named account that is signed in."""
    permissions: frozenset[Permission] = frozenset()
    shut_out: bool = False
    """The station's site has revoked it, so nothing else is known."""

    @classmethod
    def read(cls, registry: Registry) -> "State":
        operators = registry.operators
        try:
            has_accounts = operators.in_use
            operator = operators.current if has_accounts else None
            settings, has_supervisor = registry.settings.get(), registry.supervisor.is_set
            return cls(settings, has_supervisor, has_accounts, operator, operators.permissions())
        except SiteUnavailable:
            return cls(shut_out=True)

    def signed_out(self) -> "State":
        open_to_all = frozenset(each for each in self.permissions if each.value.roles is None)
        return replace(self, operator=None, permissions=open_to_all) if self.has_accounts else self

    @property
    def operator_name(self) -> str:
        if not self.has_accounts:
            return self.settings.acting_operator
        return self.operator.name if self.operator else "Nobody is signed in"

    def offers(self, permission: Permission, site: SiteStatus | None) -> bool:
        """Whether the operator may, or without accounts, could once the supervisor passphrase is typed."""
        if self.has_accounts or self.shut_out:
            return permission in self.permissions
        return is_possible(permission, site)


def is_possible(permission: Permission, site: SiteStatus | None) -> bool:
    """Whether anyone could at this station."""
    return permission.value.at_doors or site is None or site.kind is not StationKind.DOOR
