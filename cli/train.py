"""`retinaid train`."""

from enum import StrEnum
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from cli import output


class Stage(StrEnum):
    """In the order of training. Each is a module of engine.lab.training."""

    NETWORKS = "networks"
    OUTLINE = "outline"
    CALIBRATION = "calibration"
    PROJECTION = "projection"
    PATCHES = "patches"


def train(
    data: Annotated[
        Path,
        typer.Argument(exists=True, file_okay=False, help="A folder with identity/, disc/ and vessels/."),
    ],
    only: Annotated[
        list[Stage] | None, typer.Option(help="Rebuild this stage alone. May be repeated.")
    ] = None,
) -> None:
    """Rebuild the models and the score calibration in assets/, with fixed seeds. Takes about an hour."""
    stages = [stage for stage in Stage if not only or stage in only]
    if missing := [name for name in ("identity", "disc", "vessels") if not (data / name).is_dir()]:
        raise output.UsageError(f"{data} has no {missing[0]} folder. See docs/method.md for the layout.")
    if {Stage.NETWORKS, Stage.OUTLINE, Stage.PATCHES} & set(stages) and not (
        find_spec("torch") and find_spec("skimage")
    ):
        raise output.UsageError(
            'Training needs PyTorch. In the source folder, run: pip install -e ".[train]"'
        )
    for stage in stages:
        output.note(f"Training: {stage}")
        findings = import_module(f"engine.lab.training.{stage}").train(data) or []
        output.result({"stage": stage, "findings": findings}, [f"Rebuilt: {stage}", *findings])
