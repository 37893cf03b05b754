"""Inspect: any photograph, with each stage of its analysis as a layer."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap

from gui import theme
from gui.capture.feed import TracedFrame
from gui.capture.photo_area import PhotoArea
from gui.capture.shot import ChosenPhoto, Shot, analyze
from gui.export.traces import Selection, select
from gui.inspect.compare_dialog import CompareDialog
from gui.inspect.exporting import ask_formats, export_folder, export_shot
from gui.overlay.layers import COLORS, STANDARD_LAYERS, Layer
from gui.screen import Screen
from gui.station import Station
from gui.tasks import LatestTask, explain
from gui.widgets import files
from gui.widgets.controls import button, checkbox, icon_button, label, menu_button, paragraph
from gui.widgets.layout import STRETCH, card, column, row
from gui.widgets.photo_view import MAX_ZOOM, ZOOM_STEP
from gui.widgets.stepper import Stepper
from gui.wording.phrases import SIDES, counted

LAYER_NAMES = {
    Layer.DISC: "Optic disc",
    Layer.PROBABILITY: "Disc probability map",
    Layer.SEEDS: "Seeds",
    Layer.WINDOWS: "Moving windows",
    Layer.CENTERLINES: "Centerlines",
    Layer.WIDTHS: "Vessel widths",
    Layer.BRANCHES: "Ranked branches",
    Layer.TRIANGLES: "Triangles",
}
EXPORTS = {
    "PNG, at full resolution…": "png",
    "SVG, with vector overlay…": "svg",
    "PDF…": "pdf",
    "JSON…": "json",
    "CSV…": "csv",
}


def _swatch(layer: Layer) -> QIcon:
    pixmap = QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(theme.color("faint"), 3))
        painter.setBrush(QColor(COLORS[layer]))
        painter.drawEllipse(6, 8, 32, 32)
    return QIcon(pixmap)


def _facts(shot: Shot) -> str:
    analysis = shot.analysis
    trace, (width, height) = analysis.trace, analysis.size
    return "\n".join(
        [
            f"{width} × {height} pixels",
            f"{SIDES[analysis.side]} · quality {analysis.quality.score}",
            counted(len(trace.starts) - 1, "vessel"),
            counted(len(trace.branches), "branch", "branches"),
            *([] if analysis.disc else ["No optic disc in view"]),
        ]
    )


class InspectScreen(Screen):
    photo_area: PhotoArea

    def __init__(self, station: Station) -> None:
        super().__init__(station)
        self.photo_area = PhotoArea(station.tasks, station.feed, "to inspect it")
        self._traced: TracedFrame | None = None
        self._opening = LatestTask(station.tasks)
        self._selection = Selection([])
        self._build()
        self.photo_area.show_layers(self.layers)
        self.photo_area.picked.connect(self._open)
        self.photo_area.arrived.connect(self._hold_alone)
        self.stepper.stepped.connect(self._step_to)
        self.photo_area.frame_traced.connect(self._remember)
        self.photo_area.view.zoomed.connect(
            lambda zoom: self._fit.setText("Fit" if zoom == 1 else f"{zoom:.1f}×")
        )
        station.feed.changed.connect(self._go_live)
        self._show_actions()

    def _build(self) -> None:
        view = self.photo_area.view
        self.switches = {
            layer: checkbox(name, layer in STANDARD_LAYERS) for layer, name in LAYER_NAMES.items()
        }
        for layer, switch in self.switches.items():
            switch.setIcon(_swatch(layer))
            switch.toggled.connect(lambda: self.photo_area.show_layers(self.layers))
        self.facts = paragraph(role="muted")
        self.freeze = button("Freeze", self._freeze_or_go_live, icon="camera")
        self.export = menu_button(
            "Export", {text: partial(self._export, suffix) for text, suffix in EXPORTS.items()}, "export"
        )
        self.export_all = button("Export a folder…", self._export_all, icon="folder")
        self.compare = button("Compare with…", self._compare, icon="compare")
        self.stepper = Stepper("photograph")
        self._fit = button("Fit", partial(view.zoom_by, 1 / MAX_ZOOM))
        zoom = row(
            icon_button("Zoom out", partial(view.zoom_by, ZOOM_STEP**-2), "zoom-out", ""),
            (self._fit, 1),
            icon_button("Zoom in", partial(view.zoom_by, ZOOM_STEP**2), "zoom-in", ""),
            gap=6,
        )
        panel = card(
            column(label("Layers", "caption"), *self.switches.values(), gap=2),
            column(zoom, self.stepper, gap=6),
            self.facts,
            STRETCH,
            column(self.freeze, self.compare, self.export, self.export_all, gap=6),
            width=260,
        )
        folder = button("Open folder…", self._choose_folder, icon="folder")
        self.arrange("Inspect", row((view, 1), panel, gap=14), self.photo_area.controls, folder)

    @property
    def layers(self) -> Layer:
        return Layer(sum(layer.value for layer, switch in self.switches.items() if switch.isChecked()))

    def _choose_folder(self) -> None:
        if folder := files.choose_folder(self, "Choose a folder of photographs"):
            self._open([folder])

    def _open(self, chosen: list[ChosenPhoto]) -> None:
        if paths := [photo for photo in chosen if isinstance(photo, Path)]:
            self._opening.replace(partial(select, paths), self._browse)
        else:
            self._opening.replace(self.station.with_engine(partial(analyze, chosen[0])), self._hold_alone)

    def _browse(self, selection: Selection) -> None:
        if len(selection.photographs) > 1:
            self._selection = selection
            self._step_to(0)
        else:
            work = self.station.with_engine(partial(analyze, selection.photographs[0]))
            self._opening.replace(work, self._hold_alone)

    def _step_to(self, place: int) -> None:
        photographs = self._selection.photographs
        self.stepper.show_place(place, len(photographs))
        work = self.station.with_engine(partial(analyze, photographs[place]))
        self._opening.replace(work, self._hold, self._show_unreadable)

    def _show_unreadable(self, error: Exception) -> None:
        """The photograph before must not stay in view, under this one's number."""
        self.photo_area.release()
        self.photo_area.view.show_placeholder("warning", "This file cannot be shown", explain(error))
        self._show_actions()

    def _stop_browsing(self) -> None:
        self._selection = Selection([])
        self.stepper.show_place(0, 0)

    def _hold_alone(self, shot: Shot) -> None:
        self._stop_browsing()
        self._hold(shot)

    def _remember(self, traced: TracedFrame) -> None:
        self._traced = traced

    def _hold(self, shot: Shot) -> None:
        self.photo_area.hold(shot)
        if folders := [each for each in self._selection.folders if Path(shot.name).is_relative_to(each)]:
            self.photo_area.view.badge = str(Path(shot.name).relative_to(folders[0]))
        self._show_actions()

    def _freeze_or_go_live(self) -> None:
        if self.photo_area.held:
            self._go_live()
        elif seen := self._traced:
            self._opening.replace(partial(Shot.of_frame, seen.frame, seen.overlay.analysis), self._hold_alone)

    def _go_live(self) -> None:
        self._opening.cancel()
        self._traced = None
        self._stop_browsing()
        self.photo_area.release()
        self._show_actions()

    def _show_actions(self) -> None:
        shot = self.photo_area.held
        self.facts.setText(_facts(shot) if shot else "")
        self.export.setEnabled(shot is not None)
        self.compare.setEnabled(shot is not None)
        count = len(self._selection.photographs)
        self.export_all.setText(f"  Export all {count:,}…" if count else "  Export a folder…")
        self.export_all.setAccessibleName(self.export_all.text().strip())
        self.freeze.setVisible(self.station.feed.continuous)
        self.freeze.setText("  Back to live" if shot else "  Freeze this frame")

    def _export(self, suffix: str) -> None:
        if self.photo_area.held:
            export_shot(self, self.station, self.photo_area.held, self.layers, suffix)

    def _export_all(self) -> None:
        if self._selection.photographs:
            ask_formats(self, self.station, self.layers, self._selection)
        else:
            export_folder(self, self.station, self.layers)

    def _compare(self) -> None:
        shot = self.photo_area.held
        if shot and (other := files.choose_file(self, "Choose the other photograph", files.PHOTOGRAPHS)):
            CompareDialog(self, self.station, shot, other)
