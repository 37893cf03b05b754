"""Compiles the kernels, or loads them from the cache, before the first photograph has to wait for that."""

from collections.abc import Callable

import cv2
import numpy as np

from engine.arrays import Bytes
from engine.capture.photograph import Photograph
from engine.disc.locate import locate_disc
from engine.disc.outline import outline_disc
from engine.disc.shape import Circle, Landmarks
from engine.extraction import extract
from engine.field.finding import find_fields
from engine.field.geometry import SIZE
from engine.field.vessels import vessel_image
from engine.matching.comparison import Probe
from engine.matching.template import BLANK, make_template
from engine.replay.aligned_hash import read_aligned_hash
from engine.search import project
from engine.search.shortlist import shortlist
from engine.tracing.tracer import trace_vessels


def warm_up(progress: Callable[[str, float], None] | None = None, searching: bool = True) -> None:
    """Run every stage on a drawn wheel. `progress` is told each stage's name, and the share that is done."""
    report = progress or (lambda stage, done: None)
    photograph, disc = Photograph.from_pixels(_wheel()), Circle(SIZE / 2, SIZE / 2, 36.0)
    report("Finding vessels", 0.0)
    field = find_fields(photograph)[0]
    vessels = vessel_image(field)
    report("Finding the disc", 0.15)
    locate_disc(field, vessels)
    outline_disc(field, vessels, disc)
    report("Tracing", 0.3)
    template = make_template(trace_vessels(vessels), Landmarks(disc, True, 9 + 0j), field.mask)
    read_aligned_hash(extract(photograph)).to_bytes()
    report("Matching", 0.6)
    probe = Probe(template)
    probe.agreeing(template, probe.compare(template))
    probe.compare(BLANK)  # the other poses
    if searching:
        report("Searching", 0.9)
        projection = project(template)[None]
        shortlist(projection, projection, 1)
    report("Ready", 1.0)


def _wheel() -> Bytes:
    middle = SIZE // 2
    wheel = np.zeros((SIZE, SIZE, 3), np.uint8)
    cv2.circle(wheel, (middle, middle), middle - 12, (40, 100, 200), -1)
    for angle in range(6):
        tip = (int(middle + 200 * np.cos(angle)), int(middle + 200 * np.sin(angle)))
        cv2.line(wheel, (middle, middle), tip, (30, 70, 170), 4)
    return wheel
