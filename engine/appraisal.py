"""Measures a capture, and then judges its quality from the measurements."""

from dataclasses import dataclass

import numpy as np

from engine.field.flattening import Flattened
from engine.quality import Cause, Quality
from engine.tracing.graph import Trace

CLEAR = 0.8
"""The strength above which a traced point is surely a vessel."""
SCORES = ((0, 500, 900, 2500, 5000), (0, 30, 40, 75, 100))
"""From pixels of clear vessel to the score. Lighting counts only through the vessels that it hides."""
GOOD = 60
"""From this score on, nothing needs putting right."""
LEAST_RETINA = -1.0
"""The locator's log odds."""


@dataclass(frozen=True)
class Measurements:
    clear_length: float
    """Working pixels of vessel that were traced with confidence."""
    retina: float
    """The locator's log odds that this is a retina."""
    area: float
    """The share of a round field that the photograph fills."""
    brightness: float
    """The median gray level."""
    shadow: float
    glare: float
    """Shares of the field that are far darker, and far brighter, than the rest."""
    contrast: float
    """The median local contrast, as a share of the gray level."""


def measure(flattened: Flattened, trace: Trace, retina: float) -> Measurements:
    inside = flattened.coverage > 0.5
    if not inside.any():
        return Measurements(0, retina, 0, 0, 0, 0, 0)
    lighting = np.sort(flattened.lighting[inside])
    brightness = float(lighting[len(lighting) // 2])
    return Measurements(
        clear_length=2.0 * int(np.count_nonzero(trace.strengths > CLEAR)),
        retina=retina,
        area=len(lighting) / (inside.size * np.pi / 4),
        brightness=brightness,
        shadow=float(lighting.searchsorted(0.45 * lighting[len(lighting) * 3 // 4])) / len(lighting),
        glare=1 - float(lighting.searchsorted(1.4 * brightness + 25)) / len(lighting),
        contrast=float(flattened.contrast[inside].mean()) / (brightness + 10),
    )


def judge(measured: Measurements) -> Quality:
    score = round(float(np.interp(measured.clear_length, *SCORES)))
    severities = {  # each reaches 1 where it begins to hide vessels
        Cause.DARK: 35 / (measured.brightness + 1),
        Cause.OVEREXPOSED: 60 / (256 - measured.brightness),
        Cause.GLARE: measured.glare / 0.08,
        Cause.TOO_LITTLE_VISIBLE: max(measured.shadow / 0.25, 0.6 / (measured.area + 0.01)),
        Cause.BLURRED: 1.0,
    }
    causes = sorted((cause for cause in severities if severities[cause] >= 1), key=lambda c: -severities[c])
    if len(causes) > 1:
        causes.remove(Cause.BLURRED)
    if measured.retina < LEAST_RETINA:
        exposure = [cause for cause in causes if cause in (Cause.DARK, Cause.OVEREXPOSED)]
        return Quality(0, (Cause.NOT_A_RETINA, *exposure))
    return Quality(score, tuple(causes) if score < GOOD else ())
