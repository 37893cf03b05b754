"""Model-labels the identity sets: what any photograph of an eye shows clearly labels all of its photographs.

So the vessel network sees real shadow, haze and dirt, with the vessels that they hide.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from engine.arrays import Floats
from engine.disc.locate import locate_disc
from engine.field.geometry import SIZE, Field
from engine.field.vessels import vessel_image
from engine.lab.training.photographs import learnable_captures, read_field
from engine.lab.training.vessels import Example
from engine.matching.comparison import Probe
from engine.matching.template import Template, make_template
from engine.tracing.graph import Trace
from engine.tracing.tracer import trace_vessels

ALIGNED = 5.0
"""The score above which one capture may label another."""
RIM_BAND = 12
"""Pixels from the rim within which a line that runs along it is the rim's own shading."""
RICH = 0.025
"""The local share of clear vessel pixels at which a photograph is taken to show all that there is."""


@dataclass(frozen=True, eq=False)
class _View:
    field: Field
    template: Template
    vessels: Floats
    clarity: Floats
    """The local share of clear vessel pixels."""


def consensus_examples(data: Path) -> list[Example]:
    eyes = defaultdict(list)
    for path, eye in learnable_captures(data):
        eyes[eye].append(_view(read_field(path)))
    return [_example(view, views) for views in eyes.values() for view in views]


def _view(field: Field) -> _View:
    mirrors = [np.s_[::down, ::across] for down in (1, -1) for across in (1, -1)]
    mirrored = [
        replace(field, image=field.image[each].copy(), mask=field.mask[each].copy()) for each in mirrors
    ]
    gray = np.mean([vessel_image(each)[back] for each, back in zip(mirrored, mirrors, strict=True)], axis=0)
    image = gray.astype(np.uint8)
    trace = trace_vessels(image, edges=[field.outline])
    vessels = np.asarray((1 - gray / 255) * _near_vessels(trace, field), np.float32)
    clarity = cv2.GaussianBlur(np.clip(4 * vessels - 3, 0, 1), (0, 0), 28) * (field.mask > 0)
    template = make_template(trace, locate_disc(field, image).disc, field.mask)
    return _View(field, template, vessels, np.asarray(clarity, np.float32))


def _near_vessels(trace: Trace, field: Field) -> Floats:
    """1 around the traced vessels that are clear somewhere and do not run along the rim, else 0."""
    outward = trace.points - SIZE / 2
    along_rim = np.abs(np.cos(np.arctan2(outward[:, 1], outward[:, 0]) - trace.directions)) < 0.3
    kept = ~(along_rim & (np.hypot(*outward.T) > SIZE / 2 - RIM_BAND))
    for first, end in zip(trace.starts, trace.starts[1:], strict=False):
        kept[first:end] &= np.count_nonzero(trace.strengths[first:end] > 0.7) >= 4
    near = np.zeros(field.mask.shape, np.float32)
    for point, width in zip(trace.points[kept], trace.widths[kept], strict=True):
        cv2.circle(near, np.round(point).astype(int).tolist(), int(width / 2 + 2.5), 1, -1)
    return near


def _example(view: _View, siblings: list[_View]) -> Example:
    pixels = np.dstack(np.meshgrid(np.arange(SIZE), np.arange(SIZE)))
    total = (view.clarity + 1e-3) ** 2
    weighted, clarity = total * view.vessels, view.clarity
    for other in siblings:
        comparison = Probe(other.template).compare(view.template)
        if other is not view and comparison.alignment and comparison.score > ALIGNED:
            places = comparison.alignment.apply(pixels).astype(np.float32)
            seen, vessels = (
                cv2.remap(each, places[..., 0], places[..., 1], cv2.INTER_LINEAR)
                for each in (other.clarity, other.vessels)
            )
            weight = 0.5 * seen**2  # alignment is never exact, so a photograph's own view counts double
            total, weighted, clarity = total + weight, weighted + weight * vessels, np.maximum(clarity, seen)
    vessels = np.clip((weighted / total - 0.3) / 0.45, 0, 1)
    trust = np.clip(clarity / RICH, 0.15, 1)
    trust[np.hypot(*(pixels - SIZE / 2).T) > SIZE / 2 - RIM_BAND] = 1
    severity = float(np.clip(view.clarity.mean() / RICH, 0.1, 1))
    return Example(view.field, vessels.astype(np.float32), trust.astype(np.float32), severity)
