"""The kriging of grades, within any domains."""

from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from ..data.grid import Grid, Window
from ..data.layer import Layer
from ..data.samples import Samples
from ..io.rasters import RasterInput
from .blocks import blocks_on
from .kriging import OrdinaryKriging
from .learner import KrigingLearner
from .outliers import held
from .pattern import Pattern
from .safeguards import CONFIDENCE, SafeKriging, may_reach
from .trend import UniversalKriging, residuals
from .variogram import Variogram

if TYPE_CHECKING:
    import xarray

OWN_VARIOGRAM = 100  # a domain with fewer samples borrows the shape of the whole set's
SUPPORT = ("slope", "holes", "distance", "confidence")
# A lognormal grade's mean is under this multiple of its geometric mean, unless most rock is barren.
MOST_SKEW = 2.0


@dataclass
class Kriging(KrigingLearner):
    """Estimate a grade in blocks, or on a map, by ordinary kriging.

    By default the estimate follows the local orientation of the geology, a freak assay is held to
    what its neighbours support, and outside the drilling the grade falls back to the local mean
    and then to nodata. Lengths are in map units, and angles in degrees.

    Parameters
    ----------
    variogram
        Used as it stands. By default one is fitted. With `radii` too, kriging is plain.
    radii, angles
        The search's major, semi-major and minor radius, and its azimuth, dip and roll as in GSLIB.
    neighbours, min_neighbours, max_per_hole
        The most and the fewest samples for a block, and the most from one hole (0: no limit).
    sectors, max_per_sector
        4 or 8 sectors, and the most samples from one (0: an equal share).
    discretisation
        Points along a block's side. With 1, the estimate is that of its centre.
    trend
        "linear" gives plain universal kriging of points, for up to 3,000 samples.
    orientation
        "auto", "none", or `Planes` such as `Planes.dipping(60, 270)`.
    safeguards
        False gives plain ordinary kriging.

    References
    ----------
    Journel and Huijbregts (1978), Mining Geostatistics. Academic Press.
    """

    kind: ClassVar[str] = "kriging"

    def fit(
        self, samples: Samples, groups: np.ndarray | None = None, with_twin: bool = False
    ) -> Self:
        """Validation can leave out one of the `groups` at a time, and reads a logarithmic twin."""
        self._check(samples)
        self.samples_, self.held_ = samples, samples.values
        self.linear_below_ = 0.1 * float(np.abs(samples.values).mean()) or 1.0
        self.columns_ = ["estimate", *["twin"] * (with_twin or not self.is_plain), "variance"]
        self.pattern_ = pattern = None if self.is_plain else Pattern.of(samples)
        if pattern:
            self.columns_ += SUPPORT
            self.held_ = held(samples, pattern)
            self.linear_below_ = 0.1 * float(np.abs(self.held_).mean()) or 1.0
            holes = None if samples.holes is None else pattern.holes
            samples = replace(samples, values=self.held_, holes=holes)
        domains = np.zeros(len(samples)) if samples.domains is None else samples.domains
        self.parts_: dict[int, Any] = {}
        shared: Variogram | None = None
        for code in np.unique(domains[~np.isnan(domains)]):
            inside = searched = samples[rows := domains == code]
            if rows.all() or len(np.unique(inside.xyz, axis=0)) >= OWN_VARIOGRAM:
                variogram = self._variogram(inside)
            else:
                variogram = shared = shared or self._variogram(samples)
                searched = samples
                if not self.variogram and len(inside) > 2 and np.ptp(inside.values):
                    variogram = variogram.scaled(inside.values.var() / samples.values.var())
            own = None if groups is None else groups[rows]
            self.parts_[int(code)] = (
                self._safe(inside, variogram, pattern[rows], own)
                if pattern
                else self._plain(inside, variogram, searched, own)
            )
        return self

    def _variogram(self, samples: Samples) -> Variogram:
        return self.variogram_of(samples if self.trend == "none" else residuals(samples))

    def _with_twin(self, samples: Samples) -> Samples:
        twin = np.arcsinh(samples.values / self.linear_below_)
        return replace(samples, values=np.c_[samples.values, twin])

    def _plain(
        self, samples: Samples, variogram: Variogram, searched: Samples, groups: np.ndarray | None
    ) -> OrdinaryKriging | UniversalKriging:
        search = self.search_of(searched, variogram, None)
        if self.trend == "linear":
            return UniversalKriging(variogram, search).fit(samples)
        values = self._with_twin(samples) if "twin" in self.columns_ else samples
        return OrdinaryKriging(variogram, search).fit(values, groups)

    def _safe(
        self, samples: Samples, variogram: Variogram, pattern: Pattern, groups: np.ndarray | None
    ) -> SafeKriging:
        is_amount = bool(samples.values.min() >= 0)
        local_mean = partial(_barren_if_mostly_so, self.linear_below_) if is_amount else np.asarray
        return self.safeguarded(
            self._with_twin(samples), variogram, pattern, groups, local_mean, is_amount
        )

    def for_blocks(self, grid: Grid) -> Self:
        """One that estimates this grid's blocks, and not points."""
        other = copy(self)
        other.parts_ = {
            code: part.for_blocks(grid, self.discretisation) for code, part in self.parts_.items()
        }
        return other

    def at(
        self, xyz: np.ndarray, codes: np.ndarray, groups: np.ndarray | None = None
    ) -> np.ndarray:
        """A row of `columns_` for each target. `codes` give its domain, or NaN for no estimate."""
        result = np.full((len(xyz), len(self.columns_)), np.nan)
        for code, part in self.parts_.items():
            rows = codes == code
            result[rows] = part.predict(xyz[rows], None if groups is None else groups[rows])
        return result

    def over(self, grid: Grid, window: Window, codes: np.ndarray) -> np.ndarray:
        """The same for the blocks of a window."""
        result = np.full((*codes.shape, len(self.columns_)), np.nan, np.float32)
        for code, part in self.parts_.items():
            wanted = (codes == code) & may_reach(part, grid, window)
            part.predict_grid(grid, window, wanted, result)
        return result

    def sills(self, codes: np.ndarray) -> np.ndarray:
        sills = np.full(codes.shape, np.nan, np.float32)
        for code, part in self.parts_.items():
            sills[codes == code] = part.variogram.sill
        return sills

    def predict_rows(self, samples: Samples) -> np.ndarray:
        codes = np.zeros(len(samples)) if samples.domains is None else samples.domains
        return self.at(samples.xyz, codes)[:, 0]

    def predict(
        self, targets: Grid | Samples, topography: RasterInput | None = None
    ) -> xarray.Dataset:
        """The `estimate` and its `variance`, on z, y and x, or at the places of other samples.

        Unless kriging is plain, they come with their support: the `slope` of regression, the
        count of `holes` nearby, the `distance` to the nearest sample, and a class of `confidence`.
        The air is NaN. Its ground is a DEM or mesh if one is given, and else that of the collars.
        """
        import xarray

        from .recipes import Kriged

        shown = {name: index for index, name in enumerate(self.columns_) if name != "twin"}
        if isinstance(targets, Samples):
            found = self.at(targets.xyz, np.zeros(len(targets)))
            return xarray.Dataset(
                {name: ("sample", found[:, index]) for name, index in shown.items()},
                {name: ("sample", axis) for name, axis in zip("xyz", targets.xyz.T, strict=True)},
            )
        blocks = blocks_on(targets, self.samples_, topography)
        grid, name = blocks.grid, self.samples_.name
        codes = np.where(blocks.rock(grid.whole), 0, np.nan)
        found = self.for_blocks(grid).over(grid, grid.whole, codes)
        recipe = Kriged(self.samples_, self.plan) if self.trend == "none" else None
        layers = {
            column: Layer(
                f"{name}_{column}" if index else name,
                grid,
                found[..., index].__getitem__,
                CONFIDENCE if column == "confidence" else None,
                None if index else recipe,
                altered=bool(index) or not recipe,
            )
            for column, index in shown.items()
        }
        return xarray.Dataset({column: layer.to_xarray() for column, layer in layers.items()})


def _barren_if_mostly_so(linear_below: float, means: np.ndarray) -> np.ndarray:
    """One rich intercept would otherwise lend a grade to all the barren rock around it."""
    result, twin = np.empty(means.shape), means[:, 1].copy()
    result[:, 0] = np.minimum(means[:, 0], MOST_SKEW * linear_below * np.sinh(twin))
    result[:, 1] = twin
    return result
