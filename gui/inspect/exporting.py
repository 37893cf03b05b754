"""Exporting the photograph in view, or every photograph in a folder."""

import threading
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from gui.capture.shot import Shot
from gui.dialogs.batch import BatchDialog, Refusal
from gui.export.naming import FORMATS, SUMMARY
from gui.export.origin import IDENTIFIES, warning_of
from gui.export.traces import Selection, export_traces, select, write_trace
from gui.overlay.layers import Layer
from gui.station import Station
from gui.theme import Tone
from gui.widgets import files
from gui.widgets.controls import checkbox, paragraph
from gui.widgets.form import Form
from gui.widgets.layout import STRETCH, row
from gui.wording.phrases import counted


def export_shot(parent: QWidget, station: Station, shot: Shot, layers: Layer, suffix: str) -> None:
    origin = Path(shot.name)
    if not (file := files.choose_destination(parent, "Export the trace", f"{origin.stem}-trace.{suffix}")):
        return
    warning = warning_of(shot.analysis)
    news = " ".join(filter(None, [f"Exported {file}.", warning, IDENTIFIES]))
    station.tasks.run(
        lambda: write_trace(
            file, origin if origin.is_file() else None, shot.analysis, shot.read_whole(), layers
        ),
        lambda _: station.notify(news, Tone.WARN if warning else Tone.GOOD),
    )


def export_folder(parent: QWidget, station: Station, layers: Layer) -> None:
    if folder := files.choose_folder(parent, "Choose a folder of photographs"):
        station.tasks.run(partial(select, [folder]), partial(ask_formats, parent, station, layers))


def ask_formats(parent: QWidget, station: Station, layers: Layer, selection: Selection) -> None:
    total = len(selection.photographs)
    size = counted(total, "photograph")
    text = (
        f"Subfolders are mirrored, and {SUMMARY} lists every photograph. Pictures show the layers that are "
        "switched on. Only a photograph's own earlier traces are replaced."
    )
    form = Form(parent, f"Export {size}", text)
    boxes = {name: checkbox(name.upper(), name == "png") for name in FORMATS}
    form.add(row(*boxes.values(), STRETCH), paragraph(IDENTIFIES))

    def job(out: Path, formats: list[str], cancel: threading.Event) -> Iterator[Refusal | None]:
        flagged = 0
        with closing(
            export_traces(selection.photographs, out, formats, layers, selection.folders)
        ) as results:
            for result in results:
                yield Refusal(str(result.source), str(result.error)) if result.error else None
                flagged += bool(result.warning)
                if cancel.is_set():
                    break
        news = f"{out / SUMMARY} lists the traces"
        news += f", and flags {flagged:,} as poor or empty." if flagged else "."
        station.tasks.post(station.notify, news, Tone.WARN if flagged else Tone.INFO)

    def submit() -> None:
        if not (formats := [name for name, box in boxes.items() if box.isChecked()]):
            form.fail("Choose at least one format.")
        elif out := files.choose_folder(form, "Choose where the traces go"):
            form.accept()
            BatchDialog(parent, station, f"Exporting {size}", "exported", total, partial(job, out, formats))

    form.ask("Choose destination…", submit)
