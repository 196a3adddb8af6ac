"""What a network sees: a block and the blocks around it, with each layer on a common scale."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from ..data.layer import Layer
from ..grids.percentiles import share_below
from ..kernels import kernel
from ..validation.folds import even_weights
from .rows import INNER_POINTS, Rows
from .surroundings import Around, Surrounding

MOST_CLASSES = 16  # the rarer ones are all "none of these"
LARGEST_INPUT = 5.0  # deviations; a network is not asked to extrapolate past it
QUANTILES = 48  # that a rank is interpolated between


@dataclass(frozen=True)
class Predictor:
    """A class layer gives a channel per class. Grades are taken on a near-logarithmic scale."""

    name: str
    required: bool  # no score is given where it is missing
    classes: list[str] | None = None
    cofactor: float = 1.0  # of the arcsinh transform, which is linear below it
    mean: float = 0.0
    deviation: float = 1.0
    derived: bool = False  # a by-product of the anchor, not a raster of its own
    sparse: bool = False  # it is not read on a patch's inner ring
    usual: float | str = 0.0  # the median, or the commonest class
    seen: list[str] | None = None  # every class met in training
    made: Around | None = None  # from the surroundings of another layer
    ranks: list[list[float]] | None = None  # values, and their ranks from -1 to 1, on maps

    @classmethod
    def fitted(cls, layer: Layer, values: np.ndarray, rows: Rows, required: bool) -> Predictor:
        plain = cls(layer.name, required, derived=layer.derived)
        if isinstance(layer, Surrounding):
            plain = replace(plain, made=layer.made)
        if layer.classes:
            # Ore counts as much as all other ground, so its rare hosts get a channel.
            counts = pd.Series(even_weights(rows.ore)).groupby(values).sum()
            seen = [
                layer.classes.get(int(code), "")
                for code in counts.sort_values(ascending=False).index
            ]
            usual = layer.classes.get(int(pd.Series(np.r_[values[~rows.ore], -1]).mode().max()), "")
            return replace(plain, classes=seen[:MOST_CLASSES] or [""], usual=usual, seen=seen)
        if len(others := values[~np.isnan(values) & ~rows.ore]):
            plain = replace(plain, usual=float(np.median(others)))
        values = values[~np.isnan(values)].astype(float)
        if not len(values) or not np.ptp(values):
            return replace(plain, deviation=1e30)  # nothing can be learned from it, so it reads 0
        cofactor = float(0.1 * values.mean() if values.min() >= 0 else values.std())
        scaled = np.arcsinh(values / cofactor)
        return replace(
            plain, cofactor=cofactor, mean=float(scaled.mean()), deviation=float(scaled.std())
        )

    def ranked(self, values: np.ndarray, rows: Rows) -> Predictor:
        """On a scale of ranks in the background, which no outlier or choice of unit can bend.

        The scale goes on past the values that were met, so that they show as unfamiliar.
        """
        present = np.sort(values[~np.isnan(values) & ~rows.ore])
        if self.classes or not len(present) or not np.nanmax(values) > np.nanmin(values):
            return self
        if self.made and self.made.statistic == "share":  # of the same kind as a class's channel
            return replace(self, ranks=[[0.0, 1.0], [0.0, 1.0]])
        low, high = float(np.nanmin(values)), float(np.nanmax(values))
        knots = np.quantile(present, np.linspace(0, 1, QUANTILES), method="lower")
        knots = np.unique(np.r_[low, knots, high])
        ranks = 2 * share_below(present, knots) - 1
        beyond = np.r_[2 * low - high, knots, 2 * high - low], np.r_[-3, ranks, 3]
        return replace(self, ranks=[each.tolist() for each in beyond])

    @property
    def width(self) -> int:
        return len(self.classes) if self.classes else 1

    def encode(self, values: np.ndarray, layer: Layer) -> np.ndarray:
        """Channels in a new last axis, NaN where missing. Classes are matched by name."""
        if self.ranks:
            return np.interp(values, *self.ranks).astype(np.float32)[..., None]  # type: ignore[call-overload]
        if self.classes is None:
            return ((np.arcsinh(values / self.cofactor) - self.mean) / self.deviation)[..., None]
        codes = layer.codes
        wanted = np.array([codes.get(name, np.nan) for name in self.classes], np.float32)
        return _one_hot(np.ascontiguousarray(values, np.float32).ravel(), wanted).reshape(
            *values.shape, -1
        )


@kernel
def _one_hot(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    channels = np.empty((len(values), len(codes)), np.float32)
    for row, value in enumerate(values):
        for channel in range(len(codes)):
            channels[row, channel] = (value == codes[channel]) + 0 * value
    return channels


@dataclass(frozen=True)
class Patches:
    """Point k of patch i is the cell `centres[i] + steps[k]`, so patches may share cells.

    Gaps are filled: a centre takes the mean, and other points take their centre.
    """

    cells: np.ndarray  # (levels, rows, columns, channels); what lies outside them is a gap
    centres: np.ndarray  # (patches, 3)
    steps: np.ndarray  # (points, 3)
    sparse: np.ndarray | bool = False  # the channels that have gaps all through the inner ring

    @classmethod
    def of(cls, patches: np.ndarray) -> Patches:
        """From (rows, points, channels)."""
        rows, points, _ = patches.shape
        cells = np.ascontiguousarray(patches, np.float32)[None]
        return cls(cells, np.outer(np.arange(rows), [0, 1, 0]), np.outer(range(points), [0, 0, 1]))

    def at_centres(self) -> np.ndarray:
        """As (rows, channels), with the gaps."""
        return self.cells[*self.centres.T]

    def points(self) -> np.ndarray:
        """What a network reads, as (rows, points, channels)."""
        copies = centre_copies(len(self.steps), np.broadcast_to(self.sparse, self.cells.shape[-1]))
        return _gather(self.cells, self.centres, self.steps, copies)

    def summary(self) -> np.ndarray:
        """What other learners read: each channel at the centre, and its mean on each ring."""
        points, count = self.points(), len(self.steps)
        if count == 1:
            return points[:, 0]
        ends = np.unique([0, 1, INNER_POINTS.get(count, 1), count])
        return np.hstack([_mean(points[:, first:last]) for first, last in pairwise(ends)])


def centre_copies(points: int, sparse: np.ndarray) -> np.ndarray:
    """Which (point, channel) is the centre's in every patch."""
    return np.outer(np.arange(points) < INNER_POINTS.get(points, 1), sparse)


def _mean(points: np.ndarray) -> np.ndarray:
    return np.einsum("ijk->ik", points) / np.float32(points.shape[1])


@kernel
def _gather(
    cells: np.ndarray, centres: np.ndarray, steps: np.ndarray, copies: np.ndarray
) -> np.ndarray:
    levels, rows, columns, channels = cells.shape
    points = np.empty((len(centres), len(steps), channels), np.float32)
    middle, most = np.empty(channels, np.float32), np.float32(LARGEST_INPUT)
    for patch in range(len(centres)):
        z, y, x = centres[patch, 0], centres[patch, 1], centres[patch, 2]
        for channel in range(channels):
            value = cells[z, y, x, channel]
            middle[channel] = 0 if np.isnan(value) else min(max(value, -most), most)
        for point in range(len(steps)):
            k, j, i = z + steps[point, 0], y + steps[point, 1], x + steps[point, 2]
            if not (0 <= k < levels and 0 <= j < rows and 0 <= i < columns):
                k, j, i = z, y, x
            level, row, column = np.uint64(k), np.uint64(j), np.uint64(i)  # spares a check of sign
            for channel in range(channels):
                value, centre = cells[level, row, column, channel], middle[channel]
                is_gap = copies[point, channel] | np.isnan(value)
                points[patch, point, channel] = centre if is_gap else min(max(value, -most), most)
    return points
