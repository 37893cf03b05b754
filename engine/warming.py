"""Compiles the kernels, or loads them from the cache, before the first photograph has to wait for that."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from operator import call

import cv2
import numpy as np

from engine.arrays import Bytes
from engine.batch import core_count, in_order
from engine.capture.photograph import Photograph
from engine.disc.locate import network_inputs
from engine.disc.outline import outline_disc
from engine.disc.shape import Circle, Landmarks
from engine.field.finding import find_fields
from engine.field.geometry import SIZE
from engine.kernels import is_cached
from engine.marks.erasing import without_drawn_lines
from engine.matching.alignment import align
from engine.matching.comparison import Probe
from engine.matching.samples import pack
from engine.matching.template import BLANK, Template
from engine.replay import grain
from engine.replay.photo_hash import photo_hash
from engine.survey import survey_field
from engine.tracing.following import follow_all
from engine.tracing.tracer import trace_vessels

MIDDLE = SIZE // 2
DISC = Circle(MIDDLE, MIDDLE, 36.0)
SPOKES = (0.0, 0.9, 2.1, 3.0, 4.4, 5.2)
"""The angles of the lines that stand for vessels. Uneven, so that the wheel fits itself in one way."""


@dataclass(frozen=True)
class Stage:
    name: str
    run: Callable[[], None]
    slowest: Callable[..., object]
    """Its kernel that takes longest to compile."""


def warm_up(progress: Callable[[str, float], None] | None = None, searching: bool = True) -> None:
    """Run every stage on a drawn wheel. `progress` is told each stage's name, and the share that is done."""
    report, stages = progress or (lambda stage, done: None), _stages(searching)
    # Numba compiles on one thread. So other processes fill the cache, and this one loads from it.
    apart = [stage for stage in stages if core_count() > 1 and not is_cached(stage.slowest)]
    with closing(
        in_order(call, [stage.run for stage in apart], min(core_count(), len(apart)), True)
    ) as compiled:
        for done, stage in enumerate(stages):
            report(stage.name, done / len(stages))
            if stage in apart:
                next(compiled)
            stage.run()
    report("Ready", 1.0)


def is_compiled(searching: bool = True) -> bool:
    """Whether `warm_up` will take only a moment."""
    return all(is_cached(stage.slowest) for stage in _stages(searching))


def _stages(searching: bool) -> list[Stage]:
    """The slowest to compile come first."""
    stages = [
        Stage("Matching", _match, align),
        Stage("Tracing", _trace, follow_all),
        Stage("Finding vessels", _survey, network_inputs),
    ]
    if searching:
        from engine.search.hits import hits_in

        stages.append(Stage("Searching", _search, hits_in))
    return stages


def _match() -> None:
    template = _wheel_template()
    probe = Probe(template)
    probe.agreeing(template, probe.compare(template))
    probe.compare(replace(template, samples=template.samples[:1]))  # the other poses


def _trace() -> None:
    wheel = _wheel()[..., 1].copy()
    without_drawn_lines(wheel, trace_vessels(wheel), np.zeros((SIZE, SIZE, 2), np.uint8), wheel)


def _survey() -> None:
    seen = survey_field(find_fields(Photograph.from_pixels(_wheel()))[0])
    outline_disc(seen.field, seen.vessels, DISC)
    photo_hash(seen.first_look)
    grain.signs(seen.field)
    grain.strengths(seen.field)


def _search() -> None:
    from engine.search import Index, search_entry
    from engine.search.searching import ALWAYS, Orders

    template = _wheel_template()
    entries = [search_entry(template)]
    for way, _ in ALWAYS:
        Orders(template, Index().extended(entries).extended(entries)).by(way)


def _wheel() -> Bytes:
    wheel = np.zeros((SIZE, SIZE, 3), np.uint8)
    cv2.circle(wheel, (MIDDLE, MIDDLE), MIDDLE - 12, (40, 100, 200), -1)
    for angle in SPOKES:
        tip = (int(MIDDLE + 200 * np.cos(angle)), int(MIDDLE + 200 * np.sin(angle)))
        cv2.line(wheel, (MIDDLE, MIDDLE), tip, (30, 70, 170), 4)
    return wheel


def _wheel_template() -> Template:
    angles, radii = (each.ravel().astype(np.float32) for each in np.meshgrid(SPOKES, np.arange(8, 200, 4)))
    points = MIDDLE + radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    samples = pack(points, angles % np.pi, np.ones_like(angles))
    return Template(samples, points[::25].copy(), Landmarks(DISC, True, 9 + 0j), ~BLANK.visible)
