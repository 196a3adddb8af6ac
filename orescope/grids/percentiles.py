"""How the values of layers are spread over the ground, from an even sample of it."""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from ..data.grid import first_cell, shape_of
from ..data.layer import Layer
from ..feedback import InputError

SAMPLE = 100_000  # cells
LEVELS = np.linspace(0, 1, 501)  # at which a layer's values are kept


def share_below(rising: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The share of sorted numbers that is lower than each value. Equal ones count by half."""
    first, last = (np.searchsorted(rising, values, side) for side in ("left", "right"))
    return (first + last) / (2 * len(rising))


@dataclass(frozen=True)
class Percentiles:
    values: np.ndarray  # at each of `LEVELS`

    @classmethod
    def of(cls, sample: np.ndarray, ends: np.ndarray | None = None) -> Percentiles:
        """The sample must hold a value. `ends` are the lowest and highest, which it may miss."""
        rising = np.sort(sample[~np.isnan(sample)]).astype(float)
        values = np.interp(LEVELS * (len(rising) - 1), np.arange(len(rising)), rising)
        if ends is not None:
            values[[0, -1]] = ends
        return cls(values)

    def value(self, percentile: float) -> float:
        return float(np.interp(percentile / 100, LEVELS, self.values))

    @cached_property
    def _steps(self) -> tuple[np.ndarray, np.ndarray]:
        values, count = np.unique_counts(self.values)
        # Many cells may share a value, and the rank then jumps on either side of it.
        sides = np.outer(np.maximum(np.abs(np.spacing(values)), 1e-200), [-1, 0, 1])
        knots = (values[:, None] + sides)[np.c_[count > 1, count > 0, count > 1]]
        return knots, share_below(self.values, knots).clip(1e-3, 1 - 1e-3)

    def rank(self, values: np.ndarray) -> np.ndarray:
        """The share of the ground that is lower. Equal ground counts by half."""
        return (np.interp(values, *self._steps) + 0 * values).astype(np.float32)


@dataclass(frozen=True)
class GroundSample:
    """A sample of the cells that have any evidence. It is the same for the same layers."""

    names: list[str]  # of the layers
    values: np.ndarray  # (layer, cell), in random order
    places: np.ndarray  # of those cells, as (level, row, column)
    cells: int  # that it stands for
    percentiles: dict[str, Percentiles]  # of each layer of measurements that has a value

    @classmethod
    def of(cls, layers: list[Layer], within: Layer | None = None) -> GroundSample:
        """`within` keeps it to the cells where another layer has a value."""
        random, grid, count = np.random.default_rng(0), layers[0].grid, 0
        parts, ends = [], np.full((len(layers), 2), np.nan)
        for window in grid.windows():
            values = [layer.read(window).ravel() for layer in layers]
            if within:
                blank = 0 * within.read(window).ravel()
                values = [each + blank for each in values]
            for own, each in zip(ends, values, strict=True):
                own[:] = np.fmin.reduce(each, initial=own[0]), np.fmax.reduce(each, initial=own[1])
            is_seen = ~reduce(np.logical_and, map(np.isnan, values))
            count += int(np.count_nonzero(is_seen))
            ticket = random.random(len(is_seen), np.float32)
            lucky = np.flatnonzero(
                is_seen & (ticket < 1.1 * SAMPLE / max(count, 1))
            )  # only these can win
            cells = np.column_stack(np.unravel_index(lucky, shape_of(window))) + first_cell(window)
            parts.append((ticket[lucky], np.array([each[lucky] for each in values]), cells.T))
        if not count:
            raise InputError("No cell has evidence. Check that the study area lies on the rasters.")
        tickets, drawn, places = map(np.hstack, zip(*parts, strict=True))
        kept = np.argsort(tickets)[:SAMPLE]
        drawn, places = drawn.take(kept, axis=1), places.take(kept, axis=1).T
        percentiles = {
            layer.name: Percentiles.of(row, own)
            for layer, row, own in zip(layers, drawn, ends, strict=True)
            if not (layer.classes or np.isnan(row).all())
        }
        return cls([layer.name for layer in layers], drawn, places, count, percentiles)

    def rows(self, layers: list[Layer]) -> list[int]:
        """Where these layers are among its own."""
        return [self.names.index(layer.name) for layer in layers]

    def under(self, layers: list[Layer]) -> list[np.ndarray]:
        """The sample of each of these layers."""
        return [self.values[row] for row in self.rows(layers)]
