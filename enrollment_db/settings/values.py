"""A store's settings, their defaults and their limits."""

import getpass
import os
import platform
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import engine
from enrollment_db.errors import InvalidInput
from enrollment_db.store import Transaction
from enrollment_db.store.transaction import DEFAULT_RETENTION_DAYS, OWN
from enrollment_db.support import text

PREFIX = "setting."
SHARED = ("threshold", "retention_days", "consent_text")
"""The settings of a whole site. The others are each station's own."""
SECURITY_LEVELS = (1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9)
"""The false match rates to offer, the most lenient first."""
RANGES = {
    "threshold": (min(SECURITY_LEVELS), max(SECURITY_LEVELS)),
    "retention_days": (1, 36_525),
    "backups_kept": (1, 1_000),
    "idle_lock_minutes": (0, 1_440),
}
"""The upper limits only catch slips of the hand: a century, years of daily backups, and a day."""


@dataclass(frozen=True)
class Settings:
    operator: str = ""
    """Whom the audit trail names while there are no named accounts. Until it is set, the system's user."""
    station: str = field(default_factory=platform.node)
    threshold: float = field(default_factory=lambda: engine.DEFAULT_FMR)
    """The security level: the false match rate of a whole 1:1 attempt. That of a search follows from it."""
    retention_days: int = DEFAULT_RETENTION_DAYS
    """Three years, from the last enrollment or match."""
    source: str = ""
    """Where the window takes its frames from: `camera:N`, a folder or a video."""
    delete_consumed: bool = False
    """Whether a watched folder's photographs are deleted once they have been checked."""
    backup_folder: str = ""
    backups_kept: int = 14
    """Two weeks, so that a mistake made before a holiday can still be undone."""
    site_command: str = ""
    """Receives one JSON event for each attempt on its standard input."""
    checkpoint_mode: bool = False
    hands_free: bool = False
    """Whether checkpoint mode identifies whoever steps up, with no key pressed."""
    idle_lock_minutes: int = 10
    """After this long without input, the window locks. 0 is never."""
    admits: str = ""
    """The groups let in here, with commas. Empty means everyone."""
    require_pin: bool = False
    consent_text: str = (
        "I agree that photographs of my retina are stored and used to confirm my identity here. "
        "I can withdraw this consent and have them erased at any time."
    )

    @property
    def acting_operator(self) -> str:
        return self.operator or system_user()


def read_settings(tx: Transaction) -> Settings:
    return Settings(**tx.group(PREFIX), **tx.group(OWN + PREFIX))


def write_settings(tx: Transaction, changes: dict[str, Any]) -> None:
    """Only what was chosen is stored, so the rest keeps following its default."""
    for name, value in changes.items():
        tx.put(PREFIX + name if name in SHARED else OWN + PREFIX + name, value)


def station_name(tx: Transaction) -> str:
    return str(tx.get(f"{OWN}{PREFIX}station") or platform.node())


def is_admitted_here(tx: Transaction, groups: Iterable[str]) -> bool:
    admitted = set(map(text.folded, text.groups(tx.get(f"{OWN}{PREFIX}admits", ""))))
    return not admitted or not admitted.isdisjoint(map(text.folded, groups))


def typed_operator(tx: Transaction) -> str:
    return str(tx.get(f"{OWN}{PREFIX}operator", ""))


def describe_level(threshold: float) -> str:
    verify, identify = (f"{round(1 / rate):,}" for rate in (threshold, engine.wrong_name_rate(threshold)))
    return f"A stranger passes at most once in {verify} checks of an id, and once in {identify} searches."


def command_words(command: str) -> list[str] | str:
    """Windows programs split their own command line, so only the program's name is read there."""
    try:
        if os.name == "nt" and command.lstrip().startswith('"') and command.count('"') == 1:
            raise ValueError("No closing quotation")
        return command if os.name == "nt" else shlex.split(command)
    except ValueError as error:
        raise InvalidInput(f"The site command cannot be read: {str(error).lower()}.") from error


def system_user() -> str:
    try:
        return text.normalized(getpass.getuser())
    except (KeyError, OSError):
        return "unknown"
