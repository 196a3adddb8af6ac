"""Ordinary point and block kriging with a local search."""

from copy import copy
from dataclasses import replace
from itertools import product
from typing import Any, Self

import numpy as np

from ..data.grid import Grid
from ..data.samples import Samples, families, middles, places
from .interpolator import Interpolator, TargetBatch
from .search import Neighbourhood, Search
from .variogram import MODELS, Structure, Variogram

GAUSSIAN_NUGGET = 1e-6  # of the sill: with none, the Gaussian model's systems are singular
POINT = np.zeros((1, 3))
FINEST_NODES = 0.25  # of the shortest range; closer nodes change no estimate


def block_nodes(grid: Grid, discretisation: int) -> np.ndarray:
    """Equally weighted points in a block, relative to its centre."""
    steps = (np.arange(discretisation) + 0.5) / discretisation - 0.5
    return np.array(list(product(steps if grid.is_3d else [0.0], steps, steps))) @ grid.axes


def _paired(structures: tuple[Structure, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Rows of `systems.Pair`, and their matrices. One with no partner has a second sill of 0."""
    alike: dict[tuple[Any, ...], list[Structure]] = {}
    for each in structures:
        ratios = (round(length / each.ranges[0], 14) for length in each.ranges)
        alike.setdefault((each.model, *ratios, *each.angles), []).append(each)
    pairs = [
        pair
        for own in alike.values()
        for pair in zip(own[::2], [*own[1::2], replace(own[0], sill=0)], strict=False)
    ]
    rows = [
        (list(MODELS).index(a.model), a.sill, b.sill, a.ranges[0] / b.ranges[0]) for a, b in pairs
    ]
    return np.array(rows, float), np.array([first.matrix for first, _ in pairs])


class OrdinaryKriging(Interpolator):
    """Gives an estimate for each column of values, which share their weights, and the variance.

    `nodes` discretise a block; without them the estimate is of a point. A variable with no
    negative sample gets no negative estimate, and an indicator none over 1.

    With a `support` distance, three more columns follow: the slope of regression, the count of
    holes that lend samples from within that distance, and the distance to the nearest sample.
    """

    def __init__(
        self, variogram: Variogram, search: Search, nodes: np.ndarray = POINT, support: float = 0.0
    ) -> None:
        self.variogram, self.search, self.nodes, self.support = variogram, search, nodes, support

    def fit(self, samples: Samples, groups: np.ndarray | None = None) -> Self:
        """Average coincident samples. `predict` can leave out one of the `groups` at a time."""
        place = places(samples.xyz)
        first = np.unique(place, return_index=True)[1]
        columns = samples.values.reshape(len(samples), -1).T
        holes = families(place, samples.holes)[first] * (samples.holes is not None)
        order = np.argsort(holes, kind="stable")
        self.neighbourhood_ = Neighbourhood(
            self.search,
            samples.xyz[first[order]],
            None if samples.holes is None else holes[order],
            None if groups is None else groups[first[order]],
        )
        self.values_ = middles(columns.T, place)[order]
        self.floor_ = np.where(columns.min(axis=1) >= 0, 0, -np.inf)
        self.ceiling_ = np.where(np.isin(columns, [0, 1]).all(axis=1), 1, np.inf)
        self._fingerprints = np.random.default_rng(0).integers(
            2**64, size=len(first) + 1, dtype=np.uint64
        )
        self.width = len(columns) + (4 if self.support else 1)
        self._prepare(self.nodes)
        return self

    @property
    def shortest(self) -> float:
        """The shortest range of any structure that holds over a tenth of the sill."""
        least, structures = self.variogram.sill / 10, self.variogram.structures
        return min((min(each.ranges) for each in structures if each.sill > least), default=np.inf)

    def refitted(self, samples: Samples, groups: np.ndarray) -> Self:
        return copy(self).fit(samples, groups)

    def turned(self, variogram: Variogram, search: Search) -> Self:
        """Of the same samples, with another variogram and search."""
        other = copy(self)
        other.variogram, other.search = variogram, search
        other.neighbourhood_ = self.neighbourhood_.with_search(search)
        other._prepare(self.nodes)
        return other

    def for_blocks(self, grid: Grid, discretisation: int, is_exact: bool = True) -> Self:
        """Unless it `is_exact`, a block that is small beside the ranges takes fewer nodes."""
        other = copy(self)
        other.nodes = used = block_nodes(grid, discretisation)
        if not is_exact:
            needed = np.ceil(grid.spacing[not grid.is_3d :].max() / self.shortest / FINEST_NODES)
            used = block_nodes(grid, int(np.clip(needed, 1, discretisation)))
        other._prepare(used)
        return other

    def _prepare(self, used: np.ndarray) -> None:
        variogram, nodes = self.variogram, self.nodes
        models = [structure.model for structure in variogram.structures]
        nugget = max(variogram.nugget, GAUSSIAN_NUGGET * variogram.sill * ("gaussian" in models))
        point_nugget = float(nugget * (len(nodes) == 1))
        pairs, matrices = _paired(variogram.structures)
        self._model = (
            float(nugget + sum(each.sill for each in variogram.structures)),
            point_nugget,
            pairs,
            matrices,
            np.ascontiguousarray(used @ matrices.mT),
            float(variogram.covariance(nodes[:, None] - nodes).mean())
            if len(nodes) > 1
            else variogram.sill - variogram.nugget + point_nugget,
        )

    def estimate(self, batch: TargetBatch) -> np.ndarray:
        return self.solved(batch)[0]

    def solved(
        self, batch: TargetBatch, with_weights: bool = False
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The estimates, each target's neighbours in `neighbourhood_`, and their weights."""
        from .neighbours import add_support
        from .systems import solve

        near, count = self.neighbourhood_, len(self.floor_)
        targets, found = near.of(batch)
        result = np.full((len(targets), self.width), np.nan)
        weights = np.zeros((len(found) * with_weights, found.shape[1]), np.float32)
        solve(
            result,
            weights,
            targets,
            found,
            near.fewest,
            near.xyz,
            self.values_,
            np.array([self.floor_, self.ceiling_]),
            self._fingerprints,
            *self._model,
        )
        if self.width > count + 2:
            holes = np.arange(len(near.xyz)) if near.holes is None else near.holes
            add_support(result, found, targets, near.xyz, holes.astype(np.int32), self.support)
        return result, found, weights
