"""Check: who is claimed, the photograph, and the verdict."""

import threading
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QButtonGroup

from enrollment_db import Admission, Check, Decision, Permission, SiteUnavailable
from gui import theme
from gui.capture.shot import Pick, Shot, analyze
from gui.capture.stage import Stage
from gui.check import sounds
from gui.check.decisions import ask_admission, ask_suspension
from gui.check.recent import RecentChecks
from gui.check.running import Shown, check_photograph, check_source
from gui.check.subject_field import SubjectField
from gui.check.verdict import Card, VerdictCard
from gui.check.why import ask_why
from gui.messages import Condition
from gui.screen import Screen
from gui.state import is_possible
from gui.station import Station
from gui.tasks import Latest, explain
from gui.widgets.controls import button, icon_button
from gui.widgets.form import Form
from gui.widgets.layout import beside, boxed, card, column, row

VERDICT_MS = 15_000
"""How long a verdict stays if nobody clears it."""


class CheckScreen(Screen):
    stage: Stage
    verdict_card = VerdictCard

    def __init__(self, station: Station) -> None:
        super().__init__(station)
        self._shown: Shown | None = None
        self._unchecked: Shot | None = None
        """A chosen photograph that no verdict has used up."""
        self._attempt: threading.Event | None = None
        """Set it to stop the live attempt in hand."""
        self._work = Latest(station.tasks)
        self._opening = Latest(station.tasks)
        self._count = Latest(station.tasks)
        self._is_store_empty = self._was_away = False
        self.expiry = QTimer(self, singleShot=True, interval=VERDICT_MS)
        self.stage = Stage(station, "to check it")
        self._build()
        self._lay_out()
        self._connect()
        self._follow_state()
        self.clear()

    def _build(self) -> None:
        self.verify = button("Verify an id", self._switch_mode, "choice")
        self.identify = button("Identify", self._switch_mode, "choice")
        modes = QButtonGroup(self)
        for mode, tip in (
            (self.verify, "1:1: is this the person claimed?"),
            (self.identify, "1:N: who is this?"),
        ):
            mode.setCheckable(True)
            mode.setToolTip(tip)
            modes.addButton(mode)
        self.verify.setChecked(True)
        self.subject = SubjectField(self.station.tasks, self.registry.subjects.search, "Type or scan an id")
        self.subject.setProperty("role", "large")
        self.start = button("Start check", self._start_or_stop, "primary")
        self.start.setMinimumHeight(42)
        self.verdict = self.verdict_card()
        self.why = button("Why?", self._explain)
        self.admit = button("Admit manually…", self._admit)
        self.next = button("Clear", self.clear)
        self.next.setToolTip("Esc")
        self.suspend = button("Suspend…", lambda: ask_suspension(self, self.station, self._person))
        self.sound = icon_button("Sounds", self._switch_sound, "sound", role="")
        self.recent = RecentChecks(self.station)
        self._asking = card(row((self.verify, 1), (self.identify, 1), gap=6), self.subject, self.start, gap=8)

    def _lay_out(self) -> None:
        rows = ((self.admit, self.suspend), (self.why, self.next))
        actions = column(*(row(*((action, 1) for action in each), gap=6) for each in rows), gap=6)
        panel = boxed(column(self._asking, (self.verdict, 1), actions))
        body = beside(column((self.stage.view, 1), self.recent), panel)
        self.arrange("Check", body, self.stage.controls, self.sound)

    def _connect(self) -> None:
        self.subject.returnPressed.connect(self._start)
        self.subject.textEdited.connect(self._begin_again)
        self.stage.picked.connect(self._open)
        self.stage.arrived.connect(self._show_arrival)
        self.expiry.timeout.connect(self._expire)
        self.station.feed.changed.connect(self._change_source)
        self.station.feed.problem_changed.connect(self._invite_if_idle)
        self.station.state_changed.connect(self._follow_state)

    @property
    def check(self) -> Check | None:
        """The verdict on the screen."""
        return self._shown.check if self._shown else None

    @property
    def _is_match(self) -> bool:
        return self.check is not None and self.check.decision is Decision.MATCH and not self.check.replay

    @property
    def _person(self) -> str:
        """The id that is claimed or was found."""
        return self.subject.value if self.verify.isChecked() else (self.check and self.check.subject) or ""

    def enter(self) -> None:
        super().enter()
        self._take_focus()

    def leave(self) -> None:
        super().leave()
        self.clear()

    def refresh(self) -> None:
        self.recent.refresh()
        self._show_sound()
        # The status bar says what is wrong with the store.
        self._count.follow(self.registry.subjects.count, self._take_count, lambda _: None)

    def clear(self) -> None:
        """Get ready for the next person."""
        self.subject.clear()
        self._drop_photograph()
        self._begin_again()
        self._take_focus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.clear()
        else:
            super().keyPressEvent(event)

    def _take_focus(self) -> None:
        if self.stage.active:
            (self.subject if self.verify.isChecked() else self.start).setFocus()

    def _take_count(self, count: int) -> None:
        self._is_store_empty = not count
        self._invite_if_idle()

    def _follow_state(self) -> None:
        station = self.station
        self.subject.suggests = station.offers(Permission.LIST_SUBJECTS) and not station.outage
        self.why.setVisible(is_possible(Permission.SEE_PICTURES, station.site))
        self.suspend.setEnabled(not station.outage)
        if self._was_away and not station.outage and self._shown and self._shown.is_error:
            self._set_shown(None)
        self._was_away = bool(station.outage)
        self._invite_if_idle()
        if self.stage.active:
            self.recent.refresh()

    def _switch_sound(self) -> None:
        sounds.switch(not sounds.are_on())
        self._show_sound()

    def _show_sound(self) -> None:
        self.sound.setIcon(theme.icon("sound" if sounds.are_on() else "silent"))
        self.sound.setToolTip(f"Sounds are {'on' if sounds.are_on() else 'off'}")

    def _switch_mode(self) -> None:
        self.subject.setVisible(self.verify.isChecked())
        self._begin_again()
        self._take_focus()

    def _change_source(self) -> None:
        self._drop_photograph()
        self._begin_again()
        self._take_focus()

    def _drop_photograph(self) -> None:
        self._opening.cancel()
        self._unchecked = None
        self.stage.release()

    def _begin_again(self) -> None:
        """Forget the verdict and what led to it. Whatever is still being worked on can no longer answer."""
        self._work.cancel()
        self._end_attempt()
        if not self._unchecked:
            self.stage.release()
        self._set_shown(None)
        self._invite()

    def _invite_if_idle(self) -> None:
        if not (self._shown or self._work.busy):
            self._invite()

    def _invite(self) -> None:
        outage = self.station.outage
        self.verdict.show_card(Card.of_outage(outage) if outage else self._invitation())

    def _invitation(self) -> Card:
        if self._is_store_empty:
            return Card("No subjects", "enroll", detail="Enroll someone first, on the Enroll screen.")
        step = "press Enter" if self._unchecked or self.station.feed.name else "drop or open a photograph"
        lead = "Type or scan an id, then" if self.verify.isChecked() else "To find out who it is,"
        return Card("Ready", detail=f"{lead} {step}.")

    def _set_shown(self, shown: Shown | None) -> None:
        self._shown = shown
        self.why.setEnabled(bool(shown and shown.probe and self.check and self.check.capture_id))
        self.admit.setEnabled(not self._is_match)
        self.expiry.stop()
        if shown:
            self.expiry.start()
            self.subject.selectAll()

    def _expire(self) -> None:
        if any(form.isVisible() for form in self.findChildren(Form)):
            self.expiry.start()
        else:
            self.clear()

    def _open(self, picks: list[Pick]) -> None:
        if self.check and self.check.decision is Decision.MATCH:
            self.subject.clear()
        self._drop_photograph()
        self._begin_again()
        if len(picks) > 1:
            self.verdict.show_card(Card.of_error("Check one photograph at a time."))
        else:
            self._opening.replace(
                self.station.with_engine(partial(analyze, picks[0])), self._take_photograph, self._fail
            )

    def _take_photograph(self, shot: Shot) -> None:
        self._unchecked = shot
        self.stage.hold(shot)
        self._invite()
        self._take_focus()
        if self.identify.isChecked() or self.subject.value:
            self._start()

    def _start_or_stop(self) -> None:
        if self._attempt:
            self._begin_again()
        else:
            self._start()

    def _start(self) -> None:
        if self._attempt or self._work.busy:
            return
        self._begin_again()
        subject = self.subject.value if self.verify.isChecked() else None
        source = self.station.feed.source
        self.station.messages.end(Condition.SITE_COMMAND)
        if subject == "":
            advice = "Enter or scan the subject's id, or choose Identify."
            self.verdict.show_card(
                Card("Who is it?", "subjects", instruction="Scan your badge.", detail=advice)
            )
            self._take_focus()
        elif self._unchecked:
            self.verdict.show_card(Card("Checking…"))
            self._work.replace(
                partial(check_photograph, self.registry, subject, self._unchecked),
                self._show_check,
                self._fail,
            )
        elif source:
            self._attempt = threading.Event()
            self.start.setText("Stop")
            prompt = (
                "Look into the camera and hold still." if source.continuous else "Take the photograph now."
            )
            self.verdict.show_card(Card("Checking…", "camera", instruction=prompt))
            work = self.station.with_engine(
                partial(check_source, self.station, subject, source, self._attempt)
            )
            self._work.replace(work, self._show_check, self._fail)
        elif self.station.feed.name:
            self.verdict.show_card(Card.of_error(self.station.feed.problem or "The source is not ready yet."))
        elif self.stage.takes_files:
            self.stage.opener.click()

    def _end_attempt(self) -> None:
        if self._attempt:
            self._attempt.set()
        self._attempt = None
        self.start.setText("Start check")

    def _show_check(self, shown: Shown) -> None:
        self._end_attempt()
        self._unchecked = None
        self._set_shown(shown)
        if shown.check:
            self.verdict.show_card(Card.of_check(shown.check))
            is_copy = shown.check.replay and shown.check.decision is Decision.MATCH
            sounds.sound(self.station, Decision.RETAKE if is_copy else shown.check.decision)
            self.recent.refresh()
        else:
            self._begin_again()
        if shown.probe and self._is_match:
            # Beside a live picture, "Match" would seem to be about whoever sits down next.
            self.stage.hold(shown.probe)

    def _show_arrival(self, shot: Shot) -> None:
        """A photograph that came outside an attempt never stands beside a verdict."""
        shown = self._shown
        if self._attempt or (shown and shown.probe and shown.probe.frame is shot.frame):
            self.stage.hold(shot)
        elif shot.frame and not (shown and shot.frame.arrived < shown.given):
            self._drop_photograph()
            self._begin_again()
            advice = "Start the check first, then take the photograph."
            self.verdict.show_card(Card("Not checked", "info", instruction=advice))
            self.stage.hold(shot)

    def _fail(self, error: Exception) -> None:
        self._end_attempt()
        self._set_shown(Shown(is_error=True))
        is_outage = isinstance(error, SiteUnavailable)
        self.verdict.show_card((Card.of_outage if is_outage else Card.of_error)(explain(error)))
        sounds.sound(self.station, Decision.ERROR)

    def _explain(self) -> None:
        if self.check and self._shown and self._shown.probe:
            ask_why(self, self.station, self.check, self._shown.probe.analysis)

    def _admit(self) -> None:
        if self._attempt:
            self._begin_again()
        ask_admission(self, self.station, self._person, self._show_admission)

    def _show_admission(self, admission: Admission) -> None:
        self.clear()
        self._set_shown(Shown())
        self.verdict.show_card(Card.of_admission(admission.entry, admission.waiting))
