"""From normal scores to grades and back, and the change of support from points to blocks.

Where a normal score has a mean and a deviation, the grade has a distribution. A block averages the
part of that deviation which lies within it, as in the discrete Gaussian model.
"""

import numpy as np
import scipy

from ..kernels import kernel

LOWEST, STEP, SCORES = -9.0, 0.02, 901  # the table's normal scores
DEVIATION_STEP, DEVIATIONS = 0.025, 101


def declustering_weights(xyz: np.ndarray, cell: float) -> np.ndarray:
    """Samples in one cell share its weight. Several origins are averaged, and the sum is 1."""
    weights = np.zeros(len(xyz))
    for shift in np.arange(8) / 8:
        cells = ((xyz - xyz.min(axis=0)) / cell + shift * np.array([1, 3, 5]) % 1).astype(int)
        _, place, count = np.unique(cells @ [2**42, 2**21, 1], False, True, True)
        weights += 1 / (count[place] * len(count))
    return weights / weights.sum()


class Anamorphosis:
    """No grade lies outside the range of the `values`, whose `weights` add up to 1."""

    def __init__(self, values: np.ndarray, weights: np.ndarray) -> None:
        self.values, rank = np.unique(values, return_inverse=True)
        shares = np.bincount(rank, weights)
        self.below = np.r_[0, shares.cumsum()].clip(0, 1)
        self.scores = scipy.special.ndtri(self.below[1:] - shares / 2)[rank]
        # Each entry is the mean grade of its slice of probability, so the table keeps the metal.
        edges = scipy.special.ndtr(LOWEST + STEP * (np.arange(SCORES + 1) - 0.5))
        metal = np.interp(edges, self.below, np.r_[0, (shares * self.values).cumsum()])
        ends = self.values[(np.searchsorted(self.below, edges) - 1).clip(0, len(shares) - 1)]
        grades = (np.diff(metal) / np.maximum(np.diff(edges), 1e-300)).clip(ends[:-1], ends[1:])
        # A row for each deviation: the mean grade, if the score varies so much about each entry.
        self.table = np.array(
            [grades]
            + [
                scipy.ndimage.gaussian_filter1d(
                    grades, row * DEVIATION_STEP / STEP, mode="nearest", truncate=6
                )
                for row in range(1, DEVIATIONS)
            ],
            np.float32,
        )

    def rows(self, deviations: np.ndarray) -> np.ndarray:
        """Of the table."""
        return np.rint(deviations / DEVIATION_STEP).clip(0, DEVIATIONS - 1).astype(np.int32)

    def centres(self, means: np.ndarray, deviations: np.ndarray) -> np.ndarray:
        """The mean scores that, with these deviations, give these mean grades."""
        return _inverse(self.table, means.astype(np.float32), deviations.astype(np.float32))

    def scores_of(self, grade: float, within: np.ndarray) -> np.ndarray:
        """The least score at which a block reaches a grade, for each deviation `within` it."""
        first = np.count_nonzero(self.table < np.float32(grade), axis=1)
        found = self.centres(np.full(DEVIATIONS, grade), np.arange(DEVIATIONS) * DEVIATION_STEP)
        found = np.select([first == 0, first == SCORES], [-np.inf, np.inf], found)
        return found[self.rows(within)]

    def grades(self, centres: np.ndarray, away: np.ndarray, within: np.ndarray) -> np.ndarray:
        """Of scores that lie `away` from their centres, as (blocks, columns). That is overwritten.

        Points have no deviation `within` them.
        """
        _look_up(self.table, centres, away, self.rows(within))
        return away


@kernel
def _inverse(table: np.ndarray, means: np.ndarray, deviations: np.ndarray) -> np.ndarray:
    result = np.empty(len(means), np.float32)
    for target in range(len(means)):
        place = min(deviations[target] / DEVIATION_STEP, DEVIATIONS - 1.001)
        row, part = int(place), place % 1
        low, high, under, over = 0, SCORES - 1, table[0, 0], table[0, -1]
        while high - low > 1:
            middle = (low + high) >> 1
            grade = (1 - part) * table[row, middle] + part * table[row + 1, middle]
            if grade < means[target]:
                low, under = middle, grade
            else:
                high, over = middle, grade
        share = (means[target] - under) / (over - under) if over > under else 0.0
        result[target] = LOWEST + STEP * (low + min(max(share, 0.0), 1.0))
    return result


@kernel
def _look_up(table: np.ndarray, centres: np.ndarray, away: np.ndarray, rows: np.ndarray) -> None:
    scale, last = np.float32(1 / STEP), np.float32(SCORES - 1.001)
    for target in range(len(away)):
        grades, own, lowest = (
            table[rows[target]],
            away[target],
            np.float32(LOWEST) - centres[target],
        )
        for number in range(len(own)):
            place = min(max((own[number] - lowest) * scale, np.float32(0)), last)
            entry = np.uint32(place)
            low = grades[entry]
            own[number] = low + (place - np.float32(entry)) * (grades[entry + np.uint32(1)] - low)
