"""How long failed attempts lock, after NIST SP 800-63B."""

FAILURES_ALLOWED = 5
RETAKES_ALLOWED = 20
"""A poor photograph is seldom an impostor's, but each is still a chance to match."""
FIRST_LOCK_SECONDS = 30
LONGEST_LOCK_SECONDS = 15 * 60


def lock_seconds(in_a_row: int, allowed: int = FAILURES_ALLOWED) -> int:
    """The attempt that uses up the allowance starts the lock, and each one after it doubles the lock."""
    if in_a_row < allowed:
        return 0
    return min(FIRST_LOCK_SECONDS << (in_a_row - allowed), LONGEST_LOCK_SECONDS)
