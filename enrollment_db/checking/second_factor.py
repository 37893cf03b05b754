"""The PIN, at a station that requires one. A failure never shows which factor failed."""

from __future__ import annotations

import functools
from collections.abc import Callable

import engine
from enrollment_db.checking.comparing import ComparedProbe
from enrollment_db.records import CheckResult, Decision
from enrollment_db.store import Store
from enrollment_db.support import pins

NO_MATCH = CheckResult(Decision.NO_MATCH, reason="eye_or_pin", message="The eye or the PIN does not match.")


def with_pin(
    compare: Callable[[engine.Analysis], ComparedProbe], store: Store, pin: str, *, live: bool
) -> Callable[[engine.Analysis], ComparedProbe]:
    """Each frame is judged with the PIN, so that an attempt with a wrong one does not end any sooner."""
    is_right = functools.cache(functools.partial(pins.is_right, pin))

    def compare_with_pin(analysis: engine.Analysis) -> ComparedProbe:
        compared = compare(analysis)
        check, quality, matches = compared.check, analysis.quality, compared.check.decision == Decision.MATCH
        with store.read() as tx:
            capture = tx.captures.with_id(check.capture_id) if check.capture_id else None
            stored = capture and tx.subjects.pin(capture.pseudonym)
        # A used photograph is turned away whatever the PIN, or it would serve to try PINs with.
        if (is_right(stored or pins.NO_PIN) and matches) or (matches and live and check.replay):
            return compared
        if not quality.fit_to_check:
            failed = CheckResult(Decision.RETAKE, reason=str(quality.reason), message=quality.message)
        elif check.decision == Decision.RETAKE:
            failed = CheckResult(Decision.RETAKE, reason=check.reason, message=check.message)
        else:
            failed = NO_MATCH
        return ComparedProbe(
            failed, analysis, wrong_pin_of=capture.pseudonym if capture and matches else None
        )

    return compare_with_pin
