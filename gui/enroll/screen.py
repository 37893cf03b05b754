"""Enroll: id, name, consent and captures. Nothing is stored until Save."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QCheckBox

from engine.batch import attempt_each
from enrollment_db import Enrollment, Subject, UnknownSubject
from gui.capture.feed import TracedFrame
from gui.capture.photo_area import PhotoArea
from gui.capture.shot import ChosenPhoto, Shot, analyze
from gui.enroll.best_frames import BestFrames
from gui.enroll.bulk import import_csv, import_folders
from gui.enroll.captures import CaptureCard, Captures
from gui.screen import Screen
from gui.station import Station
from gui.tasks import LatestTask, explain
from gui.theme import Tone
from gui.widgets.consent import ConsentBox
from gui.widgets.controls import Field, button, label, menu_button, message, say
from gui.widgets.form import Form
from gui.widgets.layout import PANEL_WIDTH, STRETCH, beside, captioned, card, row
from gui.wording.phrases import counted

MOST_CAPTURES = 12
"""Each is reviewed again at every change of the id. More than this is likely several people's."""


class EnrollScreen(Screen):
    photo_area: PhotoArea

    def __init__(self, station: Station) -> None:
        super().__init__(station)
        self.photo_area = PhotoArea(station.tasks, station.feed, "to enroll it", several=True)
        self.best_frames = BestFrames(self)
        self._reviewing = LatestTask(station.tasks)
        self._existing: Subject | None = None
        self._enrollment_number = 0
        """Counts the people enrolled, so that a slow photograph never joins the next one."""
        self._wording = station.settings.consent_text
        self._build()
        self._connect()

    def _build(self) -> None:
        station = self.station
        self.subject, self.name = Field("Subject id", "Badge number"), Field("Name", "Optional")
        self.groups = Field("Groups", "Optional")
        self.pin, self.pin_again = Field("PIN", "Optional", secret=True), Field("PIN again", secret=True)
        self.known, self.problem = message(), message()
        self.consent = ConsentBox(self._wording, "The subject has agreed to this")
        self.new_eye = QCheckBox("This is the subject's other eye")
        self.capture = button("Capture", self._capture, icon="camera")
        self.capture.setShortcut(QKeySequence("F5"))
        self.capture.setToolTip("F5: keeps the best frames of the next few seconds")
        self.captures = Captures(after=self.capture)
        self.live = button("Back to live", self._go_live, "link")
        self.save = button("Save", self._save, "primary")
        self.save.setShortcut(QKeySequence.StandardKey.Save)
        self.save.setToolTip("Ctrl+S")
        self.discard = button("Start over", self._reset)
        imports = {"From a CSV file…": import_csv, "From a folder for each subject…": import_folders}
        self.bulk = menu_button(
            "Import", {text: partial(run, self, station) for text, run in imports.items()}
        )
        heading = row(label("Captures", "caption"), STRETCH, self.live, self.capture)
        self._panel = card(
            row((captioned(self.subject), 1), (captioned(self.name), 1), gap=8),
            row((captioned(self.groups), 2), (captioned(self.pin), 1), (captioned(self.pin_again), 1), gap=8),
            self.consent,
            heading,
            (self.captures, 1),
            self.known,
            self.problem,
            self.new_eye,
            row(self.discard, (self.save, 1)),
            gap=8,
        )
        self.arrange(
            "Enroll",
            beside(self.photo_area.view, self._panel, PANEL_WIDTH + 40),
            self.photo_area.controls,
            self.bulk,
        )
        self.new_eye.hide()

    def _connect(self) -> None:
        self.photo_area.picked.connect(self._open)
        self.photo_area.arrived.connect(self._add)
        self.photo_area.frame_traced.connect(self.best_frames.offer)
        self.best_frames.finished.connect(self._take_frames)
        self.captures.changed.connect(self._take_change)
        self.captures.opened.connect(self._hold)
        self.subject.textChanged.connect(self._change_subject)
        self.subject.returnPressed.connect(self.name.setFocus)
        self.new_eye.toggled.connect(self.refresh)
        self.station.feed.changed.connect(self._go_live)

    def enter(self) -> None:
        super().enter()
        if self._wording != self.station.settings.consent_text and not self.consent.given.isChecked():
            self._wording = self.station.settings.consent_text
            self.consent.wording.setPlainText(self._wording)
        self.subject.setFocus()

    def leave(self) -> None:
        super().leave()
        self.best_frames.cancel()

    def turn_to(self, subject: str) -> None:
        def start() -> None:
            self._reset()
            self.subject.setText(subject)

        if unsaved := self.unsaved_work():
            form = Form(self, "Discard the enrollment in hand?", unsaved)
            form.accepted.connect(start)
            form.ask("Discard", form.accept, "danger")
        else:
            start()

    def unsaved_work(self) -> str | None:
        count = len(self.captures.cards)
        return f"Enroll holds {counted(count, 'capture')} that will be lost." if count else None

    def refresh(self) -> None:
        cards, subject = list(self.captures.cards), self.subject.value
        work = partial(self._review, subject, cards, self.new_eye.isChecked())
        self._reviewing.replace(work, lambda found: self._show_review(cards, *found), self._fail)
        self._show_actions()

    def _review(
        self, subject: str, cards: list[CaptureCard], new_eye: bool
    ) -> tuple[Subject | None, list[Enrollment]]:
        try:
            existing = self.registry.subjects.get(subject) if subject else None
        except UnknownSubject:
            existing = None
        analyses, sides = [card.shot.analysis for card in cards], [card.chosen_side for card in cards]
        reviews = (
            self.registry.enrollment.review(subject, analyses, new_eye=new_eye, sides=sides) if cards else []
        )
        return existing, reviews

    def _show_review(
        self, cards: list[CaptureCard], existing: Subject | None, reviews: list[Enrollment]
    ) -> None:
        for capture, review in zip(cards, reviews, strict=True):
            capture.show_review(review)
        self._existing = existing
        for field in self.name, self.groups, self.pin, self.pin_again:
            field.setEnabled(existing is None)
        held = existing and f"{existing.name or existing.id}, who has {counted(existing.captures, 'capture')}"
        say(self.known, f"This id is enrolled. Saving adds to {held}." if held else "", Tone.INFO)
        self.new_eye.setVisible(
            self.new_eye.isChecked() or any(review.reason == "new_eye" for review in reviews)
        )
        self._show_actions()

    def _show_actions(self) -> None:
        ready = sum(capture.accepted for capture in self.captures.cards)
        self.save.setText(f"Save {counted(ready, 'capture')}" if ready else "Save")
        self.save.setEnabled(bool(ready) and not self._reviewing.busy)
        continuous = self.station.feed.continuous
        self.capture.setVisible(continuous)
        self.capture.setText("  Hold still…" if self.best_frames.running else "  Capture")
        self.live.setVisible(continuous and self.photo_area.held is not None)

    def _change_subject(self) -> None:
        """The confirmation of a new eye holds for one id only."""
        self.new_eye.setChecked(False)
        say(self.problem, "")
        self.refresh()

    def _take_change(self) -> None:
        if self.photo_area.held not in [capture.shot for capture in self.captures.cards]:
            self.photo_area.release()
        self.refresh()

    def _hold(self, shot: Shot) -> None:
        self.photo_area.hold(shot)
        self._show_actions()

    def _go_live(self) -> None:
        self.best_frames.cancel()
        self.photo_area.release()
        self._show_actions()

    def _open(self, chosen: list[ChosenPhoto]) -> None:
        if len(chosen) + len(self.captures.cards) > MOST_CAPTURES:
            say(
                self.problem,
                f"Add at most {MOST_CAPTURES} captures at once. For many subjects, use Import.",
                Tone.BAD,
            )
            return
        say(self.problem, "")
        work = self.station.with_engine(lambda: [shot for _, shot in attempt_each(analyze, chosen)])
        self.station.tasks.run(work, partial(self._take_shots, self._enrollment_number), self._fail)

    def _take_shots(self, number: int, shots: Sequence[Shot | Exception]) -> None:
        for shot in shots if number == self._enrollment_number else ():
            if isinstance(shot, Shot):
                self._add(shot)
            else:
                self._fail(shot)

    def _add(self, shot: Shot) -> None:
        if len(self.captures.cards) >= MOST_CAPTURES:
            say(self.problem, f"{MOST_CAPTURES} captures are waiting. Save or remove some first.", Tone.BAD)
            return
        self.captures.add(shot)
        if not (shot.frame and self.station.feed.continuous):
            self._hold(shot)

    def _capture(self) -> None:
        self._go_live()
        say(self.problem, "")
        self.best_frames.start()
        self._show_actions()

    def _take_frames(self, traced_frames: list[TracedFrame]) -> None:
        self._show_actions()
        if traced_frames:
            self.station.tasks.run(
                lambda: [Shot.of_frame(seen.frame, seen.overlay.analysis) for seen in traced_frames],
                partial(self._take_shots, self._enrollment_number),
            )
        else:
            quality = self.best_frames.last_quality
            cause = quality.message if quality else self.station.feed.problem
            say(self.problem, f"No frame was good enough to enroll. {cause}", Tone.BAD)

    def _save(self) -> None:
        if not self.subject.value:
            say(self.problem, "Enter the subject's id.", Tone.BAD)
            self.subject.setFocus()
        elif not self._existing and self.pin.value != self.pin_again.value:
            say(self.problem, "The two PINs differ. Have the subject type both again.", Tone.BAD)
            self.pin.selectAll()
            self.pin.setFocus()
        elif not self.consent.given.isChecked():
            say(self.problem, "Ask for the subject's consent, and confirm it above.", Tone.BAD)
            self.consent.given.setFocus()
        else:
            self._store([capture for capture in self.captures.cards if capture.accepted])

    def _store(self, cards: list[CaptureCard]) -> None:
        work = partial(
            self.registry.enrollment.enroll,
            self.subject.value,
            [capture.shot.analysis for capture in cards],
            consent=self.consent.text,
            name="" if self._existing else self.name.value,
            new_eye=self.new_eye.isChecked(),
            sides=[capture.chosen_side for capture in cards],
            all_or_nothing=True,
            groups=[self.groups.value] if self.groups.value and not self._existing else [],
            pin=None if self._existing else self.pin.value or None,
        )
        self._panel.setEnabled(False)
        self.station.supervision.run(work, partial(self._saved, cards), self._fail)

    def _saved(self, cards: list[CaptureCard], results: list[Enrollment]) -> None:
        self._panel.setEnabled(True)
        if refused := [result for result in results if not result.enrolled]:
            say(self.problem, f"Nothing was saved. {refused[0].message}", Tone.BAD)
            self.refresh()
            return
        source = self.station.feed.source
        if source and self.station.settings.delete_consumed:
            for frame in filter(None, (capture.shot.frame for capture in cards)):
                self.station.tasks.run(partial(source.discard, frame))
        self._reset()
        self.station.changed(f"Saved {counted(len(results), 'capture')} of {results[0].subject}.")

    def _fail(self, error: Exception) -> None:
        self._panel.setEnabled(True)
        say(self.problem, explain(error), Tone.BAD)
        self._show_actions()

    def _reset(self) -> None:
        self._enrollment_number += 1
        self.best_frames.cancel()
        self.captures.remove(self.captures.cards)
        for field in self.subject, self.name, self.groups, self.pin, self.pin_again:
            field.clear()
        self.consent.given.setChecked(False)
        self._change_subject()
        self.subject.setFocus()
