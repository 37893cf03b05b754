"""The counts of a period."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from enrollment_db.records import REPLAY, Decision, Status
from enrollment_db.store.connection import Row

CHECKS = ("verify", "identify", "admit")
LOCK = "lock"
"""The action of the entry that marks the start of a lock."""


@dataclass(frozen=True)
class Summary:
    """Both days are included, in the station's time zone. An admission's outcome is `manual_admission`."""

    since: date
    until: date
    by_station: dict[str, dict[str, int]]
    by_day: dict[date, dict[str, int]]
    """Both count checks and admissions by outcome."""
    retakes: dict[str, int]
    """By reason, the commonest first."""
    locks: int
    """Of subjects and of a station's searches, that began."""
    locked_out: int
    """Checks that a lock denied."""


def door_decision(outcome: str, reason: str | None) -> str:
    """A used photograph that the operator chose is a match, but shows nobody to be there."""
    return str(Decision.RETAKE) if reason == REPLAY else outcome


def summarize(since: date, until: date, entries: Iterable[Row]) -> Summary:
    by_station: dict[str, Counter[str]] = defaultdict(Counter)
    by_day: dict[date, Counter[str]] = defaultdict(Counter)
    retakes: Counter[str] = Counter()
    locks = locked_out = 0
    for time, station, action, recorded, reason in entries:
        if action == LOCK:
            locks += 1
            continue
        outcome = door_decision(recorded, reason)
        by_station[station][outcome] += 1
        by_day[date.fromtimestamp(time)][outcome] += 1
        locked_out += outcome == Decision.DENIED and reason == Status.LOCKED
        if outcome == Decision.RETAKE:
            retakes[reason] += 1
    stations = {name: dict(counts) for name, counts in sorted(by_station.items())}
    days = {day: dict(counts) for day, counts in sorted(by_day.items())}
    return Summary(since, until, stations, days, dict(retakes.most_common()), locks, locked_out)
