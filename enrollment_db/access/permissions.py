"""Who may do what. Every operation of the Registry names one of these."""

from dataclasses import dataclass
from enum import Enum

from enrollment_db.records import Role

SUPERVISORS = frozenset({Role.SUPERVISOR})
ENROLLERS = SUPERVISORS | {Role.ENROLLER}
GUARDS = ENROLLERS | {Role.GUARD}
AUDITORS = SUPERVISORS | {Role.AUDITOR}


@dataclass(frozen=True)
class Rule:
    what: str
    """Completes "Sign in to" in a refusal."""
    roles: frozenset[Role] | None
    """Who may, once the store has named accounts. None needs no sign-in."""
    supervised: bool = False
    """Whether it needs the supervisor passphrase until then."""
    at_doors: bool = False
    """Whether a site's door can do it. The server's grants say the same."""


class Permission(Enum):
    PUBLIC = Rule("see the settings", None, at_doors=True)
    CHECK = Rule("check an eye", None, at_doors=True)
    MAINTAIN = Rule("rebuild templates, make daily backups or verify the trail", None)

    ADMIT = Rule("admit someone", GUARDS, at_doors=True)
    ADMIT_AT_CHECKPOINT = Rule("admit someone in checkpoint mode", GUARDS, supervised=True, at_doors=True)
    SUSPEND = Rule("suspend a subject", GUARDS, at_doors=True)
    LOOK_UP = Rule("look up an id", GUARDS, at_doors=True)
    SEE_RECENT_CHECKS = Rule("see recent checks", GUARDS | AUDITORS, at_doors=True)
    START_SHIFT = Rule("name the operator or start checkpoint mode", GUARDS, at_doors=True)

    LIST_SUBJECTS = Rule("list the subjects", ENROLLERS, at_doors=True)
    UNLOCK = Rule("end a lock", ENROLLERS, supervised=True, at_doors=True)
    SEE_PICTURES = Rule("see enrolled pictures", ENROLLERS)
    SEE_PICTURES_AT_CHECKPOINT = Rule("see enrolled pictures in checkpoint mode", ENROLLERS, supervised=True)
    REVIEW = Rule("review captures for enrollment", ENROLLERS)
    ENROLL = Rule("enroll", ENROLLERS, supervised=True)
    EDIT = Rule("change a subject", ENROLLERS, supervised=True)

    READ_TRAIL = Rule("read the audit trail", AUDITORS)
    EXPORT_TRAIL = Rule("export the audit trail", AUDITORS, supervised=True)

    CHANGE_OWN_PASSPHRASE = Rule("change a passphrase", frozenset(Role), supervised=True)
    LIST_OPERATORS = Rule("list the accounts", SUPERVISORS, at_doors=True)
    LIST_STATIONS = Rule("list the stations", SUPERVISORS, at_doors=True)
    ADMIT_DENIED = Rule(
        "admit a subject whom a check would deny", SUPERVISORS, supervised=True, at_doors=True
    )
    SET_UP_STATION = Rule(
        "change this station's settings or key", SUPERVISORS, supervised=True, at_doors=True
    )
    ERASE = Rule("erase a subject", SUPERVISORS, supervised=True)
    EXPORT_SUBJECT = Rule("export a subject's data", SUPERVISORS, supervised=True)
    ADMINISTER = Rule(
        "manage accounts, backups, stations or the site's settings", SUPERVISORS, supervised=True
    )
