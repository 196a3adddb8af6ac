"""How a raster was made from samples, kept in its file so that validation can repeat it blind."""

from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np

from ..geostats.kriging import OrdinaryKriging
from ..geostats.plan import Plan
from ..geostats.samples import Samples
from ..grid import Grid, Window
from .layers import Blindfold, Layer, Recipe

BY_PRODUCTS = ("kriged in logarithms", "share of variance left")


@dataclass(frozen=True)
class Kriged:
    """Its by-products come from the same weights: a mean that no single rich sample can carry, and
    how little the samples say."""

    samples: Samples
    plan: Plan
    variance: bool = False  # the raster holds the kriging variance, not the estimate

    def estimate(self, grid: Grid, cells: np.ndarray, blindfold: Blindfold) -> np.ndarray:
        groups = blindfold.grouping(self.samples)
        seen = ~np.isin(groups, blindfold.held_out)
        if not seen.any():
            return np.full((len(cells), 3), np.nan)
        kriging, knee = self.fitted(grid, self.samples[seen], groups[seen])
        return self.columns(kriging, knee, kriging.predict(grid.centres(cells), blindfold.own))

    def fitted(
        self, grid: Grid, samples: Samples, groups: np.ndarray | None = None
    ) -> tuple[OrdinaryKriging, float]:
        knee = 0.1 * float(np.abs(samples.values).mean()) or 1.0
        both = np.column_stack([samples.values, np.arcsinh(samples.values / knee)])
        return self.plan.kriging(samples, grid).fit(replace(samples, values=both), groups), knee

    def columns(self, kriging: OrdinaryKriging, knee: float, kriged: np.ndarray) -> np.ndarray:
        estimate, logarithm, variance = np.moveaxis(kriged.astype(np.float32), -1, 0)
        own = variance if self.variance else estimate
        return np.stack(
            [own, knee * np.sinh(logarithm), variance / kriging.variogram.sill], axis=-1
        )

    def to_record(self) -> dict[str, Any]:
        return {
            "kind": "kriged",
            "plan": self.plan.to_dict(),
            "variance": self.variance,
            "samples": vars(self.samples),
        }


def by_products(layer: Layer) -> list[Layer]:
    """Of a kriged estimate, as layers that are kriged as they are read. Other layers have none."""
    recipe = layer.recipe
    if not isinstance(recipe, Kriged) or recipe.variance:
        return []
    fitted = cache(lambda: recipe.fitted(layer.grid, recipe.samples))

    @lru_cache(1)  # the layers are read in turn, and share one pass
    def both(*sides: tuple[int, int]) -> np.ndarray:
        levels, rows, columns = (slice(*side) for side in sides)
        wanted = ~np.isnan(layer.read((levels, rows, columns)))
        kriging, knee = fitted()
        return recipe.columns(
            kriging, knee, kriging.predict_grid(layer.grid, (levels, rows, columns), wanted)
        )

    def read(column: int, window: Window) -> np.ndarray:
        return both(*((side.start, side.stop) for side in window))[..., column]

    return [
        Layer(f"{layer.name}, {name}", layer.grid, partial(read, column), derived=True)
        for column, name in enumerate(BY_PRODUCTS, 1)
    ]


def from_record(record: dict[str, Any]) -> Recipe:
    return Kriged(Samples(**record["samples"]), Plan.from_dict(record["plan"]), record["variance"])
