"""How failed attempts lock, after NIST SP 800-63B. Subjects, searches and passphrases share the rule."""

from dataclasses import dataclass, replace
from datetime import datetime

from enrollment_db.support import clock

FAILURES_ALLOWED = 5
"""Room for the wrong eye or a mistyped id, a few times over."""
RETAKES_ALLOWED = 20
"""A poor photograph is seldom an impostor's, but each is still a chance to match."""
MOST_IN_A_ROW = 100
"""After this many failures and retakes, waiting no longer ends the lock."""
FIRST_LOCK_SECONDS = 30
LONGEST_LOCK_SECONDS = 15 * 60
"""The first barely delays the right person. The longest leaves an impostor four tries an hour."""
HORIZON_SECONDS = 2 * LONGEST_LOCK_SECONDS
"""A lock that ends later than this was set by a wrong clock, and does not hold."""


@dataclass(frozen=True)
class Failures:
    """The attempts that have failed since the last success."""

    failures: int = 0
    retakes: int = 0
    locked_until: float = 0

    @property
    def capped(self) -> bool:
        return self.failures + self.retakes >= MOST_IN_A_ROW

    def lock_end(self, now: float) -> datetime | None:
        """None without a lock, and for one that does not end by itself."""
        timed = now < self.locked_until <= now + HORIZON_SECONDS and not self.capped
        return clock.to_datetime(self.locked_until) if timed else None

    def is_locked(self, now: float) -> bool:
        return self.capped or self.lock_end(now) is not None

    def one_more(self, now: float, *, retake: bool = False) -> "Failures":
        """The attempt that uses up the allowance starts the lock, and each one after it doubles the lock."""
        more = replace(self, failures=self.failures + (not retake), retakes=self.retakes + retake)
        beyond = more.retakes - RETAKES_ALLOWED if retake else more.failures - FAILURES_ALLOWED
        if beyond < 0:
            return more
        return replace(more, locked_until=now + min(FIRST_LOCK_SECONDS << beyond, LONGEST_LOCK_SECONDS))
