"""`retinaid demo`: the whole product on synthetic eyes, in a store that is thrown away."""

from __future__ import annotations

import os
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cli import output

if TYPE_CHECKING:
    from engine.lab.synthetic import SyntheticEye
    from enrollment_db import Registry

SUBJECTS = [f"synthetic-{number:02}" for number in range(1, 7)]
STRANGER = "synthetic-stranger"
CONSENT = "A synthetic eye, which belongs to nobody"


@dataclass(frozen=True)
class Trial:
    title: str
    photograph: str
    claim: str | None
    """None searches everyone."""
    expected: str
    subject: str | None = None
    """Whom a match must name."""


TRIALS = [
    Trial("Genuine claim", "synthetic-01-later", "synthetic-01", "match", "synthetic-01"),
    Trial("Genuine claim", "synthetic-02-later", "synthetic-02", "match", "synthetic-02"),
    Trial("Impostor's claim", "synthetic-03-later", "synthetic-01", "no_match"),
    Trial("Impostor's claim", "synthetic-stranger-later", "synthetic-03", "no_match"),
    Trial("Photograph too dark", "synthetic-04-dark", "synthetic-04", "retake"),
    Trial("Search for a subject", "synthetic-05-later", None, "match", "synthetic-05"),
    Trial("Search for a stranger", "synthetic-stranger-later", None, "no_match"),
]


def demo(
    window: Annotated[bool, typer.Option(help="Afterward, open the window on the demo's store.")] = True,
    out: Annotated[
        Path | None,
        typer.Option(help="The folder for photographs and overlays. Default: in your cache folder."),
    ] = None,
) -> None:
    """Try RetinaID on synthetic eyes, in a scratch store."""
    import platformdirs

    from engine.lab.synthetic import SyntheticEye
    from enrollment_db import Registry

    output.note("RetinaID demo. Every eye here is synthetic, and your own store is not touched.")
    output.load_engine(searching=True)
    out = out or platformdirs.user_cache_path("retinaid") / "demo"
    eyes = {label: SyntheticEye(seed) for seed, label in enumerate([*SUBJECTS, STRANGER], 1)}
    photographs = _take_photographs(eyes, out / "photographs")
    with tempfile.TemporaryDirectory(prefix="retinaid-demo-") as scratch:
        store = Path(scratch, "demo.db")
        os.environ["RETINAID_KEY_FILE"] = str(Path(scratch, "demo.key"))
        with Registry.open(store) as registry:
            as_expected = [_enroll(registry, subject, photographs[subject]) for subject in SUBJECTS]
            as_expected += [_check(registry, trial, photographs[trial.photograph]) for trial in TRIALS]
        output.note(f"Photographs to try are in {out / 'photographs'}")
        _write_overlays([photographs[subject] for subject in SUBJECTS], out / "overlays")
        code = _show(store, eyes) if window else output.Exit.DONE
    output.finish([code if all(as_expected) else output.Exit.ERROR])


def _take_photographs(eyes: dict[str, SyntheticEye], folder: Path) -> dict[str, Path]:
    import cv2

    from engine.batch import in_order
    from engine.lab.synthetic import Conditions

    def take(shot: tuple[str, SyntheticEye, int | Conditions]) -> tuple[str, Path]:
        name, eye, capture = shot
        (folder / f"{name}.jpg").write_bytes(cv2.imencode(".jpg", eye.photograph(capture))[1].tobytes())
        return name, folder / f"{name}.jpg"

    folder.mkdir(parents=True, exist_ok=True)
    shots: list[tuple[str, SyntheticEye, int | Conditions]] = [
        *((label, eye, 0) for label, eye in eyes.items()),
        *((f"{label}-later", eye, 1) for label, eye in eyes.items()),
        ("synthetic-04-dark", eyes["synthetic-04"], Conditions(exposure=0.015, noise=3, blur=0.012)),
    ]
    return dict(in_order(take, shots))


def _enroll(registry: Registry, subject: str, photograph: Path) -> bool:
    from engine import extract_file

    (result,) = registry.enrollment.enroll(subject, [extract_file(photograph)], consent=CONSENT)
    fields = {"enrolled": result.enrolled, "side": result.side, "quality": result.quality}
    headline = (
        f"{result.side} eye, quality {result.quality}" if result.enrolled else f"REFUSED  {result.message}"
    )
    output.result({"source": photograph, "subject": subject, **fields}, f"Enroll {subject}: {headline}")
    return result.enrolled


def _check(registry: Registry, trial: Trial, photograph: Path) -> bool:
    from engine import extract_file

    start = time.perf_counter()
    probe = extract_file(photograph)
    check = registry.checks.verify(trial.claim, probe) if trial.claim else registry.checks.identify(probe)
    milliseconds = 1000 * (time.perf_counter() - start)
    as_expected = check.decision == trial.expected and trial.subject in (None, check.subject)
    headline = check.decision.replace("_", " ").upper() + ("" if as_expected else ", UNEXPECTEDLY")
    fields = ("decision", "subject", "score", "fmr", "replay", "reason", "message")
    output.result(
        {"source": photograph, "expected": trial.expected} | {name: getattr(check, name) for name in fields},
        [
            "",
            f"{trial.title}: {photograph.name} against {trial.claim or 'everyone'} ({milliseconds:.0f} ms)",
            f"  {headline}. {check.message}",
        ],
    )
    return as_expected


def _write_overlays(photographs: list[Path], folder: Path) -> None:
    from gui.export.traces import export_traces
    from gui.requirements import painting_problem

    if problem := painting_problem():
        output.note(problem)
    for exported in export_traces(photographs, folder, ["json"] if problem else ["png"]):
        if exported.error:
            raise exported.error
    output.note(f"Their {'traces' if problem else 'overlays'} are in {folder}")


def _show(store: Path, eyes: dict[str, SyntheticEye]) -> int:
    from engine.lab.synthetic import SyntheticCamera
    from gui.requirements import window_problem

    if problem := window_problem():
        output.note(problem)
        return output.Exit.DONE
    from gui.app import run

    output.note("Opening the window, with a synthetic camera. Close it to end the demo.")
    with SyntheticCamera(eyes) as camera:
        return run(store, demo=True, camera=camera)
