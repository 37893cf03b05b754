"""Exporting the photograph in view, or every photograph in a folder."""

import threading
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.capture.files import is_photograph_name
from gui.capture.shot import Shot
from gui.dialogs.batch import Batch, Refusal
from gui.export import FORMATS, export_traces, protect, write_trace
from gui.overlay.layers import Layer
from gui.station import Station
from gui.theme import Tone
from gui.widgets import files
from gui.widgets.controls import checkbox
from gui.widgets.form import Form
from gui.widgets.layout import STRETCH, row
from gui.wording import counted


def export_shot(parent: QWidget, station: Station, shot: Shot, layers: Layer, suffix: str) -> None:
    origin = Path(shot.name)
    if not (file := files.choose_destination(parent, "Export the trace", f"{origin.stem}-trace.{suffix}")):
        return

    def write() -> None:
        protect(origin, file)
        write_trace(file, shot.analysis, shot.read_whole().pixels, layers)

    station.tasks.run(write, lambda _: station.notify(f"Exported {file}."))


def export_folder(parent: QWidget, station: Station, layers: Layer) -> None:
    if folder := files.choose_folder(parent, "Choose a folder of photographs"):
        station.tasks.run(
            lambda: sorted(path for path in folder.iterdir() if is_photograph_name(path)),
            partial(ask_formats, parent, station, layers),
        )


def ask_formats(parent: QWidget, station: Station, layers: Layer, paths: list[Path]) -> None:
    if not paths:
        station.notify("That folder holds no photographs.", Tone.WARN)
        return
    size = counted(len(paths), "photograph")
    text = "Pictures show the layers that are switched on. Earlier exports of the same name are replaced."
    form = Form(parent, f"Export {size}", text)
    boxes = {name: checkbox(name.upper(), name == "png") for name in FORMATS}
    form.add(row(*boxes.values(), STRETCH))

    def job(out: Path, formats: list[str], cancel: threading.Event) -> Iterator[Refusal | None]:
        with closing(export_traces(paths, out, formats, layers)) as results:
            for result in results:
                yield Refusal(str(result.source), str(result.error)) if result.error else None
                if cancel.is_set():
                    return

    def submit() -> None:
        if not (formats := [name for name, box in boxes.items() if box.isChecked()]):
            form.fail("Choose at least one format.")
        elif out := files.choose_folder(form, "Choose where the traces go"):
            form.accept()
            Batch(parent, station, f"Exporting {size}", "exported", len(paths), partial(job, out, formats))

    form.ask("Choose destination…", submit)
