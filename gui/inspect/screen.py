"""Inspect: any photograph, with each stage of its analysis as a layer."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap

from gui import theme
from gui.capture.feed import Sighting
from gui.capture.shot import Pick, Shot, analyze
from gui.capture.stage import Stage
from gui.inspect.exporting import ask_formats, export_folder, export_shot
from gui.overlay.layers import COLORS, STANDARD_LAYERS, Layer
from gui.screen import Screen
from gui.station import Station
from gui.tasks import Latest
from gui.widgets.controls import button, checkbox, icon_button, label, menu_button, paragraph
from gui.widgets.layout import STRETCH, card, column, row
from gui.widgets.photo_view import MAX_ZOOM, ZOOM_STEP
from gui.wording import SIDES, counted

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
    stage: Stage

    def __init__(self, station: Station) -> None:
        super().__init__(station)
        self.stage = Stage(station, "to inspect it")
        self._sighting: Sighting | None = None
        self._opening = Latest(station.tasks)
        self._build()
        self.stage.show_layers(self.layers)
        self.stage.picked.connect(self._open)
        self.stage.arrived.connect(self._hold)
        self.stage.sighted.connect(self._remember)
        self.stage.view.zoomed.connect(lambda zoom: self._fit.setText("Fit" if zoom == 1 else f"{zoom:.1f}×"))
        station.feed.changed.connect(self._go_live)
        self._show_actions()

    def _build(self) -> None:
        view = self.stage.view
        self.switches = {
            layer: checkbox(name, layer in STANDARD_LAYERS) for layer, name in LAYER_NAMES.items()
        }
        for layer, switch in self.switches.items():
            switch.setIcon(_swatch(layer))
            switch.toggled.connect(lambda: self.stage.show_layers(self.layers))
        self.facts = paragraph(role="muted")
        self.freeze = button("Freeze", self._freeze_or_go_live, icon="camera")
        self.export = menu_button(
            "Export", {text: partial(self._export, suffix) for text, suffix in EXPORTS.items()}, "export"
        )
        self.export_all = button(
            "Export a folder…", lambda: export_folder(self, self.station, self.layers), icon="folder"
        )
        self._fit = button("Fit", partial(view.zoom_by, 1 / MAX_ZOOM))
        zoom = row(
            icon_button("Zoom out", partial(view.zoom_by, ZOOM_STEP**-2), "zoom-out", ""),
            (self._fit, 1),
            icon_button("Zoom in", partial(view.zoom_by, ZOOM_STEP**2), "zoom-in", ""),
            gap=6,
        )
        panel = card(
            column(label("Layers", "caption"), *self.switches.values(), gap=2),
            zoom,
            self.facts,
            STRETCH,
            column(self.freeze, self.export, self.export_all, gap=6),
            width=260,
        )
        self.arrange("Inspect", row((view, 1), panel, gap=14), self.stage.controls)

    @property
    def layers(self) -> Layer:
        return Layer(sum(layer.value for layer, switch in self.switches.items() if switch.isChecked()))

    def _open(self, picks: list[Pick]) -> None:
        if len(picks) > 1:
            ask_formats(self, self.station, self.layers, [pick for pick in picks if isinstance(pick, Path)])
        else:
            self._opening.replace(self.station.with_engine(partial(analyze, picks[0])), self._hold)

    def _remember(self, sighting: Sighting) -> None:
        self._sighting = sighting

    def _hold(self, shot: Shot) -> None:
        self.stage.hold(shot)
        self._show_actions()

    def _freeze_or_go_live(self) -> None:
        if self.stage.held:
            self._go_live()
        elif seen := self._sighting:
            self._opening.replace(partial(Shot.of_frame, seen.frame, seen.overlay.analysis), self._hold)

    def _go_live(self) -> None:
        self._opening.cancel()
        self._sighting = None
        self.stage.release()
        self._show_actions()

    def _show_actions(self) -> None:
        shot = self.stage.held
        self.facts.setText(_facts(shot) if shot else "")
        self.export.setEnabled(shot is not None)
        self.freeze.setVisible(self.station.feed.continuous)
        self.freeze.setText("  Back to live" if shot else "  Freeze this frame")

    def _export(self, suffix: str) -> None:
        if self.stage.held:
            export_shot(self, self.station, self.stage.held, self.layers, suffix)
