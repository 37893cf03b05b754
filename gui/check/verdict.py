"""The large answer. Its word and its shape say what its color says."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from enrollment_db import Check, Decision
from gui.theme import Tone
from gui.widgets.banner import announce
from gui.widgets.controls import Glyph, paragraph, set_tone
from gui.widgets.layout import STRETCH, column, row

LOOKS = {
    Decision.MATCH: ("Match", "match", Tone.GOOD),
    Decision.NO_MATCH: ("No match", "no_match", Tone.BAD),
    Decision.RETAKE: ("Retake", "retake", Tone.WARN),
    Decision.DENIED: ("Denied", "lock", Tone.BAD),
    Decision.ERROR: ("Not checked", "warning", Tone.WARN),
}
LONGEST_NAME = 60


class VerdictCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setAccessibleName("Verdict")
        self.glyph = Glyph("eye", 72)
        self.word = paragraph(role="verdict", centered=True)
        self.who = paragraph(role="who", centered=True)
        self.detail = paragraph(centered=True)
        self.detail.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
        self.footnote = paragraph(role="small", centered=True)
        words = self.word, self.who, self.detail, self.footnote
        self.setLayout(column(STRETCH, row(self.glyph), *words, STRETCH, gap=6, margin=14))

    def show_state(self, word: str, detail: str, icon: str = "eye", tone: Tone = Tone.MUTED) -> None:
        self._show(word, icon, tone, "", detail, "")

    def show_error(self, detail: str) -> None:
        self._show(*LOOKS[Decision.ERROR], "", detail, "")

    def show_check(self, check: Check) -> None:
        who = check.name or check.subject or ""
        note = f"Id {check.subject}" if check.name else ""
        if check.decision in (Decision.NO_MATCH, Decision.RETAKE):
            # A name in large letters would read as a welcome.
            who, note = "", f"Claimed id {check.subject}" if check.subject else ""
        detail = check.message
        if check.replay and check.decision is Decision.MATCH:
            detail = "But this is a photograph used before, so it does not show that the person is here."
        who = who if len(who) <= LONGEST_NAME else f"{who[:LONGEST_NAME]}…"
        self._show(*LOOKS[check.decision], who, detail, note)

    def _show(self, word: str, icon: str, tone: Tone, who: str, detail: str, footnote: str) -> None:
        self.glyph.change(icon, tone)
        for widget, text in (
            (self.word, word),
            (self.who, who),
            (self.detail, detail),
            (self.footnote, footnote),
        ):
            widget.setText(text)
            widget.setVisible(bool(text))
        set_tone(self, tone)
        set_tone(self.word, tone)
        spoken = ". ".join(filter(None, [word, who, detail]))
        self.setAccessibleDescription(spoken)
        if tone is not Tone.MUTED:
            announce(self, spoken)
