"""`retinaid trace`: the disc, vessels and branches of photographs, as pictures or data."""

from contextlib import closing
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Annotated

import typer

from cli import output, wildcards
from gui.overlay.layers import Layer


def trace(
    images: Annotated[
        list[Path],
        typer.Argument(metavar="IMAGE_OR_FOLDER...", help="Photographs, poor ones too, or folders of them."),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to. It is made if need be.")],
    formats: Annotated[
        str, typer.Option("--format", metavar="LIST", help="Any of png,svg,pdf,json,csv.")
    ] = "png",
    layers: Annotated[
        str,
        typer.Option(
            metavar="LIST",
            help="What pictures show: all, or any of "
            "disc,probability,seeds,windows,centerlines,widths,branches,triangles.",
        ),
    ] = "disc,centerlines,widths,branches",
) -> None:
    """Trace photographs, and write DIR/<image stem>.<format> and DIR/summary.csv. Needs no store.

    A folder's subfolders are mirrored in DIR. Only a photograph's own earlier traces are replaced: where a
    name is taken, -2, -3 and so on are added.

    A trace identifies the person, in any format. Protect it as you would the photograph.
    """
    from gui.export.origin import IDENTIFIES
    from gui.export.traces import export_traces, select

    wanted = _words(formats, "--format"), _layers(_words(layers, "--layers"))
    selection = select([Path(name) for name in wildcards.expanded(images)])
    results = export_traces(selection.photographs, out, *wanted, selection.folders)
    output.load_engine()
    code = output.Exit.DONE
    with closing(results):
        for result in output.progress(results, "Tracing", len(selection.photographs)):
            if result.error:
                output.failure(result.error, source=str(result.source))
                code = output.Exit.ERROR
                continue
            written = ", ".join(map(str, result.files))
            output.result({"source": result.source, "files": result.files}, f"{result.source}: {written}")
            if result.warning:
                output.note(f"Warning: {result.source}: {result.warning}")
    output.note(IDENTIFIES)
    output.finish([code])


def _words(text: str, option: str) -> list[str]:
    if words := list(dict.fromkeys(text.lower().replace(",", " ").split())):
        return words
    raise output.UsageError(f"{option} is empty. See: retinaid trace --help")


def _layers(names: list[str]) -> Layer:
    known = {name.lower(): layer for name, layer in Layer.__members__.items()} | {"all": ~Layer(0)}
    if unknown := [name for name in names if name not in known]:
        raise output.UsageError(f"There is no layer '{unknown[0]}'. The layers are {', '.join(known)}.")
    return reduce(or_, (known[name] for name in names))
