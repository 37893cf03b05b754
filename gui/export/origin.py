"""What every exported trace says about itself: its source, that it identifies someone, and any flaw."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

from engine.capture.files import TRACE_NOTICE

if TYPE_CHECKING:
    from engine import Analysis

IDENTIFIES = "A trace identifies the person, in any format. Protect it as you would the photograph."
HEAD_BYTES = 1 << 14
"""Every format has its notice within this many bytes of its start."""
_NOTICE = re.compile(rf"{TRACE_NOTICE} (\S+) ".encode())


def address_of(source: Path) -> str:
    """A URI, which is the same from any working folder, and needs no escaping in any format."""
    return source.resolve().as_uri()


def notice(source: Path | None) -> str:
    """`source` is None for a pasted picture or a camera's frame."""
    return f"{TRACE_NOTICE} {address_of(source) if source else 'an unnamed picture'} - {IDENTIFIES}"


def traced_address(file: Path) -> str | None:
    """The address of the photograph whose trace the file holds, or None if it holds none."""
    try:
        with file.open("rb") as stream:
            found = _NOTICE.search(stream.read(HEAD_BYTES))
    except OSError:
        return None
    return found[1].decode("ascii", "replace") if found else None


def flag_of(analysis: Analysis) -> str:
    """`empty`, `poor`, or nothing for a trace that can be relied on."""
    if not len(analysis.trace.points):
        return "empty"
    return "" if analysis.quality.fit_to_enroll else "poor"


def warning_of(analysis: Analysis) -> str:
    """The flag as a sentence."""
    flag, causes = flag_of(analysis), ", ".join(cause.hint.lower() for cause in analysis.quality.causes)
    return (
        flag
        and f"{flag.capitalize()} trace: {causes or 'no vessel seen'} (quality {analysis.quality.score})."
    )
