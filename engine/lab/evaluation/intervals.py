"""Confidence intervals. Pairs that share a person are not independent, so people are resampled."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engine.arrays import Doubles, Ints

RESAMPLES = 1000
"""Leaves 25 beyond each end of a 95% interval."""
NO_PAIRS = np.zeros((0, 2), np.int32)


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
    """Resamples subjects with replacement. A pair counts once for each way of drawing its subjects.

    Pairs are given as (n, 2) image numbers. A rate of no pairs is None.
    """

    def __init__(self, eyes: Ints, subjects: Ints) -> None:
        """Each image's eye and subject, numbered from 0. An eye belongs to its first image's subject."""
        owners = subjects[np.unique(eyes, return_index=True)[1]]
        self._subjects = np.unique(owners[eyes], return_inverse=True)[1]
        self._images = np.bincount(self._subjects)
        fellow_images = np.bincount(eyes)[eyes] - 1
        self._genuine = np.bincount(self._subjects, fellow_images) / 2
        self._fellow_eye = self._images * (self._images - 1) / 2 - self._genuine
        count = len(self._images)
        resamples = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)
        self._draws = np.vstack([np.ones(count), resamples])
        """How often each subject is drawn. The first row is the set itself."""

    def of_genuine(self, errors: Ints, left_out: Ints = NO_PAIRS) -> Estimate | None:
        """The share of errors among the genuine pairs that are not left out."""
        trials = np.count_nonzero(self._genuine - self._by_subjects(left_out).diagonal())
        return self._estimate(errors, self._draws @ self._genuine - self._counts(left_out), int(trials))

    def of_impostors(self, errors: Ints, left_out: Ints = NO_PAIRS) -> Estimate | None:
        draws, images = self._draws, self._images
        between = ((draws @ images) ** 2 - draws**2 @ images**2) / 2
        pairs = between + draws @ self._fellow_eye - self._counts(left_out)
        return self._estimate(errors, pairs, min(len(images) * (len(images) - 1) // 2, int(pairs[0])))

    def _by_subjects(self, pairs: Ints) -> Any:
        """How many of the pairs each two subjects have."""
        return csr_array((np.ones(len(pairs)), self._subjects[pairs].T), shape=(len(self._images),) * 2)

    def _counts(self, pairs: Ints) -> Doubles:
        """How often the pairs occur in each draw."""
        draws, counts = self._draws, self._by_subjects(pairs)
        return np.asarray(((draws @ counts) * draws).sum(axis=1) - (draws**2 - draws) @ counts.diagonal())

    def _estimate(self, errors: Ints, pairs: NDArray[Any], trials: int) -> Estimate | None:
        if not pairs[0]:
            return None
        if not len(errors):  # Resampling no errors gives none. ISO/IEC 19795-1's rule of three applies.
            return Estimate(0, int(pairs[0]), 0, 3 / max(trials, 3))
        rates = (self._counts(errors) / pairs.clip(1))[1:][pairs[1:] > 0]
        low, high = np.percentile(rates, [2.5, 97.5])
        return Estimate(len(errors), int(pairs[0]), float(low), float(high))
