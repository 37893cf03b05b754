"""Confidence intervals. Pairs that share a person are not independent, so people are resampled."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Doubles, Ints

RESAMPLES = 1000


@dataclass(frozen=True)
class Estimate:
    errors: int
    pairs: int
    low: float
    high: float
    """The ends of the 95% interval."""

    @property
    def rate(self) -> float:
        return self.errors / self.pairs


class SubjectBootstrap:
    """Resamples subjects with replacement. A pair counts once for each way of drawing its subjects."""

    def __init__(self, eyes: Ints, subjects: Ints) -> None:
        """Each image's eye and subject, numbered from 0. An eye belongs to its first image's subject."""
        owners = subjects[np.unique(eyes, return_index=True)[1]]
        self._subjects = np.unique(owners[eyes], return_inverse=True)[1]
        self._images = np.bincount(self._subjects)
        fellow_images = np.bincount(eyes)[eyes] - 1
        self._genuine = np.bincount(self._subjects, fellow_images) / 2
        self._fellow_eye = self._images * (self._images - 1) / 2 - self._genuine
        count = len(self._images)
        self._draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)

    def fnmr(self, misses: Ints) -> Estimate:
        """`misses` holds the (n, 2) image numbers of the genuine pairs that did not match."""
        trials = int(np.count_nonzero(self._genuine))
        return self._estimate(misses, int(self._genuine.sum()), self._draws @ self._genuine, trials)

    def fmr(self, false_matches: Ints) -> Estimate:
        def impostor_pairs(draws: NDArray[np.integer[Any]]) -> Doubles:
            between = ((draws @ self._images) ** 2 - draws**2 @ self._images**2) / 2
            return np.asarray(between + draws @ self._fellow_eye)

        count = len(self._images)
        pairs = int(impostor_pairs(np.ones(count, np.int32)))
        return self._estimate(false_matches, pairs, impostor_pairs(self._draws), count * (count - 1) // 2)

    def _estimate(self, errors: Ints, pairs: int, resampled_pairs: Doubles, trials: int) -> Estimate:
        if not len(errors):  # Resampling no errors gives none. ISO/IEC 19795-1's rule of three applies.
            return Estimate(0, pairs, 0, 3 / max(trials, 3))
        couples, counts = np.unique(self._subjects[errors], axis=0, return_counts=True)
        first, second = couples.T
        resampled_errors = np.array(
            [(draw[first] * np.where(first == second, 1, draw[second])) @ counts for draw in self._draws]
        )
        low, high = np.percentile(
            (resampled_errors / resampled_pairs.clip(1))[resampled_pairs > 0], [2.5, 97.5]
        )
        return Estimate(len(errors), pairs, float(low), float(high))
