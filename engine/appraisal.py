"""Measures a capture, and then judges its quality from the measurements."""

from dataclasses import dataclass

import cv2
import numpy as np

from engine.quality import Cause, Quality
from engine.survey import Survey
from engine.tracing.graph import Trace

CLEAR = 0.8
"""The strength above which a traced point is surely a vessel."""
SCORES = ((0, 420, 540, 1500, 2800), (0, 30, 40, 70, 100))
"""From pixels of clear vessel to the score."""
SEVERE = 2.0
"""A fault beyond this severity lowers the score, besides hiding vessels."""
GOOD = 60
"""From this score on, nothing needs putting right."""
LEAST_RETINA = -1.0
"""The locator's log odds, with a sure disc."""
LEAST_RETINA_WITHOUT_DISC = ((600, 1000), (2.0, 0.0))
"""By the length of clear vessel within a rim. Scenes that the locator is unsure of have little."""
PERHAPS_RETINA = -3.5
"""Down to these log odds, a round field that shows nothing may be a retina out of focus."""
EMPTY = 100
"""Pixels of clear vessel below which a picture shows nothing."""


@dataclass(frozen=True)
class Measurements:
    clear_length: float
    """Working pixels of vessel that were traced with confidence."""
    retina: float
    """The locator's log odds that this is a retina."""
    sure_disc: bool
    has_rim: bool
    area: float
    """The share of a round field that the photograph fills, before any shrinking."""
    brightness: float
    """The median gray level."""
    shadow: float
    glare: float
    """Shares of the field that are far darker, and far brighter, than the rest."""


def measure(seen: Survey, trace: Trace) -> Measurements:
    flattened, overview = seen.flattened, seen.overview
    inside = flattened.coverage > 0.5
    lighting = np.sort(flattened.lighting[inside]) if inside.any() else np.zeros(1)
    brightness = float(lighting[len(lighting) // 2])
    close_up = seen.shrinkage > 1  # the disc is then most of the picture, and neither glare nor shadow
    return Measurements(
        clear_length=2.0 * int(np.count_nonzero(trace.strengths > CLEAR)),
        retina=overview.retina,
        sure_disc=overview.landmarks.sure,
        has_rim=bool(cv2.contourArea(seen.field.outline) < 0.92 * np.ptp(seen.field.outline, axis=0).prod()),
        area=float(inside.mean()) / (np.pi / 4) * seen.shrinkage**2,
        brightness=brightness,
        shadow=0
        if close_up
        else float(lighting.searchsorted(0.45 * lighting[len(lighting) * 3 // 4])) / len(lighting),
        glare=0 if close_up else 1 - float(lighting.searchsorted(1.4 * brightness + 25)) / len(lighting),
    )


def judge(measured: Measurements) -> Quality:
    severities = {  # each reaches 1 where it begins to hide vessels
        Cause.DARK: 35 / (measured.brightness + 1),
        Cause.OVEREXPOSED: 60 / (256 - measured.brightness),
        Cause.GLARE: measured.glare / 0.08,
        Cause.TOO_LITTLE_VISIBLE: max(measured.shadow / 0.25, (0.7 / (measured.area + 0.01)) ** 2),
    }
    causes = sorted((cause for cause in severities if severities[cause] >= 1), key=lambda c: -severities[c])
    # Vessels that are missing from a well-lit field were lost to focus, motion or a cloudy lens.
    causes = causes or [Cause.BLURRED]
    if not _is_retina(measured):
        # A retina that is spoiled past recognition is better served by advice on what spoiled it.
        return Quality(
            0,
            (
                *(cause for cause in (Cause.DARK, Cause.OVEREXPOSED) if severities[cause] > SEVERE),
                Cause.NOT_A_RETINA,
            ),
        )
    spared = min(1.0, SEVERE / max(severities.values()))
    score = round(spared * float(np.interp(measured.clear_length, *SCORES)))
    return Quality(score, tuple(causes) if score < GOOD else ())


def _is_retina(measured: Measurements) -> bool:
    if measured.sure_disc:
        return measured.retina > LEAST_RETINA
    if measured.clear_length < EMPTY:
        return measured.has_rim and measured.retina > PERHAPS_RETINA
    return bool(
        measured.retina > np.interp(measured.clear_length * measured.has_rim, *LEAST_RETINA_WITHOUT_DISC)
    )
