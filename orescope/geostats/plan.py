"""What the user asked of kriging. What they left open is settled from whichever samples it gets."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from ..grid import Grid
from .fitting import fit_variogram
from .kriging import OrdinaryKriging, Search, block_nodes
from .samples import Samples, hole_distances
from .variogram import Variogram

MOST_RANGES = 2.5


@dataclass(frozen=True)
class Plan:
    variogram: Variogram | None = None
    radius: float | None = None
    neighbours: int = 24
    min_neighbours: int = 3
    max_per_hole: int = 8
    discretisation: int = 3

    def settle(self, samples: Samples) -> tuple[Variogram, Search]:
        variogram = self.variogram or fit_variogram(samples).variogram
        counts = self.neighbours, self.min_neighbours, self.max_per_hole
        if self.radius:
            return variogram, Search((self.radius,) * 3, (0, 0, 0), *counts)
        # Out to the ranges, but far enough to get from one hole to the next: always where they are
        # usually spaced, and up to a point where they are sparse.
        ranges = np.array(variogram.longest.ranges)
        usual, sparse = np.percentile(hole_distances(samples), [50, 95])
        radii = np.maximum(np.clip(sparse, ranges, MOST_RANGES * ranges), 1.5 * usual)
        major, semi, minor = radii.tolist()
        return variogram, Search((major, semi, minor), variogram.longest.angles, *counts)

    def kriging(self, samples: Samples, grid: Grid) -> OrdinaryKriging:
        return OrdinaryKriging(*self.settle(samples), block_nodes(grid, self.discretisation))

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Plan":
        variogram = stored["variogram"] and Variogram.from_dict(stored["variogram"])
        return replace(cls(**stored), variogram=variogram)
