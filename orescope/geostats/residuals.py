"""What the holes leave unknown: the kriging errors of random fields that were sampled as they were.

Such an error is 0 at a sample, grows away from the holes, and has the spatial pattern of the truth
less its estimate. All realisations share one set of kriging weights.

References
----------
Chiles and Delfiner (2012), Geostatistics, 2nd edition, section 7.3: conditioning by kriging.
"""

from copy import copy
from typing import Self

import numpy as np

from ..data.grid import Grid
from ..data.samples import Samples
from ..kernels import kernel
from .fields import RandomFields
from .interpolator import Interpolator, TargetBatch
from .kriging import OrdinaryKriging, block_nodes
from .search import Search
from .variogram import Variogram

NEIGHBOURS, PER_HOLE = 16, 4
UNBOUNDED = 1e7  # map units: a search that always finds samples


class Residuals(Interpolator):
    """In normal scores. Gives the variance of the error, and the distance to the nearest sample."""

    width = 2
    # These come with `seeded`.
    fields: RandomFields
    at_samples: np.ndarray
    seed: list[int]

    def __init__(self, samples: Samples, variogram: Variogram) -> None:
        ranges, angles = np.array(variogram.longest.ranges), variogram.longest.angles
        radii = tuple(ranges / ranges.min() * UNBOUNDED)
        search = Search(radii, angles, NEIGHBOURS, max_per_hole=PER_HOLE)
        self.variogram = variogram
        self.kriging = OrdinaryKriging(variogram, search, support=1.0).fit(samples)
        self.within = 0.0  # the variance of points within a block
        self.grid: Grid | None = None

    def seeded(self, count: int, seed: list[int]) -> Self:
        """One that can draw `count` realisations."""
        other, near = copy(self), self.kriging.neighbourhood_
        other.fields = RandomFields(self.variogram, near.origin, count, seed)
        other.at_samples = other._at_points(near.xyz + near.origin, [*seed, 0])
        other.seed = seed
        return other

    def for_blocks(self, grid: Grid, discretisation: int) -> Self:
        other, nodes = copy(self), block_nodes(grid, max(discretisation, 2))
        other.kriging = self.kriging.for_blocks(grid, max(discretisation, 2), is_exact=False)
        other.within = (
            self.variogram.sill - self.variogram.covariance(nodes[:, None] - nodes).mean()
        )
        other.fields, other.grid = self.fields.averaged(nodes), grid
        return other

    def estimate(self, batch: TargetBatch) -> np.ndarray:
        return self.kriging.estimate(batch)[:, [1, -1]]

    def drawn(self, batch: TargetBatch) -> tuple[np.ndarray, np.ndarray]:
        """The columns of `estimate`, and the errors as (targets, realisations)."""
        kriged, neighbours, weights = self.kriging.solved(batch, with_weights=True)
        if self.grid:
            errors = on_blocks(self.fields, self.grid, batch.xyz)
        else:
            place = abs(hash(tuple(batch.xyz[0].round(3).tolist())))
            errors = self._at_points(batch.xyz, [*self.seed, 1, place])
        _condition(errors, self.at_samples, neighbours, weights)
        errors[kriged[:, 1] < 1e-9] = 0  # a point on a sample has that sample's nugget
        return kriged[:, [1, -1]], errors

    def _at_points(self, xyz: np.ndarray, seed: list[int]) -> np.ndarray:
        values = self.fields.at(xyz)
        # The last number keeps this stream apart from that of any realisation's waves.
        noise = np.random.default_rng([*seed, 0, 1]).standard_normal(values.T.shape, np.float32).T
        return np.ascontiguousarray(values + np.float32(self.variogram.nugget**0.5) * noise)


def on_blocks(fields: RandomFields, grid: Grid, xyz: np.ndarray) -> np.ndarray:
    """At the centres of blocks that lie close together, as (blocks, realisations)."""
    cells = np.linalg.inv(grid.axes).T @ xyz.T  # a row for each axis is several times faster
    cells -= cells[:, :1] - grid.locate(xyz[:1]).T
    low = np.rint(cells.min(axis=1))
    cells = np.rint(cells - low[:, None]).astype(int)
    shape = tuple(cells.max(axis=1) + 1)
    values = fields.over(grid.centres(low), grid.axes, shape)
    return _gathered(values, (cells[0] * shape[1] + cells[1]) * shape[2] + cells[2])


@kernel
def _gathered(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """`values[:, places].T`, a few realisations at a time, so that it reads from the cache."""
    result = np.empty((len(places), len(values)), np.float32)
    for first in range(0, len(values), 8):
        for target, place in enumerate(places):
            for number in range(first, min(first + 8, len(values))):
                result[target, number] = values[number, place]
    return result


@kernel
def _condition(
    errors: np.ndarray, at_samples: np.ndarray, neighbours: np.ndarray, weights: np.ndarray
) -> None:
    for target in range(len(errors)):
        own = errors[target]
        for rank in range(neighbours.shape[1]):
            weight, known = weights[target, rank], at_samples[max(neighbours[target, rank], 0)]
            for number in range(len(own)):
                own[number] -= weight * known[number]
