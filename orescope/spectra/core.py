"""Readings down a hole as intervals."""

import numpy as np
import pandas as pd

LONE_LENGTH = 1.0  # of the only reading in its hole


def intervals(holes: np.ndarray, depths: np.ndarray) -> np.ndarray:
    """(from, to) of each reading: halfway to its neighbours, but not across a gap in the log.

    Repeats at one depth share its interval, so that none overlaps.
    """
    result = np.full((len(depths), 2), np.nan)
    known = np.flatnonzero(np.isfinite(depths) & (holes != ""))
    for _, hole in pd.Series(known).groupby(pd.Series(holes[known], dtype=str).str.casefold()):
        rows = hole.to_numpy()[np.argsort(depths[hole], kind="stable")]
        at, first, repeats = np.unique(depths[rows], return_index=True, return_counts=True)
        gaps = np.diff(at)
        usual = np.quantile(gaps, 0.5, method="lower") if len(gaps) else LONE_LENGTH
        reach = np.r_[usual, np.where(gaps <= 2 * usual, gaps, usual), usual] / 2
        tops, bottoms = np.maximum(at - reach[:-1], np.minimum(at, 0)), at + reach[1:]
        which = np.repeat(np.arange(len(at)), repeats)
        shares = (np.arange(len(rows)) - first[which])[:, None] + np.array([0, 1])
        result[rows] = tops[which, None] + shares * ((bottoms - tops) / repeats)[which, None]
    return result.round(6)
