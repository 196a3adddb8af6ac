"""Classes by indicator kriging. All classes share their weights, so that their chances add up."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np
import scipy

from ..data.grid import Grid, Window, first_cell
from ..data.layer import Layer
from ..data.samples import SAME_PLACE, Samples
from ..io.rasters import RasterInput
from ..validation.crossvalidation import cross_validate
from ..validation.scores import Scores
from ..validation.splitters import HoleKFold
from .blocks import blocks_on
from .fitting import FEWEST_SAMPLES
from .kriging import OrdinaryKriging
from .learner import KrigingLearner
from .pattern import Pattern
from .safeguards import SafeKriging
from .sheets import Sheet, find_sheets

if TYPE_CHECKING:
    import xarray

DRAWN = -3  # the group of outlines, which are never left out
VOLUME_POINTS = 8000
THIN = 0.75  # a class that would win less than this share of its volume is favoured
MOST_FAVOUR = 20.0  # so a chance under about 5% never wins a block


@dataclass
class IndicatorKriging(KrigingLearner):
    """Model rock types or domains from samples of classes, with the settings of `Kriging`.

    A block takes its likeliest class, but a thin class is favoured until it fills the volume that
    its chances add up to. Otherwise a lens that is thinner than a block would vanish. A dyke
    or a vein that few holes cut is joined from hole to hole, where its intercepts lie on a plane.

    References
    ----------
    Journel (1983), Nonparametric estimation of spatial distributions. Mathematical Geology 15.
    Soares (1992), Geostatistical estimation of multi-phase structures. Mathematical Geology 24.
    """

    kind: ClassVar[str] = "domains"
    min_neighbours: int = 1

    def fit(
        self,
        samples: Samples,
        groups: np.ndarray | None = None,
        drawn: Samples | None = None,
        count: int | None = None,
    ) -> Self:
        """With a `count` of classes, values are codes, as are those of `drawn` outlines."""
        self._check(samples)
        self.samples_ = samples
        self.classes_ = np.arange(count) if count else np.unique(samples.values)
        logged = samples = replace(samples, values=self._indicators(samples))
        pattern = None if self.is_plain else Pattern.of(logged)
        self.drawn_ = None if drawn is None else scipy.spatial.KDTree(drawn.xyz)
        self.sheets_ = self._sheets(logged, pattern, groups, drawn) if pattern else []
        if pattern and self.sheets_:  # the rock that they cut is modelled without them
            rest = np.delete(np.arange(len(logged)), np.concatenate([s.rows for s in self.sheets_]))
            logged = samples = logged[rest]
            pattern, groups = pattern[rest], None if groups is None else groups[rest]
        # The class nearest to half of the samples has the most contacts to fit a variogram to.
        halved = replace(logged, values=logged.values[:, logged.values.var(axis=0).argmax()])
        self.variogram_ = self.variogram_of(halved, logged.values)
        if drawn is not None:
            holes = np.arange(len(logged)).astype(str) if logged.holes is None else logged.holes
            samples = Samples(
                np.r_[logged.xyz, drawn.xyz],
                np.r_[logged.values, self._indicators(drawn)],
                np.r_[holes, drawn.holes],
            )
            groups = None if groups is None else np.r_[groups, np.full(len(drawn), DRAWN)]
        self.favour_ = np.ones(len(self.classes_), np.float32)
        self.kriging_: OrdinaryKriging | SafeKriging
        if pattern is None:
            search = self.search_of(logged, self.variogram_, None)
            self.kriging_ = OrdinaryKriging(self.variogram_, search).fit(samples, groups)
            return self
        if drawn is not None:
            outlines = np.unique(np.asarray(drawn.holes), return_inverse=True)[1]
            pattern = replace(pattern, holes=np.r_[pattern.holes, pattern.count + outlines])
        self.kriging_ = self.safeguarded(
            samples, self.variogram_, pattern, groups, _commonest, False
        )
        self._keep_volumes(samples.xyz, pattern.gap)
        return self

    def _sheets(
        self, logged: Samples, pattern: Pattern, groups: np.ndarray | None, drawn: Samples | None
    ) -> list[Sheet]:
        """Not of a class that the user has drawn."""
        found = find_sheets(replace(logged, values=logged.values.argmax(axis=1)), pattern, groups)
        return [each for each in found if drawn is None or each.code not in drawn.values]

    def _indicators(self, samples: Samples) -> np.ndarray:
        return (samples.values[:, None] == self.classes_).astype(float)

    def _keep_volumes(self, xyz: np.ndarray, gap: float) -> None:
        """Judged at random points about the samples, each weighted to stand for equal ground."""
        random, axes = np.random.default_rng(0), np.array([1, 1, xyz[:, 2].any()])
        centres = xyz[random.permutation(len(xyz))[:1000]]
        points = random.choice(centres, VOLUME_POINTS)
        points += random.uniform(-gap, gap, points.shape) * axes
        tree = scipy.spatial.KDTree(centres)
        crowding = tree.query_ball_point(points, gap, np.inf, return_length=True)
        kriged = self.kriging_.predict(points)
        supported = kriged[:, -1] > 0
        chances, weights = self._chances(kriged[supported])[:, 2:], 1 / crowding[supported]
        due, least = weights @ chances, weights.sum() / VOLUME_POINTS + 1e-12
        is_thin = np.bincount(chances.argmax(axis=1), weights, len(due)) < THIN * due
        for _ in range(60):
            won = np.bincount((chances * self.favour_).argmax(axis=1), weights, len(due))
            step = ((due + least) / (won + least)).clip(0.5, 2) ** (0.3 * is_thin)
            self.favour_ = (self.favour_ * step).clip(1, MOST_FAVOUR).astype(np.float32)

    def _chances(self, kriged: np.ndarray) -> np.ndarray:
        count = len(self.classes_)
        result = np.full((*kriged.shape[:-1], count + 2), np.nan, np.float32)
        reached = ~np.isnan(kriged[..., 0])
        chances = kriged[reached, :count].astype(np.float32)
        chances /= chances.sum(axis=1, keepdims=True)  # those under 0 or over 1 were clipped
        favour = np.where(kriged[reached, -1:] > 0, self.favour_, 1)  # only with support
        chosen = (chances * favour).argmax(axis=1)[:, None]
        own = np.take_along_axis(chances, chosen, 1)
        result[reached] = np.hstack([chosen.astype(np.float32), own, chances])
        return result

    def at(self, xyz: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
        """In the last axis: the code of the class, its chance, and the chance of each class."""
        return self._with_sheets(self._chances(self.kriging_.predict(xyz, groups)), xyz, groups)

    def over(self, grid: Grid, window: Window, wanted: np.ndarray) -> np.ndarray:
        """The same for the `wanted` blocks of a window."""
        result = self._chances(self.kriging_.predict_grid(grid, window, wanted))
        if self.sheets_:
            xyz = grid.centres(np.argwhere(wanted) + first_cell(window))
            result[wanted] = self._with_sheets(result[wanted], xyz)
        return result

    def _with_sheets(
        self, result: np.ndarray, xyz: np.ndarray, groups: np.ndarray | None = None
    ) -> np.ndarray:
        """A sheet cuts through all else, except the blocks that outlines fix."""
        for sheet in self.sheets_:
            rows = np.flatnonzero(sheet.holds(xyz, groups) & ~np.isnan(result[:, 0]))
            if self.drawn_ is not None:
                rows = rows[self.drawn_.query(xyz[rows])[0] > SAME_PLACE]
            result[rows, 2:] *= 1 - sheet.chance
            result[rows, 2 + sheet.code] += sheet.chance
            result[rows, 0], result[rows, 1] = sheet.code, result[rows, 2 + sheet.code]
        return result

    def predict_rows(self, samples: Samples) -> np.ndarray:
        """A sample beyond the reach of the rest gets their commonest class."""
        commonest = self._indicators(self.samples_).sum(axis=0).argmax().item()
        return self.classes_[np.nan_to_num(self.at(samples.xyz)[:, 0], nan=commonest).astype(int)]

    def predict(self, grid: Grid, topography: RasterInput | None = None) -> xarray.Dataset:
        """The `estimate` as codes, whose names are in its `classes` attribute, and its `chance`."""
        import xarray

        from .recipes import Modelled

        blocks, samples = blocks_on(grid, self.samples_, topography), self.samples_
        found = self.over(grid := blocks.grid, grid.whole, blocks.rock(grid.whole))
        coded = replace(samples, values=self._indicators(samples).argmax(axis=1))
        recipe = Modelled(coded, self.plan, len(self.classes_))
        names = dict(enumerate(map(str, self.classes_)))
        codes = Layer(samples.name, grid, found[..., 0].__getitem__, names, recipe)
        chance = Layer(f"{samples.name}_probability", grid, found[..., 1].__getitem__, altered=True)
        return xarray.Dataset({"estimate": codes.to_xarray(), "chance": chance.to_xarray()})


def _commonest(chances: np.ndarray) -> np.ndarray:
    """Far from holes, a class that is rare in the core around has next to no chance."""
    cubed = chances**3
    return cubed / np.maximum(cubed.sum(axis=1, keepdims=True), 1e-30)


@dataclass
class _Baseline:
    """The class of the nearest sample, or else the commonest."""

    title: str

    def fit(self, samples: Samples) -> Self:
        self.samples_ = samples
        return self

    def predict_rows(self, asked: Samples) -> np.ndarray:
        seen = self.samples_
        if self.title == "nearest":
            return seen.values[scipy.spatial.KDTree(seen.xyz).query(asked.xyz)[1]]
        return np.full(len(asked), np.bincount(seen.values.astype(int)).argmax())


def blind_classes(learner: IndicatorKriging, logged: Samples, seed: int) -> Scores | None:
    """Of coded samples, beside the baselines "nearest" and "commonest". None for too few."""
    if logged.holes is None:
        logged = replace(logged, holes=np.arange(len(logged)))
    if Pattern.of(logged).count < 3:
        return None
    folds = HoleKFold(5, seed).split(logged)
    if len(logged) - np.bincount(folds.numbers).max() < 2 * FEWEST_SAMPLES:
        return None
    return cross_validate(learner, logged, folds, map(_Baseline, ("nearest", "commonest")))
