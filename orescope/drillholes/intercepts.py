"""Significant intercepts: runs of core at or above a cut-off, with limited waste inside."""

import numpy as np

from .composite import DIGITS, Overlay, Spans

MOST_UNSAMPLED = 0.1  # of the length, since the grade quoted is that of the sampled part


def pick(
    intervals: Spans, grades: np.ndarray, cutoff: float, min_length: float, max_waste: float
) -> Spans:
    """Each starts and ends in ore, and averages the cut-off even if unsampled core is barren.

    `max_waste` limits each stretch of waste or unsampled core.
    """
    ends = np.unique(np.concatenate(intervals.keys))
    pieces = Spans.between(ends[:-1], ends[1:])
    grade = Overlay(intervals, pieces).mean(grades)[0]
    surplus = np.r_[
        0,
        np.cumsum(
            (np.nan_to_num(grade) - cutoff)
            * np.minimum(pieces.length, max_waste + intervals.length.max())
        ),
    ]
    unsampled = np.r_[0, np.cumsum(np.diff(ends) * np.isnan(grade))]
    edges = np.flatnonzero(np.diff(np.r_[False, grade >= cutoff, False])).reshape(-1, 2)

    joined: list[tuple[int, int]] = []
    for first, last in edges.tolist():
        # A rich run can carry waste that the run before it could not, so look back again.
        while (
            joined
            and ends[first] - ends[joined[-1][1]] <= round(max_waste * 10**DIGITS)
            and surplus[last] >= surplus[joined[-1][0]] - 1e-7
            and unsampled[last] - unsampled[joined[-1][0]]
            <= MOST_UNSAMPLED * (ends[last] - ends[joined[-1][0]])
        ):
            first = joined.pop()[0]
        joined.append((first, last))
    found = Spans.between(*ends[np.array(joined, int).reshape(-1, 2)].T)
    return found[found.length >= min_length - 10**-DIGITS / 2]
