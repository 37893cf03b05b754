"""Model-labels the identity sets: what any photograph of an eye shows clearly labels all of its photographs.

So the networks see real shadow, haze and dirt, with the vessels and the discs that they hide.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from engine.arrays import Bytes, Floats
from engine.capture.photograph import Side
from engine.disc.locate import locate_disc, survey, thumbnail
from engine.disc.shape import Circle
from engine.field.geometry import SIZE, Field
from engine.field.vessels import vessel_image
from engine.lab.training.photographs import learnable_captures, read_field
from engine.lab.training.vessels import Example
from engine.matching.comparison import Alignment
from engine.matching.fitting import THOROUGH, Maps, distinct, upright_fits
from engine.matching.template import Template, make_template
from engine.tracing.graph import Trace
from engine.tracing.tracer import trace_vessels

ALIGNED = 5.0
"""The agreement above which one capture may label another."""
RIM_BAND = 12
"""Pixels from the rim within which a line that runs along it is the rim's own shading."""
SAME_DISC = 0.5
"""Radii within which guesses of one disc must lie, if they are to label it."""
RICH = 0.025
"""The local share of clear vessel pixels at which a photograph is taken to show all that there is."""


@dataclass(frozen=True, eq=False)
class _View:
    field: Field
    template: Template
    disc: Circle | None
    vessels: Floats
    clarity: Floats
    """The local share of clear vessel pixels."""


@dataclass(frozen=True, eq=False)
class Labeled:
    vessels: Example
    disc: Circle | None
    side: Side


def label_by_consensus(data: Path) -> list[Labeled]:
    eyes = defaultdict(list)
    for path, eye in learnable_captures(data):
        eyes[eye].append(_view(read_field(path)))
    labeled = []
    for eye, views in eyes.items():
        for view in views:
            siblings = _aligned(view, views)
            labeled.append(Labeled(_vessels(view, siblings), _disc(view, siblings), _side_in_name(eye)))
    return labeled


def _side_in_name(eye: str) -> Side:
    return (
        Side.RIGHT if eye.endswith(("OD", "R")) else Side.LEFT if eye.endswith(("OS", "L")) else Side.UNKNOWN
    )


def _aligned(view: _View, views: list[_View]) -> list[tuple[_View, Alignment]]:
    """The eye's other views, each with the way from this one's pixels to its own."""
    aligned = []
    for other in views:
        fits = upright_fits(Maps(other.template), Maps(view.template), THOROUGH) if other is not view else []
        aligned += [(other, Alignment(fit.warp)) for fit in distinct(fits)[:1] if fit.agreement > ALIGNED]
    return aligned


def _agreed_disc(small: Bytes) -> Circle | None:
    """The mean of the discs found in four mirror images, if at least three agree."""
    found = []
    for across, down in ((1, 1), (-1, 1), (1, -1), (-1, -1)):
        if disc := survey(np.ascontiguousarray(small[::down, ::across])).landmarks.disc:
            x, y = (SIZE - 1) / 2 + (np.array([disc.x, disc.y]) - (SIZE - 1) / 2) * (across, down)
            found.append((x, y, disc.radius))
    return _mean_circle(found) if len(found) >= 3 else None


def _disc(view: _View, siblings: list[tuple[_View, Alignment]]) -> Circle | None:
    """Where the eye's photographs agree that this one's disc is."""
    found = [astuple(view.disc)] if view.disc else []
    for other, alignment in siblings:
        if disc := other.disc:
            center, edge = alignment.inverse().apply([(disc.x, disc.y), (disc.x, disc.y + disc.radius)])
            found.append((*center, math.dist(center, edge)))
    return _mean_circle(found) if found else None


def _mean_circle(circles: Sequence[tuple[float, ...]]) -> Circle | None:
    mean = Circle(*np.mean(circles, axis=0))
    return mean if np.ptp(circles, axis=0).max() < SAME_DISC * mean.radius else None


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
    template = make_template(trace, locate_disc(field, image).landmarks, field.mask)
    disc = _agreed_disc(thumbnail(field.image, image, field.mask))
    return _View(field, template, disc, vessels, np.asarray(clarity, np.float32))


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


def _vessels(view: _View, siblings: list[tuple[_View, Alignment]]) -> Example:
    pixels = np.dstack(np.meshgrid(np.arange(SIZE), np.arange(SIZE)))
    total = (view.clarity + 1e-3) ** 2
    weighted, clarity = total * view.vessels, view.clarity
    for other, alignment in siblings:
        places = alignment.apply(pixels).astype(np.float32)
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
