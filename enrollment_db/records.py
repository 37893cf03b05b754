"""The values that the Registry hands out. Times are aware and in UTC."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum

from engine.capture.photograph import Side

OTHER_SIDE = {Side.LEFT: Side.RIGHT, Side.RIGHT: Side.LEFT}


class Status(StrEnum):
    ACTIVE = "active"
    LOCKED = "locked"
    SUSPENDED = "suspended"
    EXPIRED = "expired"


class Decision(StrEnum):
    MATCH = "match"
    NO_MATCH = "no_match"
    RETAKE = "retake"
    DENIED = "denied"
    ERROR = "error"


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
    consent: Consent
    """The latest."""
    pseudonym: str
    """Stands for the subject in the audit trail. It is random, and outlasts a new id."""
    failures: int
    """Failed 1:1 attempts since the last match."""
    retakes: int


@dataclass(frozen=True)
class Capture:
    id: int
    subject: str
    eye: int
    """Shared by the captures of one of the subject's eyes."""
    side: Side
    quality: int
    enrolled_at: datetime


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
class Check:
    """The verdict of one attempt."""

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


@dataclass(frozen=True)
class AuditFilter:
    """Both days are included, in the station's time zone."""

    subject: str | None = None
    since: date | None = None
    until: date | None = None
    outcome: str | None = None
    action: str | None = None
