"""What the status bar says. No message outlasts what it is about."""

from enum import Enum, auto

from PySide6.QtCore import QObject, QTimer, Signal

from gui.theme import Tone

GOOD_NEWS_MS = 6000
"""Time to read a sentence twice."""


class Condition(Enum):
    """What is said for as long as it holds, the most urgent first."""

    STORE = auto()
    SERVER = auto()
    REBUILD = auto()
    SITE_COMMAND = auto()
    BACKUP = auto()
    UNFIT_CAPTURES = auto()
    BACKUP_REMINDER = auto()
    SOUND = auto()


TONES = {
    Condition.SITE_COMMAND: Tone.WARN,
    Condition.UNFIT_CAPTURES: Tone.WARN,
    Condition.SOUND: Tone.INFO,
    Condition.BACKUP_REMINDER: Tone.INFO,
}


class Messages(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._news: tuple[str, Tone] | None = None
        self._conditions: dict[Condition, str] = {}
        self._dismissed: set[Condition] = set()
        self._timer = QTimer(self, singleShot=True, interval=GOOD_NEWS_MS)
        self._timer.timeout.connect(self.forget_news)

    @property
    def current(self) -> tuple[str, Tone]:
        condition = self._most_urgent()
        held = (self._conditions[condition], TONES.get(condition, Tone.BAD)) if condition else None
        return self._news or held or ("", Tone.PLAIN)

    def tell(self, text: str, tone: Tone) -> None:
        """The result of an action. Good news goes by itself, and any news with the next action or screen."""
        self._news = text, tone
        self._timer.stop()
        if tone is Tone.GOOD:
            self._timer.start()
        self.changed.emit()

    def forget_news(self) -> None:
        self._news = None
        self.changed.emit()

    def hold(self, condition: Condition, text: str) -> None:
        """An empty text ends the condition."""
        if text != self._conditions.get(condition, ""):
            self._conditions[condition] = text
            self._dismissed.discard(condition)
            self.changed.emit()

    def holds(self, condition: Condition) -> bool:
        return bool(self._conditions.get(condition))

    def end(self, condition: Condition) -> None:
        self.hold(condition, "")

    def dismiss(self) -> None:
        if not self._news and (condition := self._most_urgent()):
            self._dismissed.add(condition)
        self.forget_news()

    def _most_urgent(self) -> Condition | None:
        said = (each for each in Condition if self.holds(each) and each not in self._dismissed)
        return next(said, None)
