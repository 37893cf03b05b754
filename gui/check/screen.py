"""Check: who is claimed, the photograph, and the result."""

import threading
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent

from enrollment_db import Admission, CheckResult, Decision, Permission, SiteUnavailable, Status
from gui.capture.photo_area import PhotoArea
from gui.capture.shot import ChosenPhoto, Shot, analyze
from gui.check import running
from gui.check.hands_free import HandsFree
from gui.check.manual_actions import ask_admission, ask_suspension, ask_unlock
from gui.check.recent import RecentChecks
from gui.check.request_panel import RequestPanel
from gui.check.result_card import JUST_PASSED, CardText, ResultCard
from gui.check.running import ShownResult
from gui.check.sound_switch import SoundSwitch
from gui.check.why import ask_why
from gui.screen import Screen
from gui.station import Station, sounds
from gui.station.messages import Condition
from gui.station.state import is_possible
from gui.tasks import LatestTask, explain
from gui.widgets.controls import button
from gui.widgets.form import Form
from gui.widgets.layout import beside, boxed, column, row

RESULT_MS = 15_000
"""How long a result stays if nobody clears it."""
AFTER_LEAVING_MS = 3_000
"""How long it stays once a hands-free camera is empty."""


class CheckScreen(Screen):
    photo_area: PhotoArea
    card_class = ResultCard

    def __init__(self, station: Station) -> None:
        super().__init__(station)
        self._shown: ShownResult | None = None
        self._unchecked: Shot | None = None
        """A chosen photograph that no result has used up."""
        self._attempt: threading.Event | None = None
        """Set it to stop the live attempt in hand."""
        self._work, self._opening, self._count, self._readying = (LatestTask(station.tasks) for _ in range(4))
        self._is_store_empty = self._was_away = self._was_hands_free = False
        self.expiry = QTimer(self, singleShot=True)
        self.photo_area = PhotoArea(station.tasks, station.feed, "to check it")
        self.hands_free = HandsFree(station.tasks, self)
        self.request, self.result_card, self.recent = (
            RequestPanel(station),
            self.card_class(),
            RecentChecks(station),
        )
        self.admit = button("Admit manually…", self._admit)
        self.suspend = button("Suspend…", lambda: ask_suspension(self, station, self._person))
        self.unlock = button("Unlock…", lambda: ask_unlock(self, station, self._person))
        self.why = button("Why?", self._explain)
        self.next = button("Clear", self.clear)
        self.next.setToolTip("Esc")
        self.sound, self._speaker = SoundSwitch(), sounds.Speaker(station)
        self._lay_out()
        self._connect()
        self._follow_state()
        self.clear()

    def _lay_out(self) -> None:
        rows = (self.admit, self.suspend, self.unlock), (self.why, self.next)
        actions = column(*(row(*((action, 1) for action in each), gap=6) for each in rows), gap=6)
        panel = boxed(column(self.request, (self.result_card, 1), actions))
        body = beside(column((self.photo_area.view, 1), self.recent), panel)
        self.arrange("Check", body, self.photo_area.controls, self.sound)

    def _connect(self) -> None:
        self.request.entered.connect(self._start)
        self.request.pressed.connect(lambda: self._begin_again() if self._attempt else self._start())
        self.request.edited.connect(self._begin_again)
        self.request.switched.connect(self._switch_mode)
        self.photo_area.picked.connect(self._open)
        self.photo_area.arrived.connect(self._show_arrival)
        self.photo_area.frame_traced.connect(
            lambda seen: self.hands_free.see(seen) if self._is_listening else None
        )
        self.hands_free.stepped_up.connect(self._step_up)
        self.hands_free.left.connect(self._step_away)
        self.sound.clicked.connect(lambda: self.station.messages.end(Condition.SOUND))
        self.expiry.timeout.connect(self._expire)
        self.station.feed.changed.connect(self._change_source)
        self.station.feed.problem_changed.connect(self._show_if_idle)
        self.station.state_changed.connect(self._follow_state)

    @property
    def check(self) -> CheckResult | None:
        """The result on the screen."""
        return self._shown.check if self._shown else None

    @property
    def _is_match(self) -> bool:
        return self.check is not None and self.check.decision is Decision.MATCH

    @property
    def _person(self) -> str:
        """The id that is claimed or was found."""
        return self.request.claimed or (self.check and self.check.subject) or ""

    @property
    def _is_hands_free(self) -> bool:
        """A PIN needs hands."""
        settings, source = self.station.settings, self.station.feed.source
        is_set = settings.hands_free and not settings.require_pin
        return is_set and self.request.claimed is None and source is not None and source.live

    @property
    def _is_listening(self) -> bool:
        return self._is_hands_free and not (self.station.outage or self._is_store_empty)

    def enter(self) -> None:
        super().enter()
        self._take_focus()

    def leave(self) -> None:
        super().leave()
        self.hands_free.reset()
        self.clear()

    def refresh(self) -> None:
        self.recent.refresh()
        # The status bar says what is wrong with the store.
        self._count.follow(self.registry.subjects.count, self._take_count, lambda _: None)

    def clear(self) -> None:
        """Get ready for the next person."""
        self.request.clear()
        self._change_source()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.clear()
        else:
            super().keyPressEvent(event)

    def _take_focus(self) -> None:
        if self.photo_area.active:
            self.request.take_focus()

    def _take_count(self, count: int) -> None:
        self._is_store_empty = not count
        self._show_if_idle()

    def _follow_state(self) -> None:
        station = self.station
        self.why.setVisible(is_possible(Permission.SEE_PICTURES, station.site))
        self.suspend.setEnabled(not station.outage)
        if station.settings.hands_free and not self._was_hands_free:
            self.request.identify.click()
        if self._was_away and not station.outage:
            self.hands_free.reset()
            if self._shown and self._shown.is_error:
                self._set_shown(None)
        self._was_away, self._was_hands_free = bool(station.outage), station.settings.hands_free
        self._show_if_idle()
        if self.photo_area.active:
            self.recent.refresh()

    def _switch_mode(self) -> None:
        self.hands_free.reset()
        self._begin_again()
        self._take_focus()

    def _change_source(self) -> None:
        self._drop_photograph()
        self._begin_again()
        self._take_focus()

    def _drop_photograph(self) -> None:
        self._opening.cancel()
        self._unchecked = None
        self.photo_area.release()

    def _begin_again(self) -> None:
        """Forget the result and what led to it. Whatever is still being worked on can no longer answer."""
        self._work.cancel()
        self._end_attempt()
        if not self._unchecked:
            self.photo_area.release()
        self._set_shown(None)
        self._show_if_idle()

    def _show_if_idle(self) -> None:
        if not (self._shown or self._work.busy):
            outage = self.station.outage
            self.result_card.show_card(CardText.of_outage(outage) if outage else self._idle_text())

    def _idle_text(self) -> CardText:
        if self._is_store_empty:
            return CardText("No subjects", "enroll", detail="Enroll someone first, on the Enroll screen.")
        if self._is_hands_free:
            step = "Step away from the camera first." if self.hands_free.is_taken else "Look into the camera."
            return CardText("Ready", instruction=step)
        step = "press Enter" if self._unchecked or self.station.feed.name else "drop or open a photograph"
        lead = "To find out who it is," if self.request.claimed is None else "Type or scan an id, then"
        return CardText(
            "Ready", detail=f"{lead} {'type the PIN and ' * self.station.settings.require_pin}{step}."
        )

    def _set_shown(self, shown: ShownResult | None) -> None:
        self._shown = shown
        self.why.setEnabled(bool(shown and shown.probe and self.check and self.check.capture_id))
        self.admit.setEnabled(not (self._is_match and self.check and not self.check.replay))
        is_locked = self.check is not None and self.check.reason == Status.LOCKED
        self.unlock.setVisible(is_locked)
        self.suspend.setVisible(not is_locked)
        self.expiry.stop()
        if shown:
            self.expiry.start(RESULT_MS)
            self.request.subject.selectAll()
            self._take_focus()

    def _expire(self) -> None:
        if any(form.isVisible() for form in self.findChildren(Form)):
            self.expiry.start()
        else:
            self.clear()

    def _open(self, chosen: list[ChosenPhoto]) -> None:
        if self._is_match:
            self.request.clear()
        self._drop_photograph()
        self._begin_again()
        if len(chosen) > 1:
            self.result_card.show_card(CardText.of_error("Check one photograph at a time."))
        else:
            self._opening.replace(
                self.station.with_engine(partial(analyze, chosen[0])), self._take_photograph, self._fail
            )

    def _take_photograph(self, shot: Shot) -> None:
        self._unchecked = shot
        self.photo_area.hold(shot)
        self._show_if_idle()
        self._take_focus()
        if self.request.claimed != "":
            self._start()

    def _start(self, just_passed: str | None = None) -> None:
        if self._attempt or self._work.busy:
            return
        self._begin_again()
        subject, feed = self.request.claimed, self.station.feed
        if self.station.outage:
            self._fail(SiteUnavailable(self.station.outage))
        elif subject == "":
            advice = "Enter or scan the subject's id, or choose Identify."
            self._prompt(CardText("Who is it?", "subjects", instruction="Scan your badge.", detail=advice))
            self._take_focus()
        elif self.request.lacks_pin:
            self._prompt(CardText("PIN", "lock", instruction="Type your PIN, then press Enter."))
            self.request.pin.setFocus()
        elif self._unchecked:
            work = partial(running.check_photograph, self.registry, subject, self._unchecked)
            self._run(CardText("Checking…"), partial(work, self.request.take_pin()))
        elif source := feed.source:
            self._attempt = threading.Event()
            self.request.start.setText("Stop")
            prompt = (
                "Look into the camera and hold still." if source.continuous else "Take the photograph now."
            )
            work = partial(running.check_source, self.station, subject, source, self._attempt)
            self._run(
                CardText("Checking…", "camera", instruction=prompt),
                partial(work, self.request.take_pin(), just_passed),
            )
        elif feed.name or not self.photo_area.takes_files:
            self.result_card.show_card(CardText.of_error(feed.problem or "The source is not ready yet."))
        else:
            self.photo_area.opener.click()

    def _prompt(self, card: CardText) -> None:
        """It expires as a result does, so that one person's id does not wait for the next."""
        self.result_card.show_card(card)
        self.expiry.start(RESULT_MS)

    def _run(self, card: CardText, work: Callable[[], ShownResult]) -> None:
        self.station.messages.end(Condition.SITE_COMMAND)
        self._work.replace(self.station.with_engine(work), self._show_check, self._fail)
        if self.station.ready.is_set():
            self.result_card.show_card(card)
        else:
            # A photograph taken now would come before the attempt, and not count.
            self.result_card.show_card(CardText("One moment", instruction="The station is starting."))
            self._readying.replace(
                self.station.ready.wait,
                lambda _: self.result_card.show_card(card) if self._work.busy else None,
            )

    def _step_up(self) -> None:
        if not self._attempt:
            self._drop_photograph()
            self._begin_again()
            self._start(self.hands_free.just_passed)

    def _step_away(self) -> None:
        """An attempt that has compared nothing leaves no entry."""
        if self._attempt:
            self._attempt.set()
        elif self._shown:
            self.expiry.start(AFTER_LEAVING_MS)
        self._show_if_idle()

    def _end_attempt(self) -> None:
        if self._attempt:
            self._attempt.set()
        self._attempt = None
        self.request.start.setText("Start check")

    def _show_check(self, shown: ShownResult) -> None:
        self._end_attempt()
        self._unchecked = None
        if (check := shown.check) is None:
            self._begin_again()
            return
        self._set_shown(shown)
        self.result_card.show_card(CardText.of_check(check, hands_free=self._is_hands_free))
        passed = self._is_match or check.reason == JUST_PASSED
        probe = shown.probe.analysis if shown.probe else None
        self.hands_free.note_result(probe, check.subject if passed else None)
        if check.reason != JUST_PASSED:
            self._speaker.sound(Decision.RETAKE if check.replay else check.decision)
        self.recent.refresh()
        if shown.probe and self._is_match:
            # Beside a live picture, "Match" would seem to be about whoever sits down next.
            self.photo_area.hold(shown.probe)

    def _show_arrival(self, shot: Shot) -> None:
        """A photograph that came outside an attempt never stands beside another's result."""
        shown, source = self._shown, self.station.feed.source
        if self._attempt or (shown and shown.probe and shown.probe.frame is shot.frame):
            self.photo_area.hold(shot)
        elif (
            shot.frame and source and (self._is_listening or not (shown and shot.frame.arrived < shown.given))
        ):
            self._drop_photograph()
            self._begin_again()
            self.photo_area.hold(shot)
            if self._is_listening:
                work = partial(running.check_arrival, self.station, source, shot, self.hands_free.just_passed)
                self._run(CardText("Checking…"), work)
            else:
                advice = "Start the check first, then take the photograph."
                self._prompt(CardText("Not checked", "info", instruction=advice))

    def _fail(self, error: Exception) -> None:
        self._end_attempt()
        self._set_shown(ShownResult(is_error=True))
        is_outage = isinstance(error, SiteUnavailable)
        self.result_card.show_card((CardText.of_outage if is_outage else CardText.of_error)(explain(error)))
        self.hands_free.note_result(None, None)
        self._speaker.sound(Decision.ERROR)

    def _explain(self) -> None:
        if self.check and self._shown and self._shown.probe:
            ask_why(self, self.station, self.check, self._shown.probe.analysis)

    def _admit(self) -> None:
        if self._attempt:
            self._begin_again()
        ask_admission(self, self.station, self._person, self._show_admission)

    def _show_admission(self, admission: Admission) -> None:
        self.clear()
        self._set_shown(ShownResult())
        self.result_card.show_card(CardText.of_admission(admission.entry, admission.waiting))
