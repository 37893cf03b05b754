"""A screen's photograph: the live source, or a still held in front of it."""

from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QKeySequence

from gui.capture.feed import Feed, TracedFrame
from gui.capture.shot import ChosenPhoto, Shot
from gui.capture.source_picker import SourcePicker
from gui.capture.viewfinder import Viewfinder, quality_hint
from gui.overlay.layers import PREVIEW_LAYERS, STANDARD_LAYERS, Layer
from gui.overlay.painter import Overlay
from gui.tasks import LatestTask, Tasks
from gui.widgets import files
from gui.widgets.controls import Choice, button
from gui.widgets.layout import boxed, row
from gui.widgets.picture import Picture


class PhotoArea(QObject):
    picked = Signal(list)
    """The ChosenPhotos of one dialog, drop or paste."""
    frame_traced = Signal(object)
    arrived = Signal(object)

    def __init__(self, tasks: Tasks, feed: Feed, purpose: str, *, several: bool = False) -> None:
        """`purpose` ends the sentence "Drop a photograph"."""
        super().__init__()
        self.view = Viewfinder(tasks)
        self.setParent(self.view)
        self.view.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.held: Shot | None = None
        self.active = False
        self.takes_files = True
        self._feed, self._purpose, self._several = feed, purpose, several
        self._layers, self._live_layers = STANDARD_LAYERS, PREVIEW_LAYERS
        self._sharpening = LatestTask(tasks)
        self.picker = SourcePicker(tasks, self._feed)
        self.picker.picked.connect(self._feed.open)
        self.synthetic_eye = Choice("Eye at the synthetic camera")
        self.synthetic_eye.activated.connect(self._present)
        self.opener = button("Add files…" if several else "Open file…", self._choose_files, icon="photograph")
        self.opener.setShortcut(QKeySequence.StandardKey.Open)
        self.opener.setToolTip("Ctrl+O")
        self.controls = boxed(row(self.synthetic_eye, self.picker, self.opener))
        self._feed.changed.connect(self._show_source)
        self._feed.problem_changed.connect(self._show_waiting)
        self._feed.previewed.connect(self._show_frame)
        self._feed.frame_traced.connect(self._show_traced)
        self._feed.arrived.connect(self._pass_on)

    def enter(self) -> None:
        self.active = True
        self._show_source()

    def leave(self) -> None:
        self.active = False
        self._show_waiting()

    def hold(self, shot: Shot) -> None:
        self.held = shot
        self.view.badge = ("Still · " if shot.frame and self._feed.continuous else "") + Path(shot.name).name
        self.view.show_layers(self._layers)
        self.view.show_picture(shot.picture, Overlay(shot.analysis))
        # A file that has gone meanwhile only stays less sharp.
        self._sharpening.replace(
            lambda: Picture.of(shot.read_whole()), self.view.show_next_frame, lambda _: None
        )
        self.view.show_hint(*quality_hint(shot.analysis.quality))

    def release(self) -> None:
        if self.held:
            self.held = None
            self._sharpening.cancel()
            self._show_waiting()

    def show_layers(self, layers: Layer) -> None:
        self._layers = self._live_layers = layers
        self.view.show_layers(layers)

    def allow_only_live(self) -> None:
        self.takes_files = False
        self.controls.setParent(self.view)
        self.controls.hide()

    def offer(self, chosen: list[ChosenPhoto]) -> None:
        if chosen and self.takes_files:
            if not self._feed.ready.is_set():
                self.view.show_hint("The photograph opens as soon as the engine is prepared")
            self.picked.emit(chosen)

    def _choose_files(self) -> None:
        self.offer([*files.choose_photographs(self.view, several=self._several)])

    def _present(self) -> None:
        if self._feed.synthetic:
            self._feed.synthetic.present(self.synthetic_eye.value)

    def _show_source(self) -> None:
        camera = self._feed.synthetic
        self.picker.show_source(self._feed.name)
        self.synthetic_eye.setVisible(camera is not None and self._feed.source is camera)
        if camera:
            eyes = [(f"At the camera: {name}", name) for name in camera.eyes]
            self.synthetic_eye.offer([("Nobody at the camera", None), *eyes])
            self.synthetic_eye.select(camera.presented)
        self._show_waiting()

    def _show_waiting(self) -> None:
        feed = self._feed
        if self.held:
            return
        self.view.badge = ""
        if feed.problem:
            self.view.show_placeholder("warning", "No picture from the source", feed.problem)
        elif not (feed.name or self.takes_files):
            self.view.show_placeholder("warning", "No source", "")
        elif not feed.name:
            ways = "You can also paste one, open a file, or choose a camera or watched folder above."
            self.view.show_placeholder("photograph", f"Drop a photograph {self._purpose}", ways)
        elif feed.source and not feed.continuous:
            self.view.show_placeholder("folder", "Waiting for a photograph", f"Watching {feed.name}")
        else:
            self.view.show_placeholder("camera", "Connecting…", "")

    @property
    def _is_live(self) -> bool:
        return self.active and self.held is None and not self._feed.problem

    def _show_frame(self, picture: Picture) -> None:
        if self._is_live:
            source = self._feed.source
            is_synthetic = source is self._feed.synthetic
            self.view.badge = (
                "Live · synthetic" if is_synthetic else "Live" if source and source.live else "Video"
            )
            self.view.show_next_frame(picture)

    def _pass_on(self, shot: Shot) -> None:
        if self.active:
            self.arrived.emit(shot)

    def _show_traced(self, traced: TracedFrame) -> None:
        if self._is_live and self.view.picture:
            quality = traced.overlay.analysis.quality
            self.view.layers = self._live_layers
            self.view.show_overlay(traced.overlay if quality.is_retina else None)
            self.view.show_hint(*quality_hint(quality))
        if self.active:
            self.frame_traced.emit(traced)
