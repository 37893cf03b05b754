"""Asking the Registry about a chosen photograph or the live source. These run in the background."""

from __future__ import annotations

import threading
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from engine.capture.sources import Frame, Source, now
from enrollment_db import CheckResult, Decision, Registry
from gui.capture.shot import Shot
from gui.station import Station

if TYPE_CHECKING:
    from engine import Analysis


@dataclass(frozen=True)
class ShownResult:
    """What the Check screen shows: a check, with its photograph."""

    check: CheckResult | None = None
    """None when the card shows an error or a manual admission."""
    probe: Shot | None = None
    is_error: bool = False
    given: float = field(default_factory=now)


def check_photograph(registry: Registry, subject: str | None, shot: Shot, pin: str) -> ShownResult:
    if subject is None:
        return ShownResult(registry.checks.identify(shot.analysis, source=shot.name, pin=pin), shot)
    return ShownResult(registry.checks.verify(subject, shot.analysis, source=shot.name, pin=pin), shot)


def check_arrival(station: Station, source: Source, shot: Shot, just_passed: str | None) -> ShownResult:
    """Hands-free, a watched folder's new photograph starts its own attempt, so waiting leaves no entry."""
    attempt = station.registry.checks.begin(None, source, just_passed=just_passed)
    check = attempt.offer(shot.analysis, now()) or attempt.finish()
    if shot.frame:
        attempt.discard(shot.frame)
    return ShownResult(check, shot)


def check_source(
    station: Station,
    subject: str | None,
    source: Source,
    stop: threading.Event,
    pin: str,
    just_passed: str | None,
) -> ShownResult:
    """One attempt, shown as it goes. Its probe is the frame that matched, or else the clearest."""
    last: tuple[Frame, Analysis] | None = None
    clearest = last

    def show(frame: Frame, analysis: Analysis) -> None:
        nonlocal last, clearest
        last = frame, analysis
        clearest = max(last, clearest or last, key=lambda seen: seen[1].quality.score)
        if source.continuous:
            station.feed.report(frame, analysis)

    with station.feed.paused():
        attempt = station.registry.checks.begin(subject, source, pin=pin, just_passed=just_passed)
        check = attempt.watch(stop, show)
    probe = last if check and check.decision is Decision.MATCH else clearest
    return ShownResult(check, Shot.of_frame(*probe) if probe else None)
