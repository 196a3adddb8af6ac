"""Outside the drilling, an estimate falls back to the local mean, and then to nodata."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ..data.grid import Grid, Window
from ..data.samples import Samples
from .interpolator import Interpolator, TargetBatch
from .kriging import OrdinaryKriging
from .orientation import FEWEST_HOLES, TRIAL_FOLDS, LocalKriging
from .pattern import Pattern
from .surroundings import OPEN_GROUND, Surroundings

# Distances outside the drilling, in gaps of its pattern.
FADES = (0.25, 0.4, 0.6, 1.0, 2.0)
THIN_FADE = 0.6  # the longest in a thin body: holes are aimed at ore, so they overrate its extent
# Each reach, and the least share of the claimed metal that held-out holes must cut to win it.
REACHES = {0.5: 0.0, 1.0: 0.5, 1.5: 0.9, 2.0: 0.9}
CLOSE_ENOUGH = 1.005  # to the least error, for the shorter fade to win
UNTESTED_REACH = 1.0
FEWEST_FAR_HOLES = 3
DETAIL = 5  # estimates within a range or a hole spacing, between which blocks are interpolated
TRIAL_SAMPLES = 3000
CLUSTER = 2.5  # gaps: the width of the ground that is held out together, to test extrapolation

CONFIDENCE = {0: "unsupported", 1: "low", 2: "medium", 3: "high"}

type LocalMean = Callable[[np.ndarray], np.ndarray]  # from the arithmetic means of the columns


@dataclass(frozen=True)
class Extrapolation:
    """In map units outside the drilling."""

    fade: float  # by which the estimate has become the local mean
    reach: float  # past which there is none
    is_tested: bool = False


class SafeKriging(Interpolator):
    """Gives the columns of its kriging, with their support, and then a code of `CONFIDENCE`."""

    def __init__(
        self,
        kriging: OrdinaryKriging | LocalKriging,
        samples: Samples,
        pattern: Pattern,
        groups: np.ndarray | None,
        local_mean: LocalMean,
        is_amount: bool,
    ) -> None:
        """`is_amount` says that the first column is a grade, whose metal can be added up."""
        self.kriging, self.pattern, self.local_mean = kriging, pattern, local_mean
        self.surroundings = Surroundings(samples, pattern, groups)
        self.count, self.width = samples.values.shape[1], kriging.width + 1
        # A grade's twin counts no metal. It ranks step-outs, so it fades half as fast.
        self.lasting = np.where(is_amount & (np.arange(self.count) > 0), 2.0, 1.0)
        self.variogram, self.search = kriging.variogram, kriging.search
        self.is_of_blocks = False
        self.is_bounded = False  # by a radius of the user's, past which there is no estimate
        self.extrapolation = Extrapolation(THIN_FADE * pattern.gap, UNTESTED_REACH * pattern.gap)
        if pattern.count >= FEWEST_HOLES:
            self._validate(samples, is_amount)

    def for_blocks(self, grid: Grid, discretisation: int) -> Self:
        other = copy(self)
        other.kriging = self.kriging.for_blocks(grid, discretisation, is_exact=False)
        other.is_of_blocks = discretisation > 1
        return other

    def estimate(self, batch: TargetBatch) -> np.ndarray:
        from .blending import faded

        around, limits, pattern = (
            self.surroundings.estimate(batch),
            self.extrapolation,
            self.pattern,
        )
        is_drawn = (around[:, -1] < limits.reach) | self.surroundings.is_enclosed(around)
        # The overhang is measured from averaged samples, which lie a little inside the real ones.
        is_near = is_drawn & (around[:, -1] < limits.fade + pattern.gap / 4)
        near = batch if is_near.all() else batch[np.flatnonzero(is_near)]
        return faded(
            self._kriged(near) if len(near.xyz) else np.empty((0, self.kriging.width)),
            is_near,
            is_drawn,
            around,
            np.ascontiguousarray(self.local_mean(around[:, : self.count])),
            self.lasting,
            float(limits.fade),
            float(self.variogram.sill - self.variogram.nugget),
            pattern.spacing,
            pattern.gap,
            self.is_bounded,
        )

    def _kriged(self, batch: TargetBatch) -> np.ndarray:
        """Blocks far smaller than both the ranges and the hole spacing are interpolated."""
        from .lattice import COARSER, smooth

        step = min(self.kriging.shortest, self.pattern.spacing) / DETAIL
        if self.is_bounded or step < COARSER * batch.spacing or not self.is_of_blocks:
            return self.kriging.estimate(batch)
        # As blocks, the nodes get the same smooth blend of ellipsoids, which leaves no seams.
        kriged = smooth(lambda at: self.kriging.estimate(replace(at, spacing=step)), batch, step)
        kriged[:, -2] = kriged[:, -2].round()
        if len(beside := np.flatnonzero(kriged[:, -1] < step)):  # a hole, where it is not smooth
            kriged[beside] = self.kriging.estimate(batch[beside])
        return kriged

    def _validate(self, samples: Samples, is_amount: bool) -> None:
        """Hold out single holes and then clusters of them, and see how far estimates hold."""
        pattern, count = self.pattern, self.count
        rows = np.sort(np.random.default_rng(0).permutation(len(samples))[:TRIAL_SAMPLES])
        found = []
        for fold in (pattern.dealt(TRIAL_FOLDS), pattern.clustered(samples.xyz, CLUSTER, 8)):
            if fold.any():
                asked = samples.xyz[rows], fold[rows]
                around = Surroundings(samples, pattern, fold).predict(*asked)
                kriged = self.kriging.refitted(samples, fold).predict(*asked)
                found.append((kriged, around, samples.values[rows], pattern.holes[rows]))
        kriged, around, true, holes = map(np.concatenate, zip(*found, strict=True))
        plain_mean, overhang = around[:, :count], around[:, -1] / pattern.gap
        mean = self.local_mean(plain_mean)
        kriged = np.where(np.isnan(kriged[:, :count]), mean, kriged[:, :count])
        judged = slice(1) if is_amount else slice(None)

        def faded(fade: float) -> np.ndarray:
            trust = (1 - overhang / fade).clip(0, 1)
            return (mean + trust[:, None] * (kriged - mean))[:, judged]

        is_thin = (np.abs(mean.sum(axis=0)) < np.abs(plain_mean.sum(axis=0)) / 2)[judged].any()
        fades = [each for each in FADES if each <= THIN_FADE or not is_thin]
        errors = np.array([np.square(faded(each) - true[:, judged]).sum() for each in fades])
        fade = fades[int(np.argmax(errors <= CLOSE_ENOUGH * errors.min()))]
        claimed, reach = faded(fade)[:, 0], 0.0 if is_amount else UNTESTED_REACH
        for farther, least in REACHES.items() if is_amount else ():
            band = (overhang > reach) & (overhang <= farther)
            if len(np.unique(holes[band])) < FEWEST_FAR_HOLES:
                reach = max(reach, UNTESTED_REACH)
                break
            if true[band, 0].sum() < least * claimed[band].sum():
                break
            reach = farther
        reach = min(reach, UNTESTED_REACH) if is_thin else reach  # farther, it would add no metal
        self.extrapolation = Extrapolation(fade * pattern.gap, reach * pattern.gap, True)


def farthest_estimate(kriging: Any) -> float:
    """How far from its samples any kind of kriging can give an estimate."""
    is_safe = isinstance(kriging, SafeKriging) and not kriging.is_bounded
    return kriging.extrapolation.reach if is_safe else max(kriging.search.radii)


def may_reach(kriging: Any, grid: Grid, window: Window) -> np.ndarray | bool:
    """False in the columns of blocks that are surely too far for an estimate, to spare the work."""
    if not isinstance(kriging, SafeKriging):
        return True
    around, xy = kriging.surroundings, grid.part(window).plan()
    nodes = (around.neighbourhood.xyz + around.neighbourhood.origin)[:, :2]
    lattice = max(around.gap / 2, 4 * grid.spacing[1:].max())  # two of its steps
    most = max(kriging.extrapolation.reach, around.enclosed_to) + OPEN_GROUND * around.gap + lattice
    return ((xy > nodes.min(axis=0) - most) & (xy < nodes.max(axis=0) + most)).all(axis=-1)
