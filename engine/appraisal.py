"""Measures a capture, and then judges its quality from the measurements."""

from dataclasses import dataclass

import numpy as np

from engine.disc.locate import Overview
from engine.field.flattening import Flattened
from engine.quality import Cause, Quality
from engine.tracing.graph import Trace

CLEAR = 0.85
"""The strength above which a traced point is surely a vessel."""
SCORES = ((0, 420, 540, 1500, 2800), (0, 30, 40, 70, 100))
"""From pixels of clear vessel to the score."""
SEVERE = 2.0
"""A fault beyond this severity lowers the score, besides hiding vessels."""
GOOD = 60
"""From this score on, nothing needs putting right."""
LEAST_RETINA, PERHAPS_RETINA = -1.0, -3.5
"""The locator's log odds."""
WEB_LENGTH, WEB_GRAIN = 2200, 0.2
"""This much clear vessel, running every way, settles the locator's doubt about a view of the macula alone."""
LEAST_LENGTH_WITHOUT_DISC = 200
"""With no disc and less clear vessel than this, nothing shows that the picture is a retina."""
MOST_CONTRAST, MOST_CONTRAST_WITHOUT_DISC = 0.2, 0.075
"""No retina's detail is this strong against its brightness. Print and most scenes are stronger."""


@dataclass(frozen=True)
class Measurements:
    clear_length: float
    """Working pixels of vessel that were traced with confidence."""
    grain: float
    """How far the traces keep to one direction or two at right angles, as in print, from 0 to 1."""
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
        return Measurements(0, 0, overview.retina, False, 0, 0, 0, 0, 0)
    lighting = np.sort(flattened.lighting[inside])
    turns = np.exp(2j * trace.directions[::8])
    brightness = float(lighting[len(lighting) // 2])
    return Measurements(
        clear_length=2.0 * int(np.count_nonzero(trace.strengths > CLEAR)),
        grain=float(max(abs(turns.sum()), abs((turns * turns).sum()))) / max(len(turns), 1),
        retina=overview.retina,
        has_disc=overview.disc is not None,
        area=len(lighting) / (inside.size * np.pi / 4),
        brightness=brightness,
        shadow=float(lighting.searchsorted(0.45 * lighting[len(lighting) * 3 // 4])) / len(lighting),
        glare=1 - float(lighting.searchsorted(1.4 * brightness + 25)) / len(lighting),
        contrast=float(flattened.contrast[inside].mean()) / (brightness + 10),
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
    worst = max(severities.values())
    harsh = measured.contrast > (MOST_CONTRAST if measured.has_disc else MOST_CONTRAST_WITHOUT_DISC)
    empty = not measured.has_disc and measured.clear_length < LEAST_LENGTH_WITHOUT_DISC
    webbed = measured.clear_length > WEB_LENGTH and measured.grain < WEB_GRAIN
    if harsh or empty or measured.retina < (PERHAPS_RETINA if webbed else LEAST_RETINA):
        # A retina that is spoiled past recognition is better served by advice on what spoiled it.
        shown = [cause for cause in (Cause.DARK, Cause.OVEREXPOSED) if severities[cause] > SEVERE]
        if not shown and not harsh and measured.retina > PERHAPS_RETINA and (empty or worst > SEVERE):
            shown = causes[:1]
        return Quality(0, (*shown, Cause.NOT_A_RETINA))
    spared = min(1.0, SEVERE / worst)
    score = round(spared * float(np.interp(measured.clear_length, *SCORES)))
    return Quality(score, tuple(causes) if score < GOOD else ())
