"""Correct the mean and the spread of a simulation, until held-out holes agree with them."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd
import scipy

from ..data.samples import Samples
from .distributions import HIGH, LOW, Calibration, Distributions, Estimates

FAR = 2 / 3  # the share of holes that lie nearer to others than the far ones do
TRACE = 0.01  # of the mean grade, or of its deviation if less; a smaller miss is not counted
BROAD_SHARES = (0.0, 0.2, 0.4, 0.6)
WIDENINGS = (0.7, 0.85, 1.0, 1.2, 1.5)
USUAL_WIDENING = 0.12  # in logarithms; a greater one needs the evidence of many holes
GAIN_RIDGE = 0.1  # over the number of holes
SURE = 2e-3  # no chance counts as nearer to 0 or 1, so that one freak cannot set the spread


@dataclass(frozen=True)
class HeldOut:
    """The samples of one domain in one fold that got an estimate, with their holes numbered."""

    fold: int
    samples: Samples
    rows: np.ndarray  # among all samples
    known: Estimates

    @cached_property
    def _holes(self) -> tuple[np.ndarray, scipy.sparse.csr_array]:
        assert self.samples.holes is not None
        holes, hole = np.unique(self.samples.holes, return_inverse=True)
        ones = np.ones(len(hole), np.float32)
        return holes, scipy.sparse.csr_array((ones, (hole, np.arange(len(hole)))))

    def by_hole(self, values: np.ndarray) -> pd.DataFrame:
        """Sums of columns."""
        return pd.DataFrame(self._holes[1] @ values, self._holes[0])


def calibrated(parts: list[HeldOut]) -> Calibration:
    calibration = Calibration()
    if min(part.anamorphosis.values[0] for part in (each.known for each in parts)) >= 0:
        calibration = replace(calibration, gain=_gain(parts))
    return _widened(parts, replace(calibration, spread=_spread(parts, calibration)))


def hole_ranges(parts: list[HeldOut], calibrations: list[Calibration]) -> pd.DataFrame:
    """Each hole's mean grade, beside the mean and the range that it was given."""
    sums = []
    for part, calibration in zip(parts, calibrations, strict=True):
        found, known = Distributions(part.known, calibration), part.known
        summed = np.ones(len(part.samples)), part.samples.values, found.mean, known.remoteness
        sums.append(part.by_hole(np.column_stack([*summed, found.realisations()])))
    total = pd.concat(sums).groupby(level=0).sum()
    count, means = total[0].to_numpy(), total.to_numpy() / total[[0]].to_numpy()
    low, high = np.quantile(means[:, 4:], [LOW, HIGH], axis=1, method="weibull")
    cut, claimed, remoteness = means[:, 1:4].T
    columns = {"samples": count, "cut": cut, "claimed": claimed, "low": low, "high": high}
    return pd.DataFrame(columns, total.index).assign(
        remoteness=remoteness,
        is_far=remoteness > np.quantile(remoteness, FAR),
        is_inside=is_inside(cut, low, high, count),
    )


def is_inside(cut: np.ndarray, low: np.ndarray, high: np.ndarray, count: np.ndarray) -> np.ndarray:
    """Whether each hole's mean grade, over its `count` of samples, is in its range bar a trace."""
    trace = TRACE * min(np.average(np.abs(cut), weights=count), cut.std())
    return (cut >= low - trace) & (cut <= high + trace)


def _gain(parts: list[HeldOut]) -> tuple[float, ...]:
    """By Poisson regression, which makes the metal that is claimed equal the metal that was cut."""
    cut = np.concatenate([part.samples.values for part in parts])
    claimed = np.concatenate([part.known.grade for part in parts])
    terms = np.vstack([part.known.terms for part in parts])
    holes = sum(len(np.unique(np.asarray(part.samples.holes))) for part in parts)
    if not (total := cut.sum()):
        return Calibration.gain
    trace, ridge = TRACE * cut.mean(), GAIN_RIDGE / holes

    def loss(gain: np.ndarray) -> tuple[float, np.ndarray]:
        corrected = (claimed + trace) * np.exp(logs := terms @ gain)
        value = (corrected.sum() - (cut + trace) @ logs) / total + ridge * gain @ gain
        return value, (corrected - cut - trace) @ terms / total + 2 * ridge * gain

    return tuple(scipy.optimize.minimize(loss, np.zeros(terms.shape[1]), jac=True).x.tolist())


def _spread(parts: list[HeldOut], calibration: Calibration) -> tuple[float, ...]:
    """The one that gives the best chances of reaching a ladder of grades."""
    grades = np.sort(np.concatenate([part.samples.values for part in parts]))
    steps = (np.arange(6) + 0.5) / 6
    ladder = np.quantile(grades, steps)
    if grades[0] >= 0:  # ore is rare, and so it gets steps of its own
        by_metal = grades[np.searchsorted(grades.cumsum(), steps * grades.sum())]
        ladder = np.union1d(ladder[ladder > 0.1 * grades.mean()], by_metal)
    cases = [
        (
            part.known,
            calibration.mean(part.known),
            np.concatenate([part.known.anamorphosis.scores_of(x, np.zeros(1)) for x in ladder]),
            np.where(part.samples.values[:, None] >= ladder, 1, -1).astype(np.float32),
        )
        for part in parts
    ]

    def loss(spread: np.ndarray) -> float:
        trial, total = replace(calibration, spread=tuple(spread)), 0.0
        for known, mean, least, sides in cases:
            deviation = (trial.scale(known) * np.sqrt(known.variance)).clip(1e-6)
            centre = known.anamorphosis.centres(mean, deviation)
            chances = scipy.special.ndtr(sides * (centre[:, None] - least) / deviation[:, None])
            total -= np.log(chances.clip(SURE, 1 - SURE)).mean(axis=1).sum()
        return total / len(grades) + 1e-3 * spread @ spread

    options = {"eps": 0.01, "ftol": 1e-4}
    best = scipy.optimize.minimize(loss, np.zeros(2), method="L-BFGS-B", options=options)
    return tuple(best.x.tolist())


def _widened(parts: list[HeldOut], calibration: Calibration) -> Calibration:
    """So that near holes and far ones each lie in their ranges as often as they should."""
    holes, wanted = hole_ranges(parts, [calibration] * len(parts)), HIGH - LOW
    # A broad share widens the range of tonnes severalfold, so it needs whole holes that missed.
    is_needed = holes["samples"].median() > 1 and holes["is_inside"].mean() < wanted
    shares = BROAD_SHARES if is_needed else BROAD_SHARES[:1]
    costs = np.zeros((len(shares), len(WIDENINGS), 2))
    for (row, broad), (column, widening) in product(enumerate(shares), enumerate(WIDENINGS)):
        trial = replace(calibration, broad=broad, widening=(widening, widening))
        for side, own in hole_ranges(parts, [trial] * len(parts)).groupby("is_far"):
            miss = len(own) * (own["is_inside"].mean() - wanted) ** 2 / (wanted * (1 - wanted))
            oddity = (np.log(widening) / USUAL_WIDENING) ** 2 + broad**2
            costs[row, column, int(side)] = miss + oddity
    row = int(costs.min(axis=1).sum(axis=1).argmin())
    near, far = holes["remoteness"].quantile([FAR / 2, (1 + FAR) / 2])
    widenings = tuple(np.take(WIDENINGS, costs[row].argmin(axis=0)).tolist())
    return replace(calibration, broad=shares[row], remoteness=(near, far), widening=widenings)
