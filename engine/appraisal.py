"""Measures a capture, and then judges its quality from the measurements."""

from dataclasses import dataclass

import numpy as np

from engine.disc.locate import Overview
from engine.field.flattening import Flattened
from engine.quality import Cause, Quality
from engine.tracing.graph import Trace

CLEAR = 0.85
"""The strength above which a traced point is surely a vessel."""
SCORES = ((0, 500, 680, 1500, 2800), (0, 30, 40, 70, 100))
"""From pixels of clear vessel to the score."""
SEVERE = 2.0
"""A fault beyond this severity lowers the score, besides hiding vessels."""
GOOD = 60
"""From this score on, nothing needs putting right."""
LEAST_RETINA = -1.0
"""The locator's log odds."""
LEAST_LENGTH_WITHOUT_DISC = 200
MOST_CONTRAST, MOST_CONTRAST_WITHOUT_DISC = 0.2, 0.075
"""No retina's detail is this strong against its brightness. Print and most scenes are stronger."""


@dataclass(frozen=True)
class Measurements:
    clear_length: float
    """Working pixels of vessel that were traced with confidence."""
    retina: float
    """The locator's log odds that this is a retina."""
    has_disc: bool
    area: float
    """The share of a round field that the photograph fills."""
    brightness: float
    """The median gray level."""
    shadow: float
    glare: float
    """Shares of the field that are far darker, and far brighter, than the rest."""
    contrast: float
    """The mean local contrast, as a share of the gray level."""


def measure(flattened: Flattened, trace: Trace, overview: Overview) -> Measurements:
    inside = flattened.coverage > 0.5
    if not inside.any():
        return Measurements(0, overview.retina, False, 0, 0, 0, 0, 0)
    lighting = np.sort(flattened.lighting[inside])
    brightness = float(lighting[len(lighting) // 2])
    return Measurements(
        clear_length=2.0 * int(np.count_nonzero(trace.strengths > CLEAR)),
        retina=overview.retina,
        has_disc=overview.disc is not None,
        area=len(lighting) / (inside.size * np.pi / 4),
        brightness=brightness,
        shadow=float(lighting.searchsorted(0.45 * lighting[len(lighting) * 3 // 4])) / len(lighting),
        glare=1 - float(lighting.searchsorted(1.4 * brightness + 25)) / len(lighting),
        contrast=float(flattened.contrast[inside].mean()) / (brightness + 10),
    )


def _is_retina(measured: Measurements) -> bool:
    """Without a disc to vouch for it, a picture must also have vessels, and a retina's gentle contrast."""
    if measured.has_disc:
        return measured.retina >= LEAST_RETINA and measured.contrast <= MOST_CONTRAST
    gentle = measured.contrast <= MOST_CONTRAST_WITHOUT_DISC
    return measured.retina >= LEAST_RETINA and gentle and measured.clear_length >= LEAST_LENGTH_WITHOUT_DISC


def judge(measured: Measurements) -> Quality:
    severities = {  # each reaches 1 where it begins to hide vessels
        Cause.DARK: 35 / (measured.brightness + 1),
        Cause.OVEREXPOSED: 60 / (256 - measured.brightness),
        Cause.GLARE: measured.glare / 0.08,
        Cause.TOO_LITTLE_VISIBLE: max(measured.shadow / 0.25, 0.6 / (measured.area + 0.01)),
    }
    causes = sorted((cause for cause in severities if severities[cause] >= 1), key=lambda c: -severities[c])
    if not _is_retina(measured):
        blinding = [cause for cause in (Cause.DARK, Cause.OVEREXPOSED) if severities[cause] > SEVERE]
        return Quality(0, (*blinding, Cause.NOT_A_RETINA))
    spared = min(1.0, SEVERE / max(severities.values()))
    score = round(spared * float(np.interp(measured.clear_length, *SCORES)))
    # Vessels that are missing from a well-lit field were lost to focus, motion or a cloudy lens.
    return Quality(score, tuple(causes or [Cause.BLURRED]) if score < GOOD else ())
