"""The values that the Registry hands out. Times are aware and in UTC."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum
from typing import TYPE_CHECKING

from engine.capture.photograph import Side
from engine.matching.decision import Decision as Decision
from enrollment_db.support.text import listed

if TYPE_CHECKING:
    from engine import Pose

REPLAY = "replay"
"""The reason in the entry of any check that matched with a used photograph."""
MAX_EYES = 2
OTHER_SIDE = {Side.LEFT: Side.RIGHT, Side.RIGHT: Side.LEFT}


class Status(StrEnum):
    ACTIVE = "active"
    LOCKED = "locked"
    SUSPENDED = "suspended"
    EXPIRED = "expired"
    SET_ASIDE = "set_aside"
    """A restore has taken them off the roster. They match nothing, and undoing it brings them back."""


class Role(StrEnum):
    GUARD = "guard"
    ENROLLER = "enroller"
    AUDITOR = "auditor"
    SUPERVISOR = "supervisor"


class StationKind(StrEnum):
    DOOR = "door"
    DESK = "desk"


@dataclass(frozen=True)
class Consent:
    text: str
    time: datetime
    operator: str


@dataclass(frozen=True)
class Subject:
    id: str
    name: str
    status: Status
    captures: int
    sides: tuple[Side, ...]
    """One for each enrolled eye."""
    enrolled_at: datetime
    last_seen_at: datetime
    """The last enrollment or match, from which retention runs."""
    expires_at: datetime
    end_date: date | None
    """The last day on which checks pass, in the station's time zone."""
    locked_until: datetime | None
    """None also for a lock that only unlocking ends."""
    consent: Consent
    """The latest."""
    pseudonym: str
    """Stands for the subject in the audit trail. It is random, and outlasts a new id."""
    failures: int
    """Failed 1:1 attempts since the last match."""
    retakes: int
    last_match_at: datetime | None
    groups: tuple[str, ...]
    has_pin: bool


@dataclass(frozen=True)
class Capture:
    id: int
    subject: str
    eye: int
    """Shared by the captures of one of the subject's eyes."""
    side: Side
    quality: int
    enrolled_at: datetime
    uid: str
    """Unlike `id`, it is the same in every backup and store that holds the capture."""
    pseudonym: str
    set_aside: bool


@dataclass(frozen=True)
class Enrollment:
    """What became of one capture, or in a review, what would."""

    subject: str
    enrolled: bool
    side: Side = Side.UNKNOWN
    quality: int = 0
    reason: str | None = None
    message: str = ""
    duplicate_of: str | None = None
    source: str = ""


@dataclass(frozen=True)
class CheckResult:
    """The result of a check."""

    decision: Decision
    subject: str | None = None
    """In 1:1, who was claimed. In 1:N, who was found."""
    name: str = ""
    score: float | None = None
    fmr: float | None = None
    replay: bool = False
    reason: str | None = None
    message: str = ""
    source: str = ""
    until: datetime | None = None
    """When the subject's lock ends."""
    capture_id: int | None = None
    """The subject's closest enrolled capture."""
    entry: int = 0
    """The attempt's number in the audit trail."""
    pose: Pose | None = None
    """In a match, how the photograph lies against the enrolled capture."""


@dataclass(frozen=True)
class AuditEntry:
    number: int
    time: datetime
    action: str
    outcome: str
    subject: str | None
    """None if the entry is about nobody, or about a subject who has been erased."""
    pseudonym: str | None
    operator: str
    station: str
    score: float | None
    fmr: float | None
    reason: str | None
    detail: str
    receipt: str
    """Unlike `number`, it is the same in every store that a restore brings the entry to."""
    name: str = ""
    """The subject's present name."""


@dataclass(frozen=True)
class AuditFilter:
    """Both days are included, in the station's time zone."""

    subject: str | None = None
    since: date | None = None
    until: date | None = None
    outcome: str | None = None
    action: str | None = None
    operator: str | None = None
    station: str | None = None
    receipt: str | None = None
    who: str | None = None
    """A part of a subject's id, name or group."""
    let_in: bool = False
    """Matches and manual admissions only."""


@dataclass(frozen=True)
class Admission:
    """Someone was let in by hand."""

    entry: AuditEntry
    waiting: bool = False
    """The site's server is away, so the station keeps the entry until it is back. Its number is 0."""


@dataclass(frozen=True)
class Operator:
    name: str
    role: Role
    disabled: bool = False
    locked: bool = False


@dataclass(frozen=True)
class SiteStation:
    name: str
    kind: StationKind
    last_heard_at: datetime | None
    revoked: bool


@dataclass(frozen=True)
class SiteStatus:
    station: str
    kind: StationKind
    database: str
    problem: str
    """Why this station cannot use the server. Empty while it can."""
    waiting: int
    """How many entries the station keeps for it."""


@dataclass(frozen=True)
class RestoreChanges:
    """What a restore, or undoing one, does. Subjects are named by id."""

    added: tuple[str, ...] = ()
    set_aside: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    """They get another id, name or set of captures."""
    restricted: tuple[str, ...] = ()
    """They get a suspension or an earlier end date."""
    erased: tuple[str, ...] = ()
    """The backup knows of their erasure, which cannot be undone."""
    entries: int = 0
    """How many the audit trail gains."""
    other_store: bool = False
    """The backup has no history in common with this store."""

    def sentences(self) -> list[str]:
        kinds = {
            "Added": self.added,
            "Set aside, and no longer let in": self.set_aside,
            "Given another id, name or set of captures": self.changed,
            "Suspended, or given an earlier end date": self.restricted,
            "Erased or merged for good, as the backup records": self.erased,
        }
        lines = [f"{kind} ({len(ids):,}): {listed(ids, 10)}." for kind, ids in kinds.items() if ids]
        return [
            *["This backup is of another store."] * self.other_store,
            *(lines or ["No subject changes."]),
            *[f"The audit trail gains {self.entries:,} of the backup's entries."] * bool(self.entries),
        ]
