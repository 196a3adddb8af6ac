"""The grades that a place may have, from its kriged grade and from how kriging fared elsewhere."""

from dataclasses import dataclass

import numpy as np
import scipy

from ..kernels import kernel
from .anamorphosis import Anamorphosis

LOW, HIGH = 0.1, 0.9  # the ends of a range
MOST_GAIN = 1.3  # holes are aimed at ore, so they overrate the ground that lies beside them


@dataclass(frozen=True)
class Estimates:
    """At targets of one domain. Variances and errors are in normal scores."""

    anamorphosis: Anamorphosis
    grade: np.ndarray
    evenness: np.ndarray  # the log of the typical over the mean grade; low if one sample carries it
    remoteness: np.ndarray  # 0 at a sample, 0.5 at the hole spacing, and 1 far away
    variance: np.ndarray
    within: float  # the variance of points within a block
    errors: np.ndarray | None = None  # (targets, realisations), of that variance
    broad: np.ndarray | None = None  # the same of a field of variance 1, which spans whole holes

    @property
    def terms(self) -> np.ndarray:
        """That correct the grade. All are 0 at a sample, which therefore keeps its own."""
        remoteness = self.remoteness
        return np.array([remoteness, remoteness * self.evenness, remoteness * remoteness**2]).T


@dataclass(frozen=True)
class Calibration:
    """What held-out holes showed. The defaults change nothing."""

    gain: tuple[float, ...] = (0.0, 0.0, 0.0)  # of the log grade, for each of the terms
    spread: tuple[float, ...] = (0.0, 0.0)  # of the log deviation: at a sample, and for remoteness
    broad: float = 0.0  # the share of the variance that neighbouring holes do not average out
    remoteness: tuple[float, ...] = (0.0, 1.0)  # of near holes and of far ones
    widening: tuple[float, ...] = (1.0, 1.0)  # of their deviations

    def mean(self, known: Estimates) -> np.ndarray:
        return known.grade * np.minimum(np.exp(known.terms @ self.gain), MOST_GAIN)

    def scale(self, known: Estimates) -> np.ndarray:
        widening = np.interp(known.remoteness, self.remoteness, self.widening)
        return widening * np.exp(self.spread[0] + self.spread[1] * known.remoteness)


class Distributions:
    """A normal score is Gaussian, about the centre that gives each target its `mean` grade."""

    def __init__(self, known: Estimates, calibration: Calibration) -> None:
        self.known, self.anamorphosis, scale = known, known.anamorphosis, calibration.scale(known)
        self.mean = calibration.mean(known)
        self._own = (scale * np.sqrt(1 - calibration.broad)).astype(np.float32)
        self._broad = scale * np.sqrt(calibration.broad * (known.variance + known.within))
        self.deviation = np.sqrt(self._own**2 * known.variance + self._broad**2).clip(1e-6)
        self.within = self._own * np.sqrt(known.within)
        self.centre = self.anamorphosis.centres(
            self.mean, np.sqrt(self.deviation**2 + self.within**2)
        )

    def chance(self, cutoff: float) -> np.ndarray:
        least = self.anamorphosis.scores_of(cutoff, self.within)
        return scipy.special.ndtr((self.centre - least) / self.deviation)

    def ends(self) -> np.ndarray:
        """Of the range, as (targets, 2)."""
        away = np.outer(scipy.special.ndtri([LOW, HIGH]), self.deviation).T.astype(np.float32, "C")
        return self.anamorphosis.grades(self.centre, away, self.within)

    def realisations(self) -> np.ndarray:
        """Grades, as (targets, realisations)."""
        errors, broad = self.known.errors, self.known.broad
        assert errors is not None
        away = _mixed(errors, self._own, errors if broad is None else broad, self._broad)
        return self.anamorphosis.grades(self.centre, away, self.within)


@kernel
def _mixed(
    first: np.ndarray, share: np.ndarray, second: np.ndarray, other: np.ndarray
) -> np.ndarray:
    """Rows times their shares, in one pass."""
    result = np.empty(first.shape, np.float32)
    for row in range(len(first)):
        a, b = np.float32(share[row]), np.float32(other[row])
        for column in range(first.shape[1]):
            result[row, column] = a * first[row, column] + b * second[row, column]
    return result
