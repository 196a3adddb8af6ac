"""Lengths of core: joining them into runs, cutting them, and averaging one set over another."""

from dataclasses import astuple, dataclass

import numpy as np
import pandas as pd

from ..data.columns import Columns
from .trajectory import MAX_DEPTH, depth_key, ragged_range

DIGITS = 4  # depths closer than this differ by rounding alone
LEAST_GAP = 0.002  # and so do shorter gaps


@dataclass(frozen=True)
class Spans(Columns):
    """Lengths of core: a hole number, and depths along the hole."""

    hole: np.ndarray
    top: np.ndarray
    bottom: np.ndarray

    def __len__(self) -> int:
        return len(self.hole)

    @property
    def length(self) -> np.ndarray:
        return self.bottom - self.top

    @property
    def keys(self) -> tuple[np.ndarray, np.ndarray]:
        """Both ends as whole numbers that sort by hole and depth, so that lengths are exact."""
        top, bottom = (
            np.rint(depth_key(self.hole, d) * 10**DIGITS) for d in (self.top, self.bottom)
        )
        return top.astype(np.int64), bottom.astype(np.int64)

    @classmethod
    def between(cls, top: np.ndarray, bottom: np.ndarray) -> Spans:
        """The inverse of `keys`."""
        hole, depth = np.divmod(top, int(2 * MAX_DEPTH) * 10**DIGITS)
        return cls(hole, depth / 10**DIGITS, (depth + bottom - top) / 10**DIGITS)


def whole_holes(ends: np.ndarray) -> Spans:
    """Each hole from its collar down to its end."""
    return Spans(np.arange(len(ends)), np.zeros(len(ends)), ends)


def counted_lengths(intervals: Spans, values: pd.DataFrame) -> pd.DataFrame:
    """The weight of each value: its length, shared with any other values of the same core."""
    overlay = Overlay(intervals, sampled_runs(intervals, LEAST_GAP))
    return pd.DataFrame(
        {name: overlay.shares(each.notna().to_numpy()) for name, each in values.items()}
    )


def sampled_runs(sampled: Spans, bridge: float) -> Spans:
    """Join sampled core into runs, across gaps shorter than `bridge`."""
    top, bottom = sampled.keys
    order = np.argsort(top, kind="stable")
    top, reached = top[order], np.maximum.accumulate(bottom[order])
    starts = np.r_[True, top[1:] - reached[:-1] >= min(bridge, MAX_DEPTH) * 10**DIGITS]
    return Spans.between(top[starts], reached[np.roll(starts, -1)])


def joined(first: Spans, second: Spans) -> Spans:
    return Spans(*map(np.concatenate, zip(astuple(first), astuple(second), strict=True)))


def without(spans: Spans, others: Spans) -> Spans:
    """What is left of sorted spans that do not overlap, once the others are taken out."""
    if not len(spans) or not len(others):
        return spans
    (top, bottom), (start, stop) = spans.keys, sampled_runs(others, LEAST_GAP).keys
    cuts = np.unique(np.r_[top, bottom, start, stop])

    def holds(first: np.ndarray, last: np.ndarray) -> np.ndarray:
        opened, closed = (np.searchsorted(each, cuts[:-1], "right") for each in (first, last))
        return opened > closed

    left = Spans.between(cuts[:-1], cuts[1:])[holds(top, bottom) & ~holds(start, stop)]
    return left[left.length >= LEAST_GAP]


def contacts(logged: Spans, labels: np.ndarray) -> np.ndarray:
    """The keys at which the logged label changes, starts or ends."""
    codes = pd.factorize(pd.Series(labels, dtype=object).str.casefold())[0]
    units = [sampled_runs(logged[codes == code], LEAST_GAP) for code in range(codes.max() + 1)]
    return np.concatenate([np.zeros(0, np.int64), *(end for unit in units for end in unit.keys)])


def split_at(runs: Spans, contacts: np.ndarray) -> Spans:
    """Break sorted runs at the contacts, given as keys, that lie within them."""
    top, bottom = runs.keys
    run = np.searchsorted(top, contacts, side="right") - 1
    inside = np.unique(contacts[(run >= 0) & (contacts > top[run]) & (contacts < bottom[run])])
    return Spans.between(np.sort(np.r_[top, inside]), np.sort(np.r_[bottom, inside]))


def cut(runs: Spans, length: float, merge_ends: bool = False) -> Spans:
    """Cut runs from the top. With `merge_ends`, an end under half a length joins the one above."""
    counts = np.maximum(
        np.ceil(runs.length / length - (0.5 - 1e-9 if merge_ends else 1e-4)), 1
    ).astype(int)
    run, place = ragged_range(counts)
    top = runs.top[run] + place * length
    bottom = np.where(place == counts[run] - 1, runs.bottom[run], top + length)
    return Spans.between(*Spans(runs.hole[run], top, bottom).keys)


class Overlay:
    """How intervals fall into composites, which are sorted and do not overlap.

    Core is cut into pieces at every end of either. Where intervals overlap, a piece takes the mean
    of those that have a value, so that no length counts twice.
    """

    def __init__(self, intervals: Spans, composites: Spans) -> None:
        (top, bottom), (start, stop) = intervals.keys, composites.keys
        cuts = np.sort(np.r_[top, bottom, start, stop], kind="stable")
        cuts = cuts[np.diff(cuts, prepend=-1) > 0]
        first = np.searchsorted(cuts, top)
        self.interval, place = ragged_range(np.searchsorted(cuts, bottom) - first)
        self.piece = first[self.interval] + place
        owner = np.searchsorted(start, cuts[:-1], side="right") - 1
        inside = (owner >= 0) & (cuts[:-1] < stop[owner])
        self.composite = np.maximum(owner, 0)[self.piece]
        self.length = (np.diff(cuts) * inside / 10**DIGITS)[self.piece]
        self.count = len(composites)

    def _weights(self, present: np.ndarray) -> np.ndarray:
        here = present[self.interval]
        return self.length * here / np.maximum(np.bincount(self.piece, here), 1)[self.piece]

    def shares(self, present: np.ndarray) -> np.ndarray:
        """The length of each interval, less the part that it cedes to others that overlap it."""
        return np.bincount(self.interval, self._weights(present), len(present))

    def mean(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each composite's mean over its sampled length, and that length."""
        weights = self._weights(np.isfinite(values))
        sampled = np.bincount(self.composite, weights, self.count)
        metal = np.bincount(
            self.composite, weights * np.nan_to_num(values)[self.interval], self.count
        )
        with np.errstate(invalid="ignore"):
            mantissa, exponent = np.frexp(metal / sampled)
        # Summing can leave a uniform grade a hair under itself, and so under an equal cut-off.
        decimals = 10.0 ** (12 - np.floor(exponent * np.log10(2)).clip(-200, 12))
        return np.round(np.ldexp(mantissa, exponent) * decimals) / decimals, sampled

    def majority(self, labels: np.ndarray) -> np.ndarray:
        """The label with the most length in each composite; of equals, the first alphabetically."""
        codes, names = pd.factorize(labels, sort=True)
        weights = self._weights(codes >= 0)
        pairs = (self.composite * len(names) + codes[self.interval])[weights > 0]
        pairs, pair = np.unique(pairs, return_inverse=True)
        order = np.argsort(-np.bincount(pair, weights[weights > 0]).round(6), kind="stable")[::-1]
        result = np.full(self.count, None, object)
        result[pairs[order] // max(len(names), 1)] = names[pairs[order] % max(len(names), 1)]
        return result


def positions(
    intervals: Spans, vertices: np.ndarray, line: np.ndarray, hole: np.ndarray, depth: np.ndarray
) -> np.ndarray:
    """(east, north, up) at depths along the intervals' lines, and straight across any gap."""
    travelled = np.r_[
        0, np.cumsum(np.linalg.norm(np.diff(vertices, axis=0), axis=1) * (np.diff(line) == 0))
    ]
    counts = np.bincount(line, minlength=len(intervals))
    last = np.cumsum(counts) - 1
    along = travelled - travelled[last - counts + 1][line]
    share = along / np.maximum(along[last], 1e-300)[line]
    keys = depth_key(intervals.hole[line], intervals.top[line] + share * intervals.length[line])
    order = np.argsort(keys, kind="stable")
    wanted = depth_key(hole, depth)
    return np.column_stack([np.interp(wanted, keys[order], axis[order]) for axis in vertices.T])
