"""From a template to the few bytes by which a gallery is ordered."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from engine.arrays import Floats
from engine.matching.template import Template
from engine.models import Model, load_model
from engine.search.isomap import Isomap
from engine.search.shortlist import PROJECTION_SIZE, Projections
from engine.search.signature import Anchor, Pattern, signatures

LENGTH = 480
"""Of every projection. Entries then have a standard deviation of 30, and hardly any are clipped."""


@dataclass(frozen=True, eq=False)
class Metric:
    """A Mahalanobis distance between signatures, in which two photographs of one eye differ little."""

    mean: Floats
    axes: Floats

    def __call__(self, rows: Floats) -> Floats:
        return unit_rows(np.vecmat(rows - self.mean, self.axes))  # for a few rows, quicker than one product


@dataclass(frozen=True, eq=False)
class Projector:
    metric: Metric
    isomap: Isomap

    def __call__(self, template: Template, anchors: Sequence[Anchor]) -> Projections:
        """One projection for each anchor, all zeros if the template has no usable disc."""
        pattern = Pattern.of(template)
        if pattern is None:
            return np.zeros((len(anchors), PROJECTION_SIZE), np.int8)
        points = self.metric(signatures([pattern.seen_from(anchor) for anchor in anchors]))
        return as_projections(self.isomap.project(points))

    def to_model(self) -> Model:
        arrays = {part.name: np.asarray(getattr(self.isomap, part.name)) for part in fields(Isomap)}
        halved = {"landmarks": self.isomap.landmarks, "axes": self.isomap.axes, "metric": self.metric.axes}
        return (
            arrays | {"mean": self.metric.mean} | {name: a.astype(np.float16) for name, a in halved.items()}
        )

    @classmethod
    def from_model(cls, model: Model) -> "Projector":
        landmarks, axes, metric = (model[name].astype(np.float32) for name in ("landmarks", "axes", "metric"))
        isomap = Isomap(
            landmarks,
            model["geodesics"],
            float(model["step"]),
            int(model["neighbors"]),
            model["reaches"],
            float(model["constant"]),
            model["column_means"],
            axes,
        )
        return cls(Metric(model["mean"], metric), isomap)


def project(template: Template) -> Projections:
    """The PROJECTION_SIZE bytes that a store keeps beside a template."""
    return np.asarray(shipped_projector()(template, [Anchor()])[0])


@functools.cache
def shipped_projector() -> Projector:
    return Projector.from_model(load_model("projection"))


def as_projections(points: Floats) -> Projections:
    return np.rint(LENGTH * unit_rows(points)).clip(-127, 127).astype(np.int8)


def unit_rows(rows: Floats) -> Floats:
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-12), np.float32)
