"""Any two photographs, aligned, with the result on them."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

import engine
from gui.capture.shot import Shot
from gui.station import Station
from gui.tasks import LatestTask, explain
from gui.theme import Tone
from gui.widgets.controls import paragraph, say
from gui.widgets.pair_view import PairDialog, agreement_of
from gui.wording.phrases import phrase, with_folder

if TYPE_CHECKING:
    from engine import Analysis, MatchResult
    from engine.evidence import Evidence

TONES = {"match": Tone.GOOD, "no_match": Tone.BAD, "retake": Tone.WARN}
COPIES = " These are copies of one photograph."


def _compare(reference: Analysis, path: Path, threshold: float) -> tuple[MatchResult, bool, Evidence]:
    from engine.evidence import Evidence

    other = engine.extract_file(path)
    probe = engine.Probe(other.template)
    comparison = probe.compare(reference.template)
    result = engine.decide([comparison], other.quality, reference.quality, threshold=threshold)
    copies = result.decision is engine.Decision.MATCH and engine.is_copy(
        other, reference, comparison.alignment
    )
    images = other.field.image, reference.field.image
    return result, copies, Evidence.of(images, probe, reference.template, comparison)


class CompareDialog(PairDialog):
    def __init__(self, parent: QWidget, station: Station, shot: Shot, other: Path) -> None:
        super().__init__(parent, station.tasks, "Compare two photographs")
        self._names = with_folder(shot.name), with_folder(other)
        self.headline, self.summary = paragraph("Aligning…"), paragraph(role="muted")
        self.add(self.headline, self.pair, self.summary)
        self._comparing = LatestTask(station.tasks, self)
        work = partial(_compare, shot.analysis, other, station.settings.threshold)
        self._comparing.follow(work, lambda found: self._take(*found), self._refuse)
        self.present()

    def _take(self, result: MatchResult, copies: bool, evidence: Evidence) -> None:
        text = f"{phrase(result.decision)}, score {result.score:.1f}. {result.message}"
        say(self.headline, text + COPIES * copies, TONES[result.decision])
        self.summary.setText(agreement_of(evidence))
        self.pair.show_pair(
            evidence, self._names[0], self._names[1] + ", aligned on it" * evidence.is_aligned
        )

    def _refuse(self, error: Exception) -> None:
        say(self.headline, explain(error), Tone.BAD)
