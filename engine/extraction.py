"""From a photograph to everything that is known about it."""

from dataclasses import dataclass, replace
from pathlib import Path

from engine.arrays import Bytes
from engine.capture.files import read_photograph
from engine.capture.photograph import Photograph, Side
from engine.disc.outline import outline_disc
from engine.disc.shape import Disc
from engine.field.finding import find_fields
from engine.field.geometry import Field
from engine.marks.erasing import without_drawn_lines
from engine.matching.comparison import Probe
from engine.matching.decision import Decision, decide
from engine.matching.template import BLANK, Template, make_template
from engine.quality import Cause, Quality, judge, measure
from engine.replay.photo_hash import photo_hash
from engine.survey import survey_field
from engine.tracing.graph import Trace
from engine.tracing.tracer import trace_vessels

MOST_ENLARGED = 1.25
"""A field that would be enlarged more than this from a reduced decoding is decoded again in full."""


@dataclass(frozen=True, eq=False)
class Analysis:
    """One result for the screen, the exports and the matcher. Places are in working pixels."""

    size: tuple[int, int]
    """The photograph's width and height."""
    field: Field
    vessel_image: Bytes
    disc: Disc | None
    """None unless it is sure."""
    trace: Trace
    side: Side
    quality: Quality
    template: Template
    photo_hash: bytes
    frame: int = 0
    """Which of the file's frames or pages this is, from 0."""


def extract(photograph: Photograph, *, known_retina: bool = False) -> Analysis:
    """Analyze any pixels. What is not a retina gets a template that matches nothing.

    `known_retina` is for a picture that has been accepted before: it always gets its template.
    """
    return _best_view(photograph, find_fields(photograph), known_retina)


def extract_file(path: Path) -> Analysis:
    """Raises ImageError if the file cannot be read."""
    photograph = read_photograph(path)
    fields = find_fields(photograph)
    if photograph.reduction > max(1, MOST_ENLARGED * min(fields[-1].scales)):
        return extract(read_photograph(path, full_size=True))
    return _best_view(photograph, fields, known_retina=False)


def _analyze(photograph: Photograph, field: Field, known_retina: bool) -> Analysis:
    seen = survey_field(field)
    field, vessels, landmarks = seen.field, seen.vessels, seen.overview.landmarks
    guess = landmarks.disc if landmarks.sure else None
    disc = outline_disc(seen.dark_vessels, vessels, guess) if guess else None
    edges = [field.outline, disc.outline] if disc else [field.outline]
    trace = trace_vessels(vessels, edges=edges)
    if (erased := without_drawn_lines(vessels, trace, seen.flattened.levels, field.mask)) is not None:
        vessels, trace = erased, trace_vessels(erased, edges=edges)
    quality = judge(measure(seen, trace))
    landmarks = replace(landmarks, disc=disc.circle) if disc else landmarks
    template = make_template(trace, landmarks, field.mask) if quality.is_retina or known_retina else BLANK
    side = landmarks.side if photograph.side is Side.UNKNOWN else photograph.side
    return Analysis(
        photograph.size, field, vessels, disc, trace, side, quality, template, photo_hash(seen.first_look)
    )


def _best_view(photograph: Photograph, fields: list[Field], known_retina: bool) -> Analysis:
    """A stereo pair, and a file with several frames, stand for their best view if all show one eye."""
    views = [_analyze(photograph, field, known_retina) for field in fields]
    for number, frame in enumerate(photograph.more, 1):
        views += [replace(_analyze(frame, field, known_retina), frame=number) for field in find_fields(frame)]
    best, *others = sorted(views, key=lambda view: (view.quality.score, view.template.richness), reverse=True)
    if _are_one_eye(best, others):
        return replace(best, quality=replace(best.quality, views=len(views)))
    return replace(
        best, quality=Quality(0, (Cause.SEVERAL_EYES,), len(views)), template=BLANK, side=Side.UNKNOWN
    )


def _are_one_eye(first: Analysis, others: list[Analysis]) -> bool:
    """Whether no view is known to be of another eye than the first."""
    probe = Probe(first.template)
    results = (decide([probe.compare(each.template)], each.quality) for each in others)
    return all(result.decision is not Decision.NO_MATCH for result in results)
