"""How well scores rank positives above negatives. Equal scores share their rank."""

import numpy as np


class Ranking:
    """Rows in order of falling score, so that any weighting of them is quick to judge."""

    def __init__(
        self, positive: np.ndarray, scores: np.ndarray, weights: np.ndarray | None = None
    ) -> None:
        falling, self._rank = np.unique(-scores, return_inverse=True)
        self.thresholds = -falling
        self._positive = positive
        self._weights = np.ones(len(scores)) if weights is None else weights
        self.hits, self.misses = self._kept(self._weights)

    def _kept(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The positives and negatives at or above each threshold, after a leading 0."""
        hits, misses = (
            np.bincount(self._rank, weights * side) for side in (self._positive, ~self._positive)
        )
        return np.r_[0, hits.cumsum()], np.r_[0, misses.cumsum()]

    def auc(self, repeats: np.ndarray | None = None) -> float:
        """The area under the ROC curve; NaN without both classes."""
        hits, misses = (
            (self.hits, self.misses) if repeats is None else self._kept(self._weights * repeats)
        )
        return (
            float(np.trapezoid(hits, misses) / (hits[-1] * misses[-1]))
            if hits[-1] * misses[-1]
            else np.nan
        )

    @property
    def recall(self) -> np.ndarray:
        return self.hits[1:] / self.hits[-1]

    @property
    def precision(self) -> np.ndarray:
        return self.hits[1:] / (self.hits + self.misses)[1:]

    def capture(self, share: float) -> float:
        """The share of positives in the best `share` of all rows."""
        kept = self.hits + self.misses
        return float(np.interp(share * kept[-1], kept, self.hits) / self.hits[-1])

    def break_even(self) -> float:
        """The threshold at which recall and precision come closest."""
        apart = np.where(self.recall > 0, np.abs(self.recall - self.precision), np.inf)
        return float(self.thresholds[np.argmin(apart)])


def precision_recall(
    positive: np.ndarray, flagged: np.ndarray, weights: np.ndarray
) -> tuple[float, float]:
    hits = weights[positive & flagged].sum()
    with np.errstate(invalid="ignore"):
        return float(hits / weights[flagged].sum()), float(hits / weights[positive].sum())


def resampled_aucs(rankings: list[Ranking], groups: np.ndarray, draws: int = 300) -> np.ndarray:
    """AUCs as (draw, ranking), with whole groups drawn again: rows of one hole are not independent."""
    names, group = np.unique(groups, return_inverse=True)
    repeats = np.random.default_rng(0).multinomial(
        len(names), np.full(len(names), 1 / len(names)), draws
    )
    return np.array([[ranking.auc(draw[group]) for ranking in rankings] for draw in repeats])


def interval(draws: np.ndarray) -> tuple[float, float]:
    """The middle 95% of resampled figures."""
    defined = draws[np.isfinite(draws)]
    low, high = np.percentile(defined, [2.5, 97.5]) if len(defined) else (np.nan, np.nan)
    return float(low), float(high)
