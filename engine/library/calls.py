"""The library's two functions."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import engine
from engine.capture.photograph import Photograph
from engine.capture.pixels import to_bgr
from engine.errors import ImageError
from engine.library.analysis import Analysis, in_photograph
from engine.matching.decision import DEFAULT_FMR, Decision
from engine.matching.poses import Pose

__all__ = ["ImageError", "Result", "compare", "extract"]

Image = str | os.PathLike[str] | NDArray[Any]
LOOSEST, STRICTEST = 1e-4, 1e-9
"""The false match rates between which a threshold may lie."""


@dataclass(frozen=True)
class Result:
    """Whether two photographs show one eye. It is true only for a match."""

    decision: Decision
    """Equal to "match", "no_match" or "retake"."""
    score: float
    """Zero or more. Higher is more alike."""
    fmr: float
    """The estimated chance that another eye scores as high."""
    reason: str | None
    """Why it is no match, as a short code."""
    message: str
    pose: Pose | None
    """How the first picture lies against the second, if they match."""
    replay: bool
    """Whether the two are copies of one photograph."""

    def __bool__(self) -> bool:
        return self.decision is Decision.MATCH


def extract(image: Image) -> Analysis:
    """Find the disc, vessels and branches in an image file, or in an array of gray, RGB or BGR pixels.

    Raises ImageError if it is no picture. A picture of something else has quality 0, and matches nothing.
    """
    if isinstance(image, np.ndarray):
        return in_photograph(engine.extract(_photograph(image)))
    if isinstance(image, str | os.PathLike):
        return in_photograph(engine.extract_file(Path(image)))
    raise TypeError(f"Give a path or a NumPy array, not {type(image).__name__}.")


def compare(a: Image | Analysis, b: Image | Analysis, *, threshold: float = DEFAULT_FMR) -> Result:
    """Say whether two photographs show the same eye, at a false match rate of `threshold`."""
    if not STRICTEST <= threshold <= LOOSEST:
        raise ValueError(
            f"The threshold is a false match rate from {STRICTEST} to {LOOSEST}, not {threshold}."
        )
    probe, reference = ((each if isinstance(each, Analysis) else extract(each))._working for each in (a, b))
    comparison = engine.Probe(probe.template).compare(reference.template)
    result = engine.decide([comparison], probe.quality, reference.quality, threshold=threshold)
    alignment = comparison.alignment if result.decision is Decision.MATCH else None
    replay = engine.is_copy(probe, reference, alignment)
    score = float(result.score)
    return Result(result.decision, score, result.fmr, result.reason, result.message, result.pose, replay)


def _photograph(pixels: NDArray[Any]) -> Photograph:
    """OpenCV puts blue first, and other libraries red. A retina has more red than blue, which tells which."""
    if pixels.dtype.kind not in "buif":
        raise ImageError(f"An array of {pixels.dtype} is not a picture. Give rows of pixels.")
    colors = to_bgr(pixels)
    first, _, last = colors[::4, ::4].sum(axis=(0, 1), dtype=np.int64)
    return Photograph.from_pixels(np.ascontiguousarray(colors[..., ::-1] if first > last else colors))
