"""Time as the store keeps it: seconds since the epoch."""

import time
from datetime import UTC, date, datetime

DAY = 24 * 60 * 60
FIRST_DAY, LAST_DAY = date(1971, 1, 1), date(2999, 12, 31)
"""What every platform's clock can express. A day beyond them counts as the nearest one."""


def now() -> float:
    return time.time()


def to_datetime(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def start_of(day: date) -> float:
    """Midnight in the station's time zone."""
    return datetime.combine(min(max(day, FIRST_DAY), LAST_DAY), datetime.min.time()).timestamp()


def end_of(day: date) -> float:
    return datetime.combine(min(max(day, FIRST_DAY), LAST_DAY), datetime.max.time()).timestamp()


def local_text(when: datetime) -> str:
    """For a message, in the station's time zone."""
    return f"{when.astimezone():%Y-%m-%d %H:%M:%S}"
