"""One attempt on the live source, run by the Registry and shown as it goes."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

from engine.capture.sources import Frame, Source
from enrollment_db import Check, Decision
from gui.station import Station

if TYPE_CHECKING:
    from engine import Analysis


def watch(
    station: Station, source: Source, subject: str | None, stop: threading.Event
) -> tuple[Check | None, Analysis | None]:
    """The verdict, with the frame that matched or else the clearest."""
    last: Analysis | None = None
    clearest: Analysis | None = None

    def show(frame: Frame, analysis: Analysis) -> None:
        nonlocal last, clearest
        last = analysis
        clearest = max(analysis, clearest or analysis, key=lambda seen: seen.quality.score)
        if source.continuous:
            station.feed.report(frame, analysis)

    with station.feed.lent():
        check = station.registry.checks.watch(subject, source, stop=stop, on_frame=show)
    return check, last if check and check.decision is Decision.MATCH else clearest
