"""Two photographs laid on each other, for a person to judge."""

from dataclasses import dataclass

import cv2
import numpy as np

from engine.arrays import Bytes, Floats, Mask
from engine.field.geometry import SIZE
from engine.matching.comparison import Alignment, Comparison, Probe
from engine.matching.template import Template

AGREEING_BGR = 212, 245, 69
MARK_RADIUS, SUBPIXEL_BITS = 1.1, 4
KNOTS = 32
"""A side's points at which an alignment is worked out. It is smooth enough to be interpolated between."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """Both working images, at one size, in the reference's pixels."""

    reference: Bytes
    probe: Bytes
    points: Floats
    """The reference's vessel points, in working pixels."""
    agreeing: Mask
    """Which of them lie on a vessel of the probe."""
    is_aligned: bool

    @classmethod
    def of(
        cls, images: tuple[Bytes, Bytes], probe: Probe, reference: Template, comparison: Comparison
    ) -> "Evidence":
        """`images` are the probe's and the reference's."""
        if comparison.alignment is None:
            return cls(images[1], images[0], reference.points, np.zeros(len(reference.points), bool), False)
        moved = aligned(images[0], comparison.alignment)
        return cls(images[1], moved, reference.points, probe.agreeing(reference, comparison), True)

    def marked(self, image: Bytes) -> Bytes:
        """A copy of either image with the agreeing points drawn in."""
        unit, drawn = 2**SUBPIXEL_BITS * len(image) / SIZE, image.copy()
        for point in np.round(self.points[self.agreeing] * unit).astype(int).tolist():
            cv2.circle(
                drawn, point, round(MARK_RADIUS * unit), AGREEING_BGR, cv2.FILLED, cv2.LINE_AA, SUBPIXEL_BITS
            )
        return drawn

    def blended(self, probe_share: float) -> Bytes:
        return np.asarray(
            cv2.addWeighted(self.reference, 1 - probe_share, self.probe, probe_share, 0), np.uint8
        )


def aligned(image: Bytes, alignment: Alignment) -> Bytes:
    """The probe's working image, or a reduction of it, in the reference's pixels."""
    side = len(image)
    # One knot beyond each edge, since resizing does not extrapolate.
    axis = (np.arange(-1, KNOTS + 1) + 0.5) * SIZE / KNOTS - 0.5
    knots = alignment.apply(np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2))
    origins = ((knots + 0.5) * side / SIZE - 0.5).astype(np.float32).reshape(KNOTS + 2, KNOTS + 2, 2)
    step = side // KNOTS
    dense = cv2.resize(origins, (side + 2 * step, side + 2 * step))[step:-step, step:-step]
    return np.asarray(cv2.remap(image, dense[..., 0], dense[..., 1], cv2.INTER_LINEAR), np.uint8)
