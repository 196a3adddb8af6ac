"""Classes by indicator kriging. All classes share their weights, so that their chances add up."""

from dataclasses import replace

import numpy as np

from ..geostats.kriging import OrdinaryKriging
from ..geostats.plan import Plan
from ..geostats.samples import Samples
from ..grid import Grid, Window

DRAWN = -3  # the group of outlines, which are never left out


class ClassKriging:
    """Gives, in the last axis: the likeliest class, its chance, and the chance of each class."""

    def __init__(
        self,
        logged: Samples,
        drawn: Samples | None,
        count: int,
        plan: Plan,
        groups: np.ndarray | None = None,
    ) -> None:
        # The class nearest to half of the samples has the most contacts to fit a variogram to.
        shares = np.bincount(logged.values.astype(int), minlength=count) / len(logged)
        commonest = logged.values == np.argmin(np.abs(shares - 0.5))
        variogram, search = plan.settle(replace(logged, values=commonest.astype(float)))
        samples = logged
        if drawn is not None:
            holes = np.arange(len(logged)).astype(str) if logged.holes is None else logged.holes
            samples = Samples(
                np.r_[logged.xyz, drawn.xyz],
                np.r_[logged.values, drawn.values],
                np.r_[holes, drawn.holes],
            )
            groups = None if groups is None else np.r_[groups, np.full(len(drawn), DRAWN)]
        indicators = (samples.values[:, None] == np.arange(count)).astype(float)
        self.kriging = OrdinaryKriging(variogram, search).fit(
            replace(samples, values=indicators), groups
        )

    def predict(self, xyz: np.ndarray, groups: np.ndarray) -> np.ndarray:
        return _chances(self.kriging.predict(xyz, groups))

    def predict_grid(self, grid: Grid, window: Window, wanted: np.ndarray) -> np.ndarray:
        return _chances(self.kriging.predict_grid(grid, window, wanted))


def _chances(kriged: np.ndarray) -> np.ndarray:
    result = np.full((*kriged.shape[:-1], kriged.shape[-1] + 1), np.nan, np.float32)
    reached = ~np.isnan(kriged[..., 0])
    chances = kriged[reached, :-1].astype(np.float32)
    chances /= chances.sum(axis=1, keepdims=True)  # those under 0 or over 1 were clipped
    result[reached] = np.column_stack(
        [chances.argmax(axis=1).astype(np.float32), chances.max(axis=1), chances]
    )
    return result
