"""The probe aligned on the enrolled capture, side by side and blended, with agreeing vessels marked."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

import engine
from enrollment_db import CheckResult, Registry
from gui.station import Station
from gui.widgets.controls import paragraph
from gui.widgets.pair_view import PairDialog, agreement_of

if TYPE_CHECKING:
    from engine import Analysis
    from engine.evidence import Evidence


def gather_evidence(registry: Registry, capture_id: int, analysis: Analysis) -> Evidence:
    from engine.evidence import Evidence

    images = analysis.field.image, registry.subjects.photograph(capture_id).pixels
    probe, reference = engine.Probe(analysis.template), registry.subjects.template(capture_id)
    return Evidence.of(images, probe, reference, probe.compare(reference))


def ask_why(parent: QWidget, station: Station, check: CheckResult, analysis: Analysis) -> None:
    """It opens once the Registry has given the enrolled picture, which may need someone's approval."""
    assert check.capture_id is not None
    work = partial(gather_evidence, station.registry, check.capture_id, analysis)
    station.supervision.run(work, partial(WhyDialog, parent, station, check), station.report)


class WhyDialog(PairDialog):
    def __init__(self, parent: QWidget, station: Station, check: CheckResult, evidence: Evidence) -> None:
        super().__init__(parent, station.tasks, "Why?", check.message)
        self.pair.show_pair(
            evidence, "Enrolled capture", "This check" + ", aligned on it" * evidence.is_aligned
        )
        self.add(self.pair, paragraph(agreement_of(evidence)))
        self.present()
