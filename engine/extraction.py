"""From a photograph to everything that is known about it."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from engine.appraisal import judge, measure
from engine.arrays import Bytes
from engine.capture.files import read_photograph
from engine.capture.photograph import Photograph, Side
from engine.disc.locate import locate_disc
from engine.disc.outline import outline_disc
from engine.disc.shape import Disc
from engine.field.finding import find_field
from engine.field.flattening import flatten
from engine.field.geometry import Field
from engine.field.vessels import vessel_image
from engine.matching.replay import fingerprint
from engine.matching.template import BLANK, Template, make_template
from engine.quality import Quality
from engine.tracing.graph import Trace
from engine.tracing.tracer import trace_vessels

MOST_ENLARGED = 1.25
"""A field that would be enlarged more than this from a reduced decoding is decoded again in full."""

cv2.setNumThreads(1)  # photographs are spread over the cores, not the steps of one
# Once glibc has freed a block this large, it reuses smaller ones and stops mapping fresh pages for them.
np.empty(30 << 20, np.uint8)


@dataclass(frozen=True, eq=False)
class Analysis:
    """One result for the screen, the exports and the matcher. Places are in working pixels."""

    size: tuple[int, int]
    """The photograph's width and height."""
    field: Field
    vessel_image: Bytes
    disc: Disc | None
    trace: Trace
    side: Side
    quality: Quality
    template: Template
    fingerprint: bytes


def extract(photograph: Photograph) -> Analysis:
    """Analyze any pixels. What is not a retina gets a template that matches nothing."""
    return _analyze(photograph, find_field(photograph))


def extract_file(path: Path) -> Analysis:
    """Raises ImageError if the file cannot be read."""
    photograph = read_photograph(path)
    field = find_field(photograph)
    if photograph.reduction > max(1, MOST_ENLARGED * field.scale):
        return extract(read_photograph(path, full_size=True))
    return _analyze(photograph, field)


def _analyze(photograph: Photograph, field: Field) -> Analysis:
    flattened = flatten(field.image, field.mask)
    vessels = vessel_image(field, flattened)
    overview = locate_disc(field, vessels)
    disc = outline_disc(field, vessels, overview.disc) if overview.disc else None
    trace = trace_vessels(vessels, edges=[field.outline, disc.outline] if disc else [field.outline])
    quality = judge(measure(flattened, trace, overview))
    template = make_template(trace, disc.circle if disc else None, field.mask) if quality.is_retina else BLANK
    side = overview.side if photograph.side is Side.UNKNOWN else photograph.side
    return Analysis(
        photograph.size,
        field,
        vessels,
        disc,
        trace,
        side,
        quality,
        template,
        fingerprint(flattened),
    )
