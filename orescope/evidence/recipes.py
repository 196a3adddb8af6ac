"""How a raster was made from samples, kept in its file so that validation can repeat it blind."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..geostats.plan import Plan
from ..geostats.samples import Samples
from ..grid import Grid
from .layers import Blindfold, Recipe


@dataclass(frozen=True)
class Kriged:
    samples: Samples
    plan: Plan
    variance: bool = False  # the raster holds the kriging variance, not the estimate

    def estimate(self, grid: Grid, cells: np.ndarray, blindfold: Blindfold) -> np.ndarray:
        groups = blindfold.grouping(self.samples)
        seen = ~np.isin(groups, blindfold.held_out)
        if not seen.any():
            return np.full(len(cells), np.nan)
        kriging = self.plan.kriging(self.samples[seen], grid).fit(self.samples[seen], groups[seen])
        return kriging.predict(grid.centres(cells), blindfold.own)[:, int(self.variance)]

    def to_record(self) -> dict[str, Any]:
        return {
            "kind": "kriged",
            "plan": self.plan.to_dict(),
            "variance": self.variance,
            "samples": vars(self.samples),
        }


def from_record(record: dict[str, Any]) -> Recipe:
    return Kriged(Samples(**record["samples"]), Plan.from_dict(record["plan"]), record["variance"])
