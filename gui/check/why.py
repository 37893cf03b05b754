"""The probe aligned on the enrolled capture, side by side and blended, with agreeing vessels marked."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

import engine
from enrollment_db import CheckResult, Registry
from gui.station import Station
from gui.widgets.controls import paragraph
from gui.widgets.form import Form
from gui.widgets.pair_view import DIALOG_WIDTH, PANE, PairView, agreement_of

if TYPE_CHECKING:
    from engine import Analysis
    from engine.evidence import Evidence

AROUND_PANES, ABOVE_AND_BELOW = 80, 320
"""The room that the rest of the dialog needs, on a small display."""


def gather_evidence(registry: Registry, capture_id: int, analysis: Analysis) -> Evidence:
    from engine.evidence import Evidence

    images = analysis.field.image, registry.subjects.photograph(capture_id).pixels
    probe, reference = engine.Probe(analysis.template), registry.subjects.template(capture_id)
    return Evidence.of(images, probe, reference, probe.compare(reference))


def ask_why(parent: QWidget, station: Station, check: CheckResult, analysis: Analysis) -> None:
    """It opens once the Registry has given the enrolled picture, which may need someone's leave."""
    assert check.capture_id is not None
    work = partial(gather_evidence, station.registry, check.capture_id, analysis)
    station.supervision.run(work, partial(WhyDialog, parent, station, check), station.report)


class WhyDialog(Form):
    def __init__(self, parent: QWidget, station: Station, check: CheckResult, evidence: Evidence) -> None:
        room = parent.window().size()
        pane = min(PANE, (room.width() - AROUND_PANES) // 3, room.height() - ABOVE_AND_BELOW)
        super().__init__(parent, "Why?", check.message, width=DIALOG_WIDTH - 3 * (PANE - pane))
        self.pair = PairView(station.tasks, pane)
        self.pair.show_pair(
            evidence, "Enrolled capture", "This check" + ", aligned on it" * evidence.is_aligned
        )
        self.add(self.pair, paragraph(agreement_of(evidence)))
        self.dismiss.setText("Close")
        self.present()
