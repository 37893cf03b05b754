"""What the scores of all pairs say."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from engine import DEFAULT_FMR, engine_version, passing_score
from engine.arrays import Doubles, Ints, Mask
from engine.lab.evaluation.intervals import Estimate, SubjectBootstrap
from engine.lab.evaluation.rates import ErrorRates
from engine.lab.evaluation.scoring import Scores, numbered

LOOSER_THRESHOLDS = (1e-3, 1e-4, 1e-5)
"""Rates that a set of ordinary size can observe, which shows whether the stated FMR can be trusted."""


@dataclass(frozen=True)
class OperatingPoint:
    threshold: float
    score: float
    ftar: Estimate | None
    """Retakes, of all genuine pairs."""
    fnmr: Estimate | None
    """No-matches, of the genuine pairs that were not retakes."""
    frr: Estimate | None
    """Both together, of all genuine pairs."""
    fmr: Estimate | None
    """Matches, of the impostor pairs that were not retakes."""
    far: Estimate | None
    """The same matches, of all impostor pairs."""


class Results:
    def __init__(self, scores: Scores, left_out: list[str]) -> None:
        self.scores = scores
        self.left_out = left_out
        """Why each row of the labels that has no sample was left out."""
        self.eyes = numbered(sample.label.eye for sample in scores.samples)
        self.subjects = numbered(sample.label.subject for sample in scores.samples)
        self.genuine_pairs = int(scores.genuine.sum())
        self.impostor_pairs = len(scores.values) - self.genuine_pairs

    @cached_property
    def rates(self) -> ErrorRates | None:
        if not (self.genuine_pairs and self.impostor_pairs):
            return None
        return ErrorRates(self.scores.values[self.scores.genuine], self.scores.values[~self.scores.genuine])

    def summary(self) -> dict[str, Any]:
        scores, rates, default = self.scores, self.rates, self.operating_points[0]
        named = {name: getattr(default, name) for name in ("ftar", "fnmr", "frr", "fmr", "far")}
        return {
            "images": len(scores.samples),
            "left_out": len(self.left_out),
            "unfit_to_enroll": sum(not sample.quality.fit_to_enroll for sample in scores.samples),
            "genuine_pairs": self.genuine_pairs,
            "impostor_pairs": self.impostor_pairs,
            "threshold_fmr": DEFAULT_FMR,
            "false_matches": int((scores.matched & ~scores.genuine).sum()),
            "false_non_matches": int((scores.genuine & ~scores.matched).sum()),
            "genuine_retakes": int((scores.genuine & scores.retake).sum()),
            "impostor_retakes": int((~scores.genuine & scores.retake).sum()),
            **{name: estimate and estimate.rate for name, estimate in named.items()},
            "eer": rates.eer() if rates else None,
            "fnmr_at_fmr_1e-4": rates.fnmr_at(1e-4) if rates else None,
            "fnmr_at_no_false_match": rates.fnmr_at(0) if rates else None,
            "lowest_genuine": self._worst_score(genuine=True),
            "highest_impostor": self._worst_score(genuine=False),
            "engine": engine_version(),
        }

    @cached_property
    def operating_points(self) -> list[OperatingPoint]:
        """The default threshold, by the decisions themselves, and then looser ones, by score."""
        bootstrap = SubjectBootstrap(self.eyes, self.subjects)

        def point(threshold: float, matched: Mask) -> OperatingPoint:
            def pairs(chosen: Mask) -> Ints:
                return self.scores.pairs(np.flatnonzero(chosen))

            genuine, retake = self.scores.genuine, self.scores.retake & ~matched
            retakes, false_matches = pairs(genuine & retake), pairs(~genuine & matched)
            return OperatingPoint(
                threshold,
                passing_score(threshold),
                ftar=bootstrap.of_genuine(retakes),
                fnmr=bootstrap.of_genuine(pairs(genuine & ~matched & ~retake), left_out=retakes),
                frr=bootstrap.of_genuine(pairs(genuine & ~matched)),
                fmr=bootstrap.of_impostors(false_matches, left_out=pairs(~genuine & retake)),
                far=bootstrap.of_impostors(false_matches),
            )

        looser = [point(fmr, self.scores.values >= passing_score(fmr)) for fmr in reversed(LOOSER_THRESHOLDS)]
        return [point(DEFAULT_FMR, self.scores.matched), *looser]

    def identification_rates(self) -> Doubles:
        """The share of probes whose own eye is within each rank, with each eye's first image enrolled.

        A tie counts against the probe. Empty when no eye has a second image.
        """
        gallery = np.unique(self.eyes, return_index=True)[1]
        probes = np.setdiff1d(np.arange(len(self.eyes)), gallery)
        if not len(probes):
            return np.zeros(0)
        ranks = []
        for probe in probes:
            row = self.scores.values[self.scores.entries(probe, gallery)]
            ranks.append(np.count_nonzero(row >= row[self.eyes[probe]]))
        return np.asarray(np.bincount(ranks, minlength=len(gallery) + 1)[1:].cumsum() / len(probes))

    def worst(self, genuine: bool, count: int) -> Ints:
        """The entries of the lowest genuine, or highest impostor, scores; the worst first."""
        badness = np.where(
            self.scores.genuine == genuine, self.scores.values * (-1 if genuine else 1), -np.inf
        )
        count = min(count, self.genuine_pairs if genuine else self.impostor_pairs)
        entries = np.argpartition(badness, -count)[len(badness) - count :]
        return entries[np.argsort(-badness[entries])].astype(np.int32)

    def _worst_score(self, genuine: bool) -> float | None:
        entries = self.worst(genuine, 1)
        return round(float(self.scores.values[entries[0]]), 3) if len(entries) else None
