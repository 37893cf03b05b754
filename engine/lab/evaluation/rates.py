"""Error rates from genuine and impostor scores. A score at or above the threshold matches."""

from bisect import bisect_left
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.arrays import Doubles


class ErrorRates:
    """Needs at least one score of each kind."""

    def __init__(self, genuine: ArrayLike, impostor: ArrayLike) -> None:
        self.genuine: NDArray[Any] = np.sort(genuine)
        self.impostor: NDArray[Any] = np.sort(impostor)

    def fmr(self, thresholds: ArrayLike) -> Doubles:
        return np.asarray(1 - _count_below(self.impostor, thresholds) / len(self.impostor))

    def fnmr(self, thresholds: ArrayLike) -> Doubles:
        return np.asarray(_count_below(self.genuine, thresholds) / len(self.genuine))

    def eer(self) -> float:
        """The mean of the two rates at the observed score where they are closest."""
        thresholds = np.concatenate(
            [self._around_crossing(scores) for scores in (self.genuine, self.impostor)]
        )
        thresholds.sort()
        fmr, fnmr = self.fmr(thresholds), self.fnmr(thresholds)
        closest = abs(fnmr - fmr).argmin()
        return float(fmr[closest] + fnmr[closest]) / 2

    def fnmr_at(self, fmr: float) -> float:
        """At the lowest threshold that lets no more than this share of impostors pass."""
        highest_refused = self.impostor[-1 - int(fmr * len(self.impostor) + 1e-9)]
        return float((self.genuine <= highest_refused).mean())

    def det(self) -> tuple[Doubles, Doubles]:
        """FMR and FNMR at each corner of the detection error trade-off, by rising threshold."""
        beyond = np.nextafter(max(self.genuine[-1], self.impostor[-1]), np.inf)
        thresholds = np.append(np.unique(self.genuine), beyond)
        return self.fmr(thresholds), self.fnmr(thresholds)

    def _around_crossing(self, scores: NDArray[Any]) -> NDArray[Any]:
        after = bisect_left(scores, True, key=lambda score: bool(self.fnmr(score) >= self.fmr(score)))
        return scores[max(after - 1, 0) : after + 1]


def _count_below(scores: NDArray[Any], thresholds: ArrayLike) -> NDArray[np.intp]:
    return np.asarray(np.searchsorted(scores, np.asarray(thresholds, scores.dtype)))
