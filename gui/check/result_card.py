"""The large answer. Its word and its shape say what its color says."""

from dataclasses import dataclass, replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame

from enrollment_db import AuditEntry, CheckResult, Decision
from gui.theme import Tone
from gui.widgets.controls import Glyph, announce, paragraph, set_tone
from gui.widgets.layout import STRETCH, column, row
from gui.wording.phrases import phrase
from gui.wording.trail import USED_PHOTOGRAPH

LONGEST_NAME = 60
"""Characters. An id may have 200, which would push the decision off the card."""
ROOM_FOR_GLYPH = 240
"""In a lower card, the words need the icon's pixels."""
ASK_THE_GUARD = "Please see the guard."
LOOKS = {
    Decision.MATCH: ("Match", "match", Tone.GOOD, "Please go in."),
    Decision.NO_MATCH: ("No match", "no_match", Tone.BAD, "Try again, or see the guard."),
    Decision.RETAKE: ("Retake", "retake", Tone.WARN, "Please try again, and hold still."),
    Decision.DENIED: ("Denied", "lock", Tone.BAD, ASK_THE_GUARD),
    Decision.ERROR: ("Not checked", "warning", Tone.WARN, ASK_THE_GUARD),
}
JUST_PASSED = "just_passed"


@dataclass(frozen=True)
class CardText:
    word: str
    icon: str = "eye"
    tone: Tone = Tone.MUTED
    instruction: str = ""
    """For the person at a door."""
    detail: str = ""
    """For the operator."""
    who: str = ""
    footnote: str = ""

    @classmethod
    def of_error(cls, detail: str) -> "CardText":
        return cls(*LOOKS[Decision.ERROR], detail)

    @classmethod
    def of_outage(cls, why: str) -> "CardText":
        detail = f"{why} Nobody matches meanwhile. Checks resume by themselves."
        return cls("No server", "server", Tone.WARN, ASK_THE_GUARD, detail)

    @classmethod
    def of_check(cls, check: CheckResult, *, hands_free: bool = False) -> "CardText":
        if check.reason == JUST_PASSED:
            detail = f"{check.subject} was let in a moment ago, so the door is not opened again."
            return cls("Already let in", "info", Tone.MUTED, "Please step away from the camera.", detail)
        if check.replay and check.decision is Decision.MATCH:
            detail = f"This is a copy of a photograph of {check.subject} that was used before. "
            detail += "It does not show that the person is here."
            return cls(USED_PHOTOGRAPH, "photograph", Tone.WARN, ASK_THE_GUARD, detail)
        who, note = check.name or check.subject or "", f"Id {check.subject}" if check.name else ""
        if check.decision in (Decision.NO_MATCH, Decision.RETAKE):
            # A name in large letters would read as a welcome.
            who, note = "", f"Claimed id {check.subject}" if check.subject else ""
        who = who if len(who) <= LONGEST_NAME else f"{who[:LONGEST_NAME]}…"
        card = cls(*LOOKS[check.decision], check.message, who, note)
        if hands_free and check.decision in (Decision.NO_MATCH, Decision.RETAKE):
            card = replace(card, instruction="Step back, then try again.")
        return replace(card, instruction=ASK_THE_GUARD) if check.until else card

    @classmethod
    def of_admission(cls, entry: AuditEntry, waiting: bool) -> "CardText":
        bar = f"{entry.subject} is {phrase(entry.reason).lower()}, and stays so. " if entry.reason else ""
        kept = "Kept here until the server is back. " * waiting
        detail = f"{bar}{kept}Recorded as a manual admission, not as a match: {entry.detail}"
        return cls("Manual entry", "admit", Tone.WARN if bar else Tone.INFO, "Please go in.", detail)


class ResultCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setAccessibleName("Result")
        self.glyph = Glyph("eye", 64)
        self.glyph.hide()
        self.word = paragraph(role="decision", centered=True)
        self.who = paragraph(role="who", centered=True)
        self.instruction = paragraph(role="instruction", centered=True)
        self.detail = paragraph(role="detail", centered=True)
        self.detail.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
        self.footnote = paragraph(role="small", centered=True)
        words = self.word, self.who, self.instruction, self.detail, self.footnote
        self.setLayout(column(STRETCH, row(self.glyph), *words, STRETCH, gap=6, margin=14))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.glyph.setVisible(self.height() >= ROOM_FOR_GLYPH)

    def show_card(self, card: CardText) -> None:
        """At a desk, the operator reads the detail and tells the person."""
        self._show(card, "" if card.detail else card.instruction, card.tone)

    def _show(self, card: CardText, instruction: str, ink: Tone) -> None:
        self.glyph.change(card.icon, ink)
        for widget, text in (
            (self.word, card.word),
            (self.who, card.who),
            (self.instruction, instruction),
            (self.detail, card.detail),
            (self.footnote, card.footnote),
        ):
            widget.setText(text)
            widget.setVisible(bool(text))
        set_tone(self, card.tone)
        set_tone(self.word, ink)
        spoken = ". ".join(filter(None, [card.word, card.who, instruction, card.detail]))
        self.setAccessibleDescription(spoken)
        if card.tone is not Tone.MUTED:
            announce(self, spoken)
