"""Any two photographs, aligned, with the verdict on them."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

import engine
from gui.capture.shot import Shot
from gui.station import Station
from gui.tasks import Latest, explain
from gui.theme import Tone
from gui.widgets.controls import paragraph, say
from gui.widgets.form import Form
from gui.widgets.pair_view import DIALOG_WIDTH, PANE, PairView, agreement_of
from gui.wording.phrases import phrase

if TYPE_CHECKING:
    from engine import Analysis, Verdict
    from engine.evidence import Evidence

TONES = {"match": Tone.GOOD, "no_match": Tone.BAD, "retake": Tone.WARN}
COPIES = " These are copies of one photograph."


def _compare(reference: Analysis, path: Path, threshold: float) -> tuple[Verdict, bool, Evidence]:
    from engine.evidence import Evidence

    other = engine.extract_file(path)
    probe = engine.Probe(other.template)
    comparison = probe.compare(reference.template)
    verdict = engine.decide([comparison], other.quality, reference.quality, threshold=threshold)
    copies = verdict.outcome is engine.Outcome.MATCH and engine.is_copy(
        other, reference, comparison.alignment
    )
    images = other.field.image, reference.field.image
    return verdict, copies, Evidence.of(images, probe, reference.template, comparison)


class Comparing(Form):
    def __init__(self, parent: QWidget, station: Station, shot: Shot, other: Path) -> None:
        super().__init__(parent, "Compare two photographs", width=DIALOG_WIDTH)
        # The folder too, since two patients' files often have one name.
        self._names = [str(Path(*path.parts[-2:])) for path in (Path(shot.name), other)]
        self.verdict, self.summary = paragraph("Aligning…"), paragraph(role="muted")
        self.pair = PairView(station.tasks, PANE)
        self.add(self.verdict, self.pair, self.summary)
        self.dismiss.setText("Close")
        self._comparing = Latest(station.tasks, self)
        work = partial(_compare, shot.analysis, other, station.settings.threshold)
        self._comparing.follow(work, lambda found: self._take(*found), self._refuse)
        self.present()

    def _take(self, verdict: Verdict, copies: bool, evidence: Evidence) -> None:
        text = f"{phrase(verdict.outcome)}, score {verdict.score:.1f}. {verdict.message}"
        say(self.verdict, text + COPIES * copies, TONES[verdict.outcome])
        self.summary.setText(agreement_of(evidence))
        self.pair.show_pair(
            evidence, self._names[0], self._names[1] + ", aligned on it" * evidence.is_aligned
        )

    def _refuse(self, error: Exception) -> None:
        say(self.verdict, explain(error), Tone.BAD)
